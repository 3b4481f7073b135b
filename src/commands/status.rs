use anyhow::Result;

use super::identity::IdentityArgs;
use super::place::{CLUSTER_HELP, PlaceArgs};
use super::timing::Timeout;
use super::{Outcome, cluster_result};
use crate::google::gke::{self, Summary};
use crate::system::log::{BUSY, GOOD, STRONG};
use crate::system::runtime;
use crate::system::text::one_line;

/// Look at GKE clusters once; exits 0 whether or not they are ready
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook status prod staging --project acme")]
pub struct Args {
    #[arg(required = true, help = CLUSTER_HELP)]
    cluster: Vec<String>,
    #[command(flatten)]
    place: PlaceArgs,
    #[command(flatten)]
    timeout: Timeout,
    #[command(flatten)]
    identity: IdentityArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let deadline = self.timeout.start();
        let google = self.identity.google()?;
        let names = self.place.clusters(&self.cluster, &google)?;
        let clusters = runtime::block_on(gke::status(&google, &names, deadline))?;
        let text = clusters.iter().map(at_a_glance).collect::<Vec<_>>().join("\n");
        cluster_result::outcome(&clusters, text)
    }
}

fn at_a_glance(cluster: &Summary) -> String {
    let (style, verdict) = if cluster.ready { (GOOD, "ready") } else { (BUSY, "not ready") };
    let (name, status) = (cluster.full_name(), &cluster.status);
    let mut text = format!("{STRONG}{name}{STRONG:#}  {status}  {style}{verdict}{style:#}\n");
    let mut row = |label: &str, value: &str| {
        if !value.is_empty() {
            text += &format!("  {label:<10} {}\n", value.trim_end());
        }
    };
    row("reason", &one_line(&cluster.reason));
    row("version", &cluster.master_version);
    row("endpoint", &cluster.endpoint);
    if cluster.cluster.is_some() {
        row("nodes", &cluster.node_count.to_string());
    }
    let width = cluster.node_pools.iter().map(|pool| pool.name.len()).max().unwrap_or(0);
    for pool in &cluster.node_pools {
        row("pool", &format!("{:<width$}  {:<12}  {}", pool.name, pool.status, pool.version));
    }
    for operation in &cluster.running_operations {
        let steps =
            operation.steps().map(|(done, all)| format!(" {done}/{all}")).unwrap_or_default();
        row(
            "operation",
            &format!("{}  {}{steps}  {}", operation.title(), operation.status, operation.name),
        );
    }
    text
}
