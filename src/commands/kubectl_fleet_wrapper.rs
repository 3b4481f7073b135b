use std::ffi::OsString;

use anyhow::Result;

use super::Outcome;
use super::identity::IdentityArgs;
use super::kubectl_wrapper::{Call, Target};
use super::script_arguments::Words;
use super::timing::Timeout;

/// Run a command through Connect Gateway, with the arguments of kubectl_fleet_wrapper.sh
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
                        gkehook kubectl-fleet-wrapper prod global acme false kubectl get nodes")]
pub struct Args {
    /// MEMBERSHIP LOCATION PROJECT, a service account to impersonate or `false`, then the command
    #[arg(required = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
    #[command(flatten)]
    timeout: Timeout,
    #[command(flatten)]
    identity: IdentityArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let variables = "membership_name, membership_location and membership_project_id";
        let mut words = Words::new(self.arguments, variables);
        let target = Target::Membership(words.cluster("MEMBERSHIP")?);
        let service_account = (!words.skip("false")).then(|| words.account()).transpose()?;
        let call = Call { target, service_account, command: words.rest() };
        call.run(self.identity, self.timeout.start())
    }
}
