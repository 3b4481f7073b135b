use anyhow::{Result, ensure};

use super::goal::GoalArgs;
use super::identity::IdentityArgs;
use super::place::{CLUSTER_HELP, PlaceArgs};
use super::route::RouteArgs;
use super::{Outcome, cluster_result};
use crate::google::endpoint::Route;
use crate::google::gke::{self, Until};
use crate::google::reachable::Reachable;
use crate::system::problem::Problem;
use crate::system::runtime;
use crate::wait;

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
    /// Also wait until each cluster's own API server is ready and accepts our credentials
    #[arg(long)]
    api: bool,
    #[command(flatten)]
    route: RouteArgs,
    #[command(flatten)]
    identity: IdentityArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let (goal, settings) = (self.wait.goal()?, self.wait.timing.start()?);
        let route = self.route.route()?;
        ensure!(
            !self.api || matches!(goal.until, Until::Ready | Until::Usable),
            Problem::usage(format!("--api means nothing with --until {}", goal.until.word()))
                .hint("use it with --until ready or --until usable")
        );
        ensure!(
            self.api || route == Route::default(),
            Problem::usage("--internal-ip, --dns-endpoint and --proxy-url are for the API server")
                .hint("add --api to wait for it too")
        );
        let google = self.identity.google()?;
        let names = self.place.clusters(&self.cluster, &google)?;
        let clusters = runtime::block_on(async {
            if self.api {
                wait::until_ready(Reachable::new(&google, &names, goal, route), settings).await
            } else {
                gke::wait(&google, &names, goal, settings).await
            }
        })?;
        cluster_result::after_wait(&clusters, goal.until)
    }
}
