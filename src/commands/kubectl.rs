use std::ffi::OsString;

use anyhow::Result;

use super::Outcome;
use super::child::Child;
use super::exec::ClusterArgs;

/// Run kubectl against one cluster, and leave your kubeconfig alone
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook kubectl --cluster prod --project acme -- get nodes")]
pub struct Args {
    /// kubectl's arguments
    #[arg(trailing_var_arg = true)]
    args: Vec<OsString>,
    #[command(flatten)]
    cluster: ClusterArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        self.cluster.run(Child::new("kubectl", &self.args)?)
    }
}
