//! One try of an HTTP request. Its errors say whether another is worth it; `wait` makes them.

mod reply;

use std::error::Error;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::BoxFuture;
use reqwest::header::{AUTHORIZATION, HeaderValue};
pub use reqwest::{Method, RequestBuilder, Response, StatusCode, Url};
use secrecy::{ExposeSecret, SecretString};

pub use self::reply::{REPLY_LIMIT, Reply};
use super::problem::{Hint, Problem};
use super::tls::{self, Tls, Trust};
use super::{env, log};

/// Google compresses replies only for an agent that names gzip.
const USER_AGENT: &str = concat!("gkehook/", env!("CARGO_PKG_VERSION"), " (gzip)");
const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const STALL_LIMIT: Duration = Duration::from_secs(20);
const CA_HINT: &str = "check the address and its CA; behind a proxy that inspects TLS, add the \
    proxy's CA to the system's trust store, or put the server in NO_PROXY";

#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub tls: Tls,
    pub proxy: Proxy,
    /// Only for downloads: a request with credentials goes where it was sent, or nowhere.
    pub follow_redirects: bool,
    /// The first hint for a certificate that is not trusted, which names where this CA is set.
    pub ca_hint: Option<&'static str>,
}

#[derive(Debug, Clone, Default)]
pub enum Proxy {
    /// `HTTPS_PROXY`, `NO_PROXY` and the operating system's settings.
    #[default]
    System,
    Direct,
    /// A URL, which may hold a password.
    Through(SecretString),
}

/// Gives bearer tokens, and renews them as they expire.
pub trait TokenSource: Send + Sync {
    fn token(&self) -> BoxFuture<'_, Result<SecretString>>;

    /// Drops a token that a server refused. False if no other can be had.
    fn discard(&self, refused: &SecretString) -> bool;
}

impl TokenSource for SecretString {
    fn token(&self) -> BoxFuture<'_, Result<SecretString>> {
        Box::pin(async { Ok(self.clone()) })
    }

    fn discard(&self, _refused: &SecretString) -> bool {
        false
    }
}

pub struct Client {
    inner: reqwest::Client,
    uses_system_roots: bool,
    ca_hint: Option<&'static str>,
}

impl Client {
    pub fn new(settings: &Settings) -> Result<Self> {
        let mut builder = reqwest::Client::builder()
            .tls_backend_preconfigured(settings.tls.client_config()?)
            .user_agent(USER_AGENT)
            .connect_timeout(CONNECT_LIMIT)
            .read_timeout(STALL_LIMIT);
        if !settings.follow_redirects {
            builder = builder.redirect(reqwest::redirect::Policy::none());
        }
        builder = match &settings.proxy {
            Proxy::System => builder,
            Proxy::Direct => builder.no_proxy(),
            Proxy::Through(url) => {
                let proxy = reqwest::Proxy::all(url.expose_secret()).ok();
                builder.proxy(proxy.context("the proxy's address is not a URL")?)
            }
        };
        Ok(Self {
            inner: builder.build().context("cannot set up HTTP")?,
            uses_system_roots: matches!(settings.tls.trust, Trust::System),
            ca_hint: settings.ca_hint,
        })
    }

    pub fn request(&self, method: Method, url: Url) -> RequestBuilder {
        if self.uses_system_roots && url.scheme() == "https" {
            tls::preload_system_roots();
        }
        self.inner.request(method, url)
    }

    pub fn get(&self, url: Url) -> RequestBuilder {
        self.request(Method::GET, url)
    }

    pub fn post(&self, url: Url) -> RequestBuilder {
        self.request(Method::POST, url)
    }

    /// Sends a request and reads its reply, whatever the status.
    pub async fn send(&self, request: RequestBuilder) -> Result<Reply> {
        Reply::read(self.open(request).await?).await
    }

    /// As `send`, with a token. After a 401 it tries once more with a new one.
    pub async fn send_as(
        &self,
        tokens: &dyn TokenSource,
        request: RequestBuilder,
    ) -> Result<Reply> {
        Reply::read(self.open_as(tokens, request).await?).await
    }

    /// As `send`, but leaves the body to be read piece by piece with [`chunk`].
    pub async fn open(&self, request: RequestBuilder) -> Result<Response> {
        let request = request.build().map_err(reqwest::Error::without_url)?;
        let (method, url) = (request.method().clone(), request.url().clone());
        let response = self.inner.execute(request).await;
        let outcome = response.as_ref().map_or("no reply".into(), |r| r.status().to_string());
        log::debug(format_args!("{method} {}: {outcome}", shown(&url)));
        Ok(response.map_err(|error| transport_problem(&url, &error, self.ca_hint))?)
    }

    pub async fn open_as(
        &self,
        tokens: &dyn TokenSource,
        request: RequestBuilder,
    ) -> Result<Response> {
        let again = request.try_clone();
        let token = tokens.token().await?;
        let response = self.open(request.header(AUTHORIZATION, bearer(&token)?)).await?;
        match again {
            Some(again) if response.status() == 401 && tokens.discard(&token) => {
                self.open(again.header(AUTHORIZATION, bearer(&tokens.token().await?)?)).await
            }
            _ => Ok(response),
        }
    }
}

/// The next piece of a body, or `None` at its end.
pub async fn chunk(response: &mut Response) -> Result<Option<bytes::Bytes>> {
    let chunk = response.chunk().await;
    Ok(chunk.map_err(|error| transport_problem(response.url(), &error, None))?)
}

/// An http or https URL from a user's setting. The error does not repeat it.
pub fn parse_url(text: &str) -> Result<Url> {
    let url = Url::parse(env::unquoted(text)).context("it is not a URL")?;
    ensure!(matches!(url.scheme(), "http" | "https"), "it must start with https:// or http://");
    Ok(url)
}

/// `base` with more path segments, each of which stays one segment whatever it holds.
pub fn join<S: AsRef<str>>(base: &Url, segments: impl IntoIterator<Item = S>) -> Result<Url> {
    let mut url = base.clone();
    let mut path = url.path_segments_mut().ok().context("the URL cannot have a path")?;
    path.pop_if_empty();
    for segment in segments {
        let segment = segment.as_ref();
        let is_name = !matches!(segment, "" | "." | "..") && !segment.contains(char::is_control);
        ensure!(is_name, Problem::usage(format!("{segment:?} is not a valid name")));
        path.push(segment);
    }
    drop(path);
    Ok(url)
}

/// A URL without its password and query, either of which may be secret.
pub fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

fn bearer(token: &SecretString) -> Result<HeaderValue> {
    log::conceal(token.expose_secret());
    let value = HeaderValue::try_from(format!("Bearer {}", token.expose_secret())).ok();
    let mut value = value
        .context("the token holds characters that no token can have")
        .hint("give the token alone, on one line")?;
    value.set_sensitive(true);
    Ok(value)
}

fn transport_problem(url: &Url, error: &reqwest::Error, ca_hint: Option<&str>) -> Problem {
    let mut cause: &(dyn Error + 'static) = error;
    // `io::Error::source` skips the error that it wraps.
    while let Some(inner) = match cause.downcast_ref::<std::io::Error>() {
        Some(io) => io.get_ref().map(|inner| inner as &(dyn Error + 'static)),
        None => cause.source(),
    } {
        cause = inner;
    }
    let why = if error.is_timeout() { "it stalled".into() } else { cause.to_string() };
    let tunnel = std::iter::successors(error.source(), |&error| error.source())
        .any(|error| error.to_string().starts_with("tunnel error"));
    let route = if tunnel { " through the proxy" } else { "" };
    let message = format!("no answer from {}{route}: {why}", shown(url));
    if let Some(rustls::Error::InvalidCertificate(_)) = cause.downcast_ref() {
        let message = format!("cannot trust the certificate of {}: {why}", shown(url));
        ca_hint.into_iter().chain([CA_HINT]).fold(Problem::failed(message), Problem::hint)
    } else if tunnel && why.contains("authorization required") {
        Problem::failed(message).hint("give the proxy's user and password in its URL")
    } else {
        Problem::passing(message)
    }
}
