use std::ffi::OsString;

use anyhow::{Result, ensure};

use super::Outcome;
use crate::google::components;
use crate::system::problem::Problem;

/// Install each gcloud component that is not on PATH or installed (replaces check_components.sh)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook check-components gcloud kubectl,beta")]
pub struct Args {
    /// gcloud's name or path; it is needed only for a component that is not on PATH
    gcloud_path: OsString,
    /// Component ids, separated by commas
    components: String,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let ids: Vec<_> =
            self.components.split(',').map(str::trim).filter(|id| !id.is_empty()).collect();
        for id in &ids {
            let is_id = id.starts_with(char::is_alphanumeric)
                && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
            let problem = Problem::usage(format!("{id:?} is not a component id"));
            ensure!(is_id, problem.hint("`gcloud components list` shows the ids"));
        }
        components::ensure(&self.gcloud_path, &ids).map(Outcome::Exited)
    }
}
