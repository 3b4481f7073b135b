//! A Rancher cluster as a source for the wait loop.

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use super::api::Api;
use super::cluster::Cluster;
use crate::system::problem::Problem;
use crate::wait::{Snapshot, Source, Target, Verdict};

/// A new cluster flips between active and unavailable, so one good look is not enough.
const LOOKS_IN_A_ROW: u32 = 3;

pub struct ClusterWait {
    api: Api,
    /// An id or a name.
    wanted: String,
    min_nodes: usize,
    good_looks: u32,
    last_error: Option<String>,
    summary: Summary,
}

#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub id: String,
    pub name: String,
    pub state: String,
    pub ready: bool,
    pub kubernetes_version: String,
    /// In any state.
    pub node_count: usize,
}

impl ClusterWait {
    pub fn new(api: Api, cluster: &str, min_nodes: usize) -> Result<Self> {
        let wanted = cluster.trim().to_owned();
        ensure!(
            !wanted.is_empty() && !wanted.contains('/'),
            Problem::usage(format!("{wanted:?} is not the id or the name of a cluster"))
                .hint("for a rancher2_cluster_v2, pass its cluster_v1_id")
        );
        Ok(Self {
            api,
            wanted,
            min_nodes,
            good_looks: 0,
            last_error: None,
            summary: Summary::default(),
        })
    }

    async fn find(&self) -> Result<Option<Cluster>> {
        let looks_like_id = self.wanted == "local" || self.wanted.starts_with("c-");
        for by_id in [looks_like_id, !looks_like_id] {
            let found = match by_id {
                true => self.api.cluster_with_id(&self.wanted).await?,
                false => only(self.api.clusters_named(&self.wanted).await?)?,
            };
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    async fn judge(&mut self, cluster: Cluster) -> Result<Verdict> {
        let mut verdict = cluster.verdict();
        let mut node_count = cluster.node_count.unwrap_or_default();
        if verdict.is_ready() && self.min_nodes > 0 {
            let nodes = self.api.nodes_of(&cluster.id).await?;
            let active = nodes.iter().filter(|node| node.is_active()).count();
            node_count = nodes.len();
            if active < self.min_nodes {
                verdict =
                    Verdict::Pending(format!("{active} of {} nodes are active", self.min_nodes));
            }
        }
        self.last_error = cluster.error().map(str::to_owned).or(self.last_error.take());
        self.summary = Summary {
            kubernetes_version: cluster.kubernetes_version().unwrap_or_default().to_owned(),
            id: cluster.id,
            name: cluster.name.unwrap_or_default(),
            state: cluster.state.unwrap_or_default(),
            ready: verdict.is_ready(),
            node_count,
        };
        Ok(verdict)
    }
}

/// A cluster on its way out does not hide the one that takes its name.
fn only(mut clusters: Vec<Cluster>) -> Result<Option<Cluster>> {
    if !clusters.iter().all(Cluster::is_being_removed) {
        clusters.retain(|cluster| !cluster.is_being_removed());
    }
    if let [_, _, ..] = clusters[..] {
        let ids: Vec<&str> = clusters.iter().map(|cluster| cluster.id.as_str()).collect();
        let message = format!("several clusters have that name: {}", ids.join(", "));
        bail!(Problem::failed(message).hint("pass the id of the one you mean"));
    }
    Ok(clusters.pop())
}

impl Source for ClusterWait {
    type Output = Summary;

    fn goal(&self) -> String {
        format!("the Rancher cluster {} at {}", self.wanted, self.api.name())
    }

    async fn look(&mut self) -> Result<Snapshot> {
        // An error below breaks the run of good looks too.
        let earlier = std::mem::take(&mut self.good_looks);
        let (mut verdict, mut hint) = match self.find().await? {
            Some(cluster) => (self.judge(cluster).await?, None),
            None => (
                Verdict::Pending("Rancher shows no such cluster yet".to_owned()),
                Some("check the name, and that the token's user is a member of the cluster"),
            ),
        };
        if verdict.is_ready() {
            self.good_looks = earlier + 1;
            if self.good_looks < LOOKS_IN_A_ROW {
                verdict = Verdict::Pending("active; making sure that it stays so".to_owned());
            }
        }
        match (&mut verdict, &self.last_error) {
            (Verdict::Pending(why), Some(error)) if !why.contains(error) => {
                *why += &format!("; Rancher's last error: {error}");
            }
            (Verdict::Failed(_), _) => {
                hint = Some("create the cluster again, then wait for the new one")
            }
            _ => {}
        }
        Ok(Target { hint: hint.map(str::to_owned), ..Target::new(&self.wanted, verdict) }.into())
    }

    fn output(self) -> Summary {
        self.summary
    }
}
