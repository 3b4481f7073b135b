mod arguments;

use std::ffi::OsString;
use std::sync::Arc;

use anyhow::{Result, ensure};
use secrecy::{ExposeSecret, SecretString};

use self::arguments::Form;
pub use self::arguments::{Call, Target};
use super::child::Child;
use super::identity::{Auth, IdentityArgs};
use super::timing::Timeout;
use super::{Outcome, token};
use crate::google::endpoint::Endpoint;
use crate::google::fleet;
use crate::kubernetes::kubeconfig::NewEntry;
use crate::kubernetes::{client, server};
use crate::system::problem::Problem;
use crate::system::{http, log, own_program, runtime};
use crate::wait::{self, Deadline};

/// Run a command against a cluster, with the arguments of any release of kubectl_wrapper.sh
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
                        gkehook kubectl-wrapper prod europe-west1 acme false false kubectl get nodes")]
pub struct Args {
    /// The script's arguments in one of the forms of --form, then the command
    #[arg(required = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
    /// Which release's arguments these are [default: told from the arguments]
    #[arg(long)]
    form: Option<Form>,
    #[command(flatten)]
    timeout: Timeout,
    #[command(flatten)]
    identity: IdentityArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        Call::parse(self.form, self.arguments)?.run(self.identity, self.timeout.start())
    }
}

impl Call {
    pub fn run(self, mut identity: IdentityArgs, deadline: Deadline) -> Result<Outcome> {
        identity.auth.get_or_insert(Auth::Script);
        let account = identity.impersonate_service_account.filter(|account| !account.is_empty());
        identity.impersonate_service_account = account.or(self.service_account);
        let mut child = Child::of_script(&self.command)?;
        let not_applied = |actor: &str| {
            if let Some(account) = &identity.impersonate_service_account {
                log::warn(format_args!("not impersonating {account}: the command runs as {actor}"));
            }
        };
        let entry_for = |endpoint: Endpoint| {
            anyhow::Ok(endpoint.entry(token::as_plugin(own_program::path()?, &identity)?))
        };
        let entry = match &self.target {
            Target::ExistingContext => {
                not_applied("the user of the existing context");
                return child.map_or(Ok(Outcome::Exited(0)), Child::run);
            }
            Target::Server { host, token, ca } => {
                not_applied("the holder of TOKEN");
                child = child.map(|child| child.with(token::WRAPPER_TOKEN, token.expose_secret()));
                server_entry(host, token, ca, deadline)?
            }
            Target::Cluster(name, route) => {
                let google = identity.google()?;
                entry_for(runtime::block_on(Endpoint::of_cluster(&google, name, route, deadline))?)?
            }
            Target::Membership(name) => {
                entry_for(runtime::block_on(fleet::endpoint(&identity.google()?, name, deadline))?)?
            }
        };
        child.map_or(Ok(Outcome::Exited(0)), |child| child.run_against(&entry))
    }
}

/// Like the script, runs nothing until the server has answered with that CA and that token.
fn server_entry(host: &str, token: &SecretString, ca: &str, limit: Deadline) -> Result<NewEntry> {
    log::conceal(token.expose_secret());
    ensure!(
        host.starts_with("https://") && http::parse_url(host).is_ok(),
        Problem::usage("the argument HOST is not an https:// address")
            .hint("the cluster's endpoint must be known before this runs")
    );
    let (context, ca) = ("kubectl-wrapper".to_owned(), Some(ca.split_whitespace().collect()));
    let endpoint = Endpoint { context, server: host.to_owned(), ca, proxy_url: None };
    let auth = client::Auth::Token(Arc::new(token.clone()));
    let client = endpoint.client_with(http::Settings::default(), auth)?;
    let attempt = async || server::version(&client).await;
    runtime::block_on(wait::retry(&format!("reaching {}", client.name()), limit, attempt))?;
    let entry = endpoint.entry(token::as_wrappers_plugin()?);
    Ok(NewEntry { namespace: Some("default".to_owned()), ..entry })
}
