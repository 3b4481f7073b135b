use anyhow::{Context, Result};
use clap::ValueEnum;

use super::Outcome;
use super::identity::IdentityArgs;
use super::timing::Timeout;
use crate::google::api::Google;
use crate::google::identity::Token;
use crate::kubernetes::exec_credential::Caller;
use crate::kubernetes::kubeconfig::PluginCall;
use crate::system::problem::Hint;
use crate::system::{env, own_program, runtime};
use crate::wait::{self, Deadline};

/// Carries the token that `kubectl-wrapper` was given, so that no file has to.
pub const WRAPPER_TOKEN: &str = "GKEHOOK_WRAPPER_TOKEN";

/// Print an access token for kubectl, or for the exec block of a Terraform provider
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook token --impersonate-service-account \
                        deploy@acme.iam.gserviceaccount.com")]
pub struct Args {
    #[arg(long, hide = true)]
    from_wrapper: bool,
    #[command(flatten)]
    timeout: Timeout,
    #[command(flatten)]
    identity: IdentityArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let caller = Caller::from_env()?;
        let answer = if self.from_wrapper {
            let token =
                env::var(WRAPPER_TOKEN).with_context(|| format!("{WRAPPER_TOKEN} is unset"));
            caller.answer(&token.hint("keep kubectl-wrapper's variables for kubectl")?.into(), None)
        } else {
            // Nothing is cached, so a token cannot outlive a change of identity.
            let token = fetch(&self.identity.google()?, self.timeout.start())?;
            caller.answer(&token.secret, token.expiry)
        };
        Ok(Outcome::report(format!("{answer}\n"), answer))
    }
}

pub fn fetch(google: &Google, deadline: Deadline) -> Result<Token> {
    let attempt = async || google.identity.access_token().await;
    runtime::block_on(wait::retry("getting a token", deadline, attempt))
}

/// This command as a kubeconfig calls it. Users' files keep these words across upgrades, so every
/// later release must go on accepting them.
pub fn as_plugin(command: String, identity: &IdentityArgs) -> Result<PluginCall> {
    let credentials = identity.credentials.as_ref().map(|path| {
        // kubectl may run in any folder.
        own_program::as_text(std::path::absolute(env::typed_path(&path.to_string_lossy()))?)
    });
    let auth = identity.auth.and_then(|auth| auth.to_possible_value());
    let mut args = vec!["token".to_owned()];
    for (flag, value) in [
        ("--credentials", credentials.transpose()?),
        ("--impersonate-service-account", identity.impersonate_service_account.clone()),
        ("--auth", auth.map(|auth| auth.get_name().to_owned())),
    ] {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            args.extend([flag.to_owned(), value]);
        }
    }
    Ok(PluginCall { command, args })
}

/// As `as_plugin`, for a token in [`WRAPPER_TOKEN`].
pub fn as_wrappers_plugin() -> Result<PluginCall> {
    let args = vec!["token".to_owned(), "--from-wrapper".to_owned()];
    Ok(PluginCall { command: own_program::path()?, args })
}
