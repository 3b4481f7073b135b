//! The token of gcloud's signed-in account. Its own store is private, so gcloud is asked.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::Token;
use super::sources::Choice;
use crate::system::{process, text};

const LIMIT: Duration = Duration::from_secs(60);

/// `None` if nobody is signed in.
pub async fn token(program: &Path, choice: &Choice, force_refresh: bool) -> Result<Option<Token>> {
    let mut args = vec!["config", "config-helper", "--format=json"];
    args.extend(force_refresh.then_some("--force-auth-refresh"));
    let mut command = duct::cmd(program, args).env("CLOUDSDK_CORE_DISABLE_PROMPTS", "1");
    if choice.impersonation.is_some() {
        // Ours takes the place of gcloud's own, which an empty value turns off.
        command = command.env("CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT", "");
    }
    let output = process::capture("gcloud", command, LIMIT).await?;
    if !output.status.success() {
        let failure = process::failure("gcloud", &output);
        if failure.message.contains("do not currently have an active account") {
            return Ok(None);
        }
        bail!(
            failure.hint(
                "run `gcloud auth login`, or set GOOGLE_CREDENTIALS and pass --auth terraform"
            )
        );
    }
    let reply: Value =
        serde_json::from_str(&text::decode(&output.stdout)).context("gcloud printed no JSON")?;
    let properties = &reply["configuration"]["properties"];
    let impersonated = properties["auth"]["impersonate_service_account"]
        .as_str()
        .filter(|chain| !chain.is_empty());
    if let Some(chain) = impersonated.or(properties["core"]["account"].as_str()) {
        choice.account.get_or_init(|| chain.rsplit(',').next().unwrap_or(chain).to_owned());
    }
    let credential = &reply["credential"];
    let expiry = credential["token_expiry"].as_str().and_then(|expiry| expiry.parse().ok());
    Token::new(credential["access_token"].as_str().context("gcloud gave no token")?, expiry)
        .map(Some)
}
