//! Who we act as, and that identity's access tokens.

mod aws;
mod credential_file;
mod federation;
mod gcloud;
mod metadata;
mod sources;
mod tokens;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};

use self::sources::{Choice, Credential, Source};
pub use self::tokens::Token;
use self::tokens::TokenServer;
use super::config::Config;
use crate::system::http::{Client, TokenSource};
use crate::system::log;
use crate::system::problem::Problem;

/// Ends the hint of a refusal, except in `doctor` itself.
pub const DOCTOR_HINT: &str = "; `gkehook doctor` shows which identity wins";

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub credentials: Option<PathBuf>,
    /// A service account, after any delegates, separated by commas.
    pub impersonate: Option<String>,
    pub order: Order,
}

/// Which sources come first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Terraform,
    Gcloud,
    /// Whoever a script's gcloud would have been; Terraform's identity only if nobody.
    Script,
    /// As `Script`, for the one that hands `GOOGLE_APPLICATION_CREDENTIALS` to gcloud.
    WaitScript,
}

pub struct Identity {
    options: Options,
    config: Arc<Config>,
    http: Arc<Client>,
    choice: OnceLock<Choice>,
    cache: Mutex<Cache>,
    /// Held while a token is fetched, so that requests in parallel share it.
    fetching: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Cache {
    token: Option<Token>,
    was_refused: bool,
}

impl Identity {
    pub fn new(options: Options, config: Arc<Config>, http: Arc<Client>) -> Self {
        let (choice, cache, fetching) = Default::default();
        Self { options, config, http, choice, cache, fetching }
    }

    /// One try at a token that is good for a while yet.
    pub async fn access_token(&self) -> Result<Token> {
        let _fetching = self.fetching.lock().await;
        if let Some(token) = self.cache.lock().token.clone().filter(Token::is_fresh) {
            return Ok(token);
        }
        let (choice, token) = match self.choice.get() {
            Some(choice) => {
                (choice, self.own_token(choice).await?.context("gcloud has signed out")?)
            }
            None => self.choose().await?,
        };
        let token = match &choice.impersonation {
            Some(chain) => self.impersonate(choice, &token, &chain.value).await?,
            None => token,
        };
        *self.cache.lock() = Cache { token: Some(token.clone()), was_refused: false };
        Ok(token)
    }

    /// The identity and its source, once a token has been asked for.
    pub fn who(&self) -> String {
        self.choice.get().map_or("an identity not yet chosen".into(), Choice::to_string)
    }

    /// The email that we act as, where the source tells it.
    pub fn account(&self) -> Option<String> {
        self.choice.get()?.acting_account()
    }

    /// Whether the source is one that gcloud reads and Terraform does not.
    pub fn is_gclouds(&self) -> bool {
        self.choice.get().is_some_and(|choice| Source::GCLOUDS.contains(&choice.source))
    }

    /// Takes the first source that is set. One that is set but broken is an error.
    async fn choose(&self) -> Result<(&Choice, Token)> {
        for (source, is_scripts_own) in Source::in_order(self.options.order) {
            let Some(choice) = source.choice(&self.options, &self.config, is_scripts_own)? else {
                continue;
            };
            if let Some(token) = self.own_token(&choice).await? {
                log::debug(format_args!("acting as {choice}"));
                return Ok((self.choice.get_or_init(|| choice), token));
            }
        }
        Err(Problem::failed(format!("found no Google credentials; tried {}", sources::ALL))
            .hint("run `gcloud auth application-default login`, or set GOOGLE_CREDENTIALS to a key file")
            .into())
    }

    /// The source's token, before any impersonation. `None` if it turns out to have no account.
    async fn own_token(&self, choice: &Choice) -> Result<Option<Token>> {
        let was_refused = self.cache.lock().was_refused;
        let token = match &choice.credential {
            Credential::Token(token) => Ok(Some(token.clone())),
            Credential::TokenFile(path) => Token::from_file(path).map(Some),
            Credential::File(file) => file.token(&self.token_server()).await.map(Some),
            Credential::Gcloud(program) => gcloud::token(program, choice, was_refused).await,
            Credential::Metadata => metadata::token(self.choice.get().is_some()).await,
        };
        token.with_context(|| format!("cannot get a token from {}", choice.origin))
    }

    async fn impersonate(&self, choice: &Choice, caller: &Token, chain: &str) -> Result<Token> {
        let mut delegates: Vec<&str> = chain.split(',').map(str::trim).collect();
        let method = format!("{}:generateAccessToken", delegates.pop().unwrap_or_default());
        let segments = ["v1", "projects", "-", "serviceAccounts", &method];
        let url = crate::system::http::join(&self.config.endpoint("iamcredentials")?, segments)?;
        let token = self.token_server().impersonate(url, caller, &delegates).await;
        token.with_context(|| format!("cannot act as {choice}"))
    }

    fn token_server(&self) -> TokenServer<'_> {
        TokenServer { http: &self.http, config: &self.config }
    }
}

impl TokenSource for Identity {
    fn token(&self) -> BoxFuture<'_, Result<SecretString>> {
        Box::pin(async { Ok(self.access_token().await?.secret) })
    }

    fn discard(&self, refused: &SecretString) -> bool {
        let mut cache = self.cache.lock();
        let is_refused =
            |token: &mut Token| token.secret.expose_secret() == refused.expose_secret();
        cache.was_refused |= cache.token.take_if(is_refused).is_some();
        self.choice.get().is_some_and(Choice::can_renew)
    }
}
