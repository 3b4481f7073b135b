//! Access tokens, and the requests that Google answers with one.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use chrono::{DateTime, TimeDelta, Utc};
use secrecy::SecretString;
use serde::Deserialize;
use serde_json::json;

use super::credential_file::read_secret_file;
use crate::google::config::Config;
use crate::google::refusal::Refusal;
use crate::system::http::{self, Client, Reply, Url};
use crate::system::text::one_line;
use crate::system::{env, log};

/// Without the second, a cluster knows a service account only by number, and RBAC by email misses.
pub const SCOPES: [&str; 2] = [
    "https://www.googleapis.com/auth/cloud-platform",
    "https://www.googleapis.com/auth/userinfo.email",
];
const RENEW_EARLY: TimeDelta = TimeDelta::minutes(2);

#[derive(Debug, Clone)]
pub struct Token {
    pub secret: SecretString,
    /// Unknown for a token that the user gave.
    pub expiry: Option<DateTime<Utc>>,
    renew_at: Option<DateTime<Utc>>,
}

impl Token {
    pub(super) fn new(secret: &str, expiry: Option<DateTime<Utc>>) -> Result<Self> {
        log::conceal(secret);
        ensure!(!secret.is_empty(), "the token is empty");
        ensure!(
            secret.chars().all(|c| c.is_ascii_graphic()),
            "it is not an access token: it holds a space, a line break or other such characters"
        );
        let renew_at = expiry.map(|at| at - RENEW_EARLY.min((at - Utc::now()) / 2));
        Ok(Self { secret: secret.into(), expiry, renew_at })
    }

    pub(super) fn given(text: &str) -> Result<Self> {
        Self::new(env::unquoted(text), None)
    }

    pub(super) fn from_file(path: &Path) -> Result<Self> {
        Self::given(&read_secret_file(path)?)
    }

    pub(super) fn is_fresh(&self) -> bool {
        self.renew_at.is_none_or(|at| Utc::now() < at)
    }

    /// Reads the reply of an OAuth token endpoint.
    pub(super) fn from_grant(reply: &Reply) -> Result<Self> {
        #[derive(Deserialize)]
        struct Grant {
            access_token: String,
            expires_in: Option<u32>,
        }
        #[derive(Deserialize)]
        struct Denial {
            error: String,
            #[serde(default)]
            error_description: String,
        }
        if reply.status.is_success() {
            let Grant { access_token, expires_in } = reply.json()?;
            let expiry = expires_in.map(|seconds| Utc::now() + TimeDelta::seconds(seconds.into()));
            return Self::new(&access_token, expiry);
        }
        let problem = match Refusal::of(reply) {
            Some(refusal) => refusal.problem(reply, "get a token"),
            None => {
                let Denial { error, error_description } = reply.json()?;
                let (server, status) = (http::shown(&reply.url), reply.status);
                reply.problem(one_line(&format!(
                    "{server} answered {status}: {error} {error_description}"
                )))
            }
        };
        if problem.is_passing() {
            bail!(problem);
        }
        bail!(problem.hint(
            "sign in again, or check that the key still exists and that this machine's clock is right"
        ))
    }
}

/// What it takes to ask Google for tokens.
pub struct TokenServer<'a> {
    pub http: &'a Client,
    pub config: &'a Config,
}

impl TokenServer<'_> {
    /// Posts an OAuth grant. `client` is an id and a secret for basic authentication.
    pub async fn grant(
        &self,
        url: Url,
        form: &[(&str, &str)],
        client: Option<(&str, &str)>,
    ) -> Result<Token> {
        let mut request = self.http.post(url).form(form);
        if let Some((id, secret)) = client {
            request = request.basic_auth(id, Some(secret));
        }
        Token::from_grant(&self.http.send(request).await?)
    }

    pub async fn impersonate(&self, url: Url, caller: &Token, delegates: &[&str]) -> Result<Token> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Generated {
            access_token: String,
            expire_time: DateTime<Utc>,
        }
        let prefix = "projects/-/serviceAccounts/";
        let delegates: Vec<String> = delegates
            .iter()
            .map(|name| format!("{prefix}{}", name.trim_start_matches(prefix)))
            .collect();
        let body = json!({ "scope": SCOPES, "delegates": delegates, "lifetime": "3600s" });
        let reply = self.http.send_as(&caller.secret, self.http.post(url).json(&body)).await?;
        if reply.status.is_success() {
            let generated: Generated = reply.json()?;
            return Token::new(&generated.access_token, Some(generated.expire_time));
        }
        let Some(refusal) = Refusal::of(&reply) else { bail!(reply.foreign()) };
        let problem = refusal.problem(&reply, "impersonate the service account");
        match reply.status.as_u16() {
            _ if problem.is_passing() => bail!(problem),
            401 => bail!(problem.hint("the caller's credentials are wrong or have expired: renew them")),
            _ => bail!(problem.hint(
                "check the account's email, and give the caller roles/iam.serviceAccountTokenCreator on it"
            )),
        }
    }
}
