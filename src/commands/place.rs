//! The flags that say where a cluster is.

use anyhow::Result;

use crate::google::api::Google;
use crate::google::gke::ClusterName;

#[derive(clap::Args, Clone, Default)]
pub struct PlaceArgs {
    /// The project of a bare name [default: the provider's variables, then gcloud's project]
    #[arg(long)]
    pub project: Option<String>,
    /// The region or zone of a bare name [default: look in all of them]
    #[arg(long, visible_aliases = ["region", "zone"])]
    pub location: Option<String>,
}

/// The help of an argument that names a cluster.
pub const CLUSTER_HELP: &str =
    "A name, an id (projects/P/locations/L/clusters/N), a self link or a context (gke_P_L_N)";

impl PlaceArgs {
    pub fn project(&self, google: &Google) -> Option<String> {
        Some(google.config.project(self.project.as_deref())?.value)
    }

    pub fn cluster(&self, text: &str, google: &Google) -> Result<ClusterName> {
        ClusterName::parse(text, self.project(google).as_deref(), self.location.as_deref())
    }

    pub fn clusters(&self, texts: &[String], google: &Google) -> Result<Vec<ClusterName>> {
        texts.iter().map(|text| self.cluster(text, google)).collect()
    }
}
