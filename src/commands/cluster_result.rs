//! The result that `wait gke`, `wait-for-cluster` and `status` share.

use anyhow::Result;
use serde_json::json;

use super::Outcome;
use crate::google::gke::{Summary, Until};
use crate::system::log::GOOD;

/// One cluster's keys stand at the top too.
pub fn outcome(clusters: &[Summary], text: String) -> Result<Outcome> {
    let mut result = match clusters {
        [cluster] => json!(cluster),
        _ => json!({ "ready": clusters.iter().all(|cluster| cluster.ready) }),
    };
    result["clusters"] = json!(clusters);
    Ok(Outcome::report(text, result))
}

pub fn after_wait(clusters: &[Summary], until: Until) -> Result<Outcome> {
    let line =
        |cluster: &Summary| format!("{} is {GOOD}{}{GOOD:#}\n", cluster.full_name(), until.word());
    outcome(clusters, clusters.iter().map(line).collect())
}
