use std::ffi::OsString;

use anyhow::Result;
use secrecy::ExposeSecret;

use super::child::Child;
use super::identity::IdentityArgs;
use super::timing::Timeout;
use super::{Outcome, token};

/// Run gcloud as the identity that Terraform uses, with no key on disk and no sign-in
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook gcloud -- services list --project acme")]
pub struct Args {
    /// gcloud's arguments
    #[arg(trailing_var_arg = true)]
    args: Vec<OsString>,
    #[command(flatten)]
    timeout: Timeout,
    #[command(flatten)]
    identity: IdentityArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let gcloud = Child::new("gcloud", &self.args)?;
        let token = token::fetch(&self.identity.google()?, self.timeout.start())?;
        gcloud
            // This outranks every account and file that gcloud knows.
            .with("CLOUDSDK_AUTH_ACCESS_TOKEN", token.secret.expose_secret())
            // The token is already the final identity's, and empty overrides the configuration.
            .with("CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT", "")
            .run()
    }
}
