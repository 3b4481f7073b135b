use std::ffi::OsString;

use anyhow::Result;

use super::Outcome;
use super::access::AccessArgs;
use super::child::Child;
use super::place::CLUSTER_HELP;
use crate::system::{own_program, runtime};

/// Run a program with a private kubeconfig for one cluster, and leave yours alone
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook exec --cluster prod --project acme -- helm list")]
pub struct Args {
    /// The program, and its arguments
    #[arg(required = true, trailing_var_arg = true)]
    program: Vec<OsString>,
    #[command(flatten)]
    cluster: ClusterArgs,
}

#[derive(clap::Args)]
pub struct ClusterArgs {
    #[arg(long, help = CLUSTER_HELP)]
    cluster: String,
    #[command(flatten)]
    access: AccessArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        self.cluster.run(Child::new(&self.program[0], &self.program[1..])?)
    }
}

impl ClusterArgs {
    pub fn run(self, child: Child) -> Result<Outcome> {
        let entry = runtime::block_on(self.access.entry(&self.cluster, own_program::path()?))?;
        child.run_against(&entry)
    }
}
