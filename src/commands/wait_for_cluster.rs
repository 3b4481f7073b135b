use anyhow::Result;

use super::goal::GoalArgs;
use super::identity::IdentityArgs;
use super::{Outcome, cluster_result};
use crate::google::api::Google;
use crate::google::gke::{self, ClusterName};
use crate::google::identity::Order;
use crate::system::runtime;

/// Wait for a cluster, with the arguments of wait-for-cluster.sh
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook wait-for-cluster acme prod europe-west1")]
pub struct Args {
    /// The project's id
    project: String,
    /// The cluster's name
    name: String,
    /// Its region or zone; empty or left out to look in all of them
    location: Option<String>,
    /// A service account to impersonate
    service_account: Option<String>,
    #[command(flatten)]
    wait: GoalArgs,
    #[command(flatten)]
    identity: IdentityArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let (goal, settings) = (self.wait.goal()?, self.wait.timing.start()?);
        let name = ClusterName::new(&self.project, self.location.as_deref(), &self.name)?;
        let mut options = self.identity.options(Order::WaitScript);
        options.impersonate = options.impersonate.or(self.service_account);
        let google = Google::new(options)?;
        let clusters = runtime::block_on(gke::wait(&google, &[name], goal, settings))?;
        cluster_result::after_wait(&clusters, goal.until)
    }
}
