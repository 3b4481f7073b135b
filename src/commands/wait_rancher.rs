use anyhow::Result;

use super::Outcome;
use super::timing::WaitTiming;
use crate::rancher::{Api, ClusterWait};
use crate::system::log::GOOD;
use crate::system::runtime;
use crate::wait;

/// Wait until a Rancher cluster is active and has reported its Kubernetes version
///
/// Signs in as Terraform's rancher2 provider does: with RANCHER_TOKEN_KEY, or with
/// RANCHER_ACCESS_KEY and RANCHER_SECRET_KEY. RANCHER_INSECURE=true turns TLS verification off.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook wait rancher prod --min-nodes 3 --timeout 30m")]
pub struct Args {
    /// The cluster's id, such as c-m-ldq549lm, or its name
    cluster: String,
    /// Also wait until this many nodes are active
    #[arg(long, value_name = "N", default_value_t = 0)]
    min_nodes: usize,
    /// Rancher's address [default: RANCHER_URL]
    #[arg(long)]
    url: Option<String>,
    /// Rancher's CA, as a PEM file or PEM text [default: RANCHER_CA_CERTS]
    #[arg(long, value_name = "CA", allow_hyphen_values = true)]
    ca_certificate: Option<String>,
    #[command(flatten)]
    timing: WaitTiming<10>,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let settings = self.timing.start()?;
        let api = Api::from_env(self.url, self.ca_certificate)?;
        let source = ClusterWait::new(api, &self.cluster, self.min_nodes)?;
        let cluster = runtime::block_on(wait::until_ready(source, settings))?;
        let text = format!(
            "{} ({}) is {GOOD}ready{GOOD:#}: Kubernetes {}, nodes: {}\n",
            cluster.name, cluster.id, cluster.kubernetes_version, cluster.node_count
        );
        Ok(Outcome::report(text, cluster))
    }
}
