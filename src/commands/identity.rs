//! The flags that choose a Google identity.

use std::path::PathBuf;

use anyhow::Result;

use crate::google::api::Google;
use crate::google::identity::{Options, Order};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Identity")]
pub struct IdentityArgs {
    /// Act as the identity in this key file or federation config
    #[arg(long, value_name = "FILE")]
    pub credentials: Option<PathBuf>,
    /// Act as this service account, after any comma-separated delegates
    #[arg(long, value_name = "EMAIL")]
    pub impersonate_service_account: Option<String>,
    /// Whose credentials to try first [default: terraform; for a script's drop-in, the script's]
    #[arg(long, value_name = "WHOSE")]
    pub auth: Option<Auth>,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq, Eq)]
pub enum Auth {
    Terraform,
    Gcloud,
    /// For the private kubeconfig of a drop-in.
    #[value(hide = true)]
    Script,
}

impl IdentityArgs {
    /// `usual` is the command's order when `--auth` is not given.
    pub fn options(&self, usual: Order) -> Options {
        let order = match self.auth {
            None => usual,
            Some(Auth::Terraform) => Order::Terraform,
            Some(Auth::Gcloud) => Order::Gcloud,
            Some(Auth::Script) => Order::Script,
        };
        let impersonate = self.impersonate_service_account.clone();
        Options { credentials: self.credentials.clone(), impersonate, order }
    }

    pub fn google(&self) -> Result<Google> {
        Google::new(self.options(Order::Terraform))
    }
}
