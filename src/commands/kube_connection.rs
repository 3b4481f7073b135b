//! The flags that say which Kubernetes API to reach, and as whom.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::identity::IdentityArgs;
use super::place::PlaceArgs;
use super::route::RouteArgs;
use crate::google::endpoint::Endpoint;
use crate::google::gke::{self, Gke, Goal, Until};
use crate::kubernetes::client::Client;
use crate::kubernetes::{direct, kubeconfig};
use crate::wait::Settings;

/// Without `--cluster` these would be ignored, and the wait would go to the current context.
const ONLY_FOR_GKE: [&str; 8] = [
    "project",
    "location",
    "credentials",
    "impersonate_service_account",
    "auth",
    "internal_ip",
    "dns_endpoint",
    "proxy_url",
];

#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
#[command(group = clap::ArgGroup::new("gke").args(ONLY_FOR_GKE).multiple(true).requires("cluster"))]
pub struct ConnectionArgs {
    /// The kubeconfig to use [default: KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE", conflicts_with = "gke")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use [default: its current one]
    #[arg(long, conflicts_with = "gke")]
    context: Option<String>,
    /// The API server's address, to connect with the token in KUBE_TOKEN and no kubeconfig
    #[arg(long, value_name = "URL", conflicts_with_all = ["kubeconfig", "context", "gke"])]
    server: Option<String>,
    /// That server's CA: a PEM file, PEM text, or that text in base64 [default: the system's roots]
    #[arg(long, alias = "certificate-authority", value_name = "CA", allow_hyphen_values = true)]
    #[arg(requires = "server", conflicts_with_all = ["kubeconfig", "context", "cluster"])]
    ca_certificate: Option<String>,
    /// A GKE cluster to reach with no kubeconfig: its name, id, self link or context name
    #[arg(long, conflicts_with_all = ["kubeconfig", "context", "server"])]
    cluster: Option<String>,
    #[command(flatten)]
    place: PlaceArgs,
    #[command(flatten)]
    route: RouteArgs,
    #[command(flatten)]
    identity: IdentityArgs,
}

impl ConnectionArgs {
    pub async fn client(&self, settings: Settings) -> Result<Client> {
        match (&self.cluster, &self.server) {
            (Some(cluster), _) => self.gke_client(cluster, settings).await,
            (_, Some(server)) => direct::connect(server, self.ca_certificate.as_deref()),
            _ => kubeconfig::connect(self.kubeconfig.as_deref(), self.context.as_deref()),
        }
    }

    async fn gke_client(&self, cluster: &str, settings: Settings) -> Result<Client> {
        let (google, route) = (self.identity.google()?, self.route.route()?);
        let name = self.place.cluster(cluster, &google)?;
        let read = || Gke(&google).cluster(&name, settings.deadline);
        let mut cluster = read().await?;
        // A new cluster has no address yet.
        if cluster.status == "PROVISIONING" {
            let goal = Goal { until: Until::Usable, await_creation: false };
            let settings = Settings { stable: Duration::ZERO, ..settings };
            gke::wait(&google, std::slice::from_ref(&name), goal, settings).await?;
            cluster = read().await?;
        }
        Endpoint::choose(&name, &cluster, &route)?.client(&google)
    }
}
