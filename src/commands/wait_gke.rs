use anyhow::Result;

use super::goal::GoalArgs;
use super::identity::IdentityArgs;
use super::place::{CLUSTER_HELP, PlaceArgs};
use super::{Outcome, cluster_result};
use crate::google::gke;
use crate::system::runtime;

/// Wait until GKE clusters are ready, usable, idle or deleted
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook wait gke prod --project acme --timeout 20m")]
pub struct Args {
    #[arg(required = true, help = CLUSTER_HELP)]
    cluster: Vec<String>,
    #[command(flatten)]
    place: PlaceArgs,
    #[command(flatten)]
    wait: GoalArgs,
    #[command(flatten)]
    identity: IdentityArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let (goal, settings) = (self.wait.goal()?, self.wait.timing.start()?);
        let google = self.identity.google()?;
        let names = self.place.clusters(&self.cluster, &google)?;
        let clusters = runtime::block_on(gke::wait(&google, &names, goal, settings))?;
        cluster_result::after_wait(&clusters, goal.until)
    }
}
