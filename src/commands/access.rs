//! What `credentials`, `exec` and `kubectl` share: from a cluster's name to a kubeconfig entry.

use anyhow::Result;

use super::identity::IdentityArgs;
use super::place::PlaceArgs;
use super::route::RouteArgs;
use super::timing::Timeout;
use super::token;
use crate::google::endpoint::Endpoint;
use crate::google::fleet;
use crate::kubernetes::kubeconfig::NewEntry;

#[derive(clap::Args)]
pub struct AccessArgs {
    #[command(flatten)]
    place: PlaceArgs,
    #[command(flatten)]
    timeout: Timeout,
    #[command(flatten)]
    route: RouteArgs,
    /// The cluster is a fleet membership: go through Connect Gateway
    #[arg(long, conflicts_with_all = ["internal_ip", "dns_endpoint"])]
    membership: bool,
    #[command(flatten)]
    identity: IdentityArgs,
}

impl AccessArgs {
    /// `gkehook` is how the entry is to call this program.
    pub async fn entry(&self, cluster: &str, gkehook: String) -> Result<NewEntry> {
        let (deadline, route) = (self.timeout.start(), self.route.route()?);
        let google = self.identity.google()?;
        let endpoint = if self.membership {
            let (project, location) = (self.place.project(&google), self.place.location.as_deref());
            let name = fleet::parse_name(cluster, project.as_deref(), location)?;
            let endpoint = fleet::endpoint(&google, &name, deadline).await?;
            Endpoint { proxy_url: route.proxy_url, ..endpoint }
        } else {
            let name = self.place.cluster(cluster, &google)?;
            Endpoint::of_cluster(&google, &name, &route, deadline).await?
        };
        Ok(endpoint.entry(token::as_plugin(gkehook, &self.identity)?))
    }
}
