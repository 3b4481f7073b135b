//! A cluster as a result.

use serde::Serialize;

use super::model::{Cluster, Operation};
use super::name::ClusterName;
use super::readiness::{Goal, Sighting, shown};

#[derive(Debug, Serialize)]
pub struct Summary {
    pub name: String,
    pub project: String,
    pub location: String,
    pub status: String,
    /// The verdict of `--until ready`, whatever was waited for.
    pub ready: bool,
    pub reason: String,
    pub endpoint: String,
    pub ca_certificate: String,
    pub master_version: String,
    pub node_count: u64,
    pub node_pools: Vec<PoolSummary>,
    /// For a person only: they come and go while the cluster stays the same.
    #[serde(skip)]
    pub running_operations: Vec<Operation>,
    #[serde(skip)]
    pub cluster: Option<Cluster>,
}

#[derive(Debug, Serialize)]
pub struct PoolSummary {
    pub name: String,
    pub status: String,
    pub version: String,
}

impl Summary {
    pub(super) fn new(name: &ClusterName, sighting: &Sighting<'_>) -> Self {
        let verdict = sighting.verdict(Goal::READY);
        let cluster = sighting.cluster.cloned().unwrap_or_default();
        let pools = cluster.node_pools.iter().map(|pool| PoolSummary {
            name: pool.name.clone(),
            status: shown(&pool.status).to_owned(),
            version: pool.version.clone(),
        });
        let mut node_pools: Vec<PoolSummary> = pools.collect();
        // GKE promises no order, and a changed one would be a diff in Terraform.
        node_pools.sort_by(|a, b| a.name.cmp(&b.name));
        Self {
            name: name.name.clone(),
            project: name.project.clone(),
            location: name.location.clone().unwrap_or_else(|| cluster.location().to_owned()),
            status: sighting
                .cluster
                .map_or("NOT_FOUND", |cluster| shown(&cluster.status))
                .to_owned(),
            ready: verdict.is_ready(),
            reason: verdict.reason().to_owned(),
            endpoint: cluster.endpoint,
            ca_certificate: cluster.master_auth.cluster_ca_certificate,
            master_version: cluster.current_master_version,
            node_count: cluster.current_node_count,
            node_pools,
            running_operations: sighting.unfinished().cloned().collect(),
            cluster: sighting.cluster.cloned(),
        }
    }

    /// Its name, with the location where it was found.
    pub fn full_name(&self) -> ClusterName {
        let location = Some(self.location.clone()).filter(|location| !location.is_empty());
        ClusterName { project: self.project.clone(), location, name: self.name.clone() }
    }
}
