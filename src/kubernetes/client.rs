//! Requests to one API server, as one user.

use std::fmt;
use std::sync::Arc;

use anyhow::{Result, ensure};
use reqwest::header::{ACCEPT, HeaderMap};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Host;

use super::kubeconfig::Plugin;
use crate::system::http::{self, Method, Reply, RequestBuilder, Response, TokenSource, Url};
use crate::system::problem::Problem;
use crate::system::text;

pub enum Auth {
    /// No header. The TLS settings may still hold a client certificate.
    None,
    Token(Arc<dyn TokenSource>),
    Password(String, SecretString),
    Plugin(Box<Plugin>),
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Client {
    pub server: Url,
    /// Where namespaced objects are sought unless told otherwise.
    pub namespace: String,
    /// Completes "as …" in errors.
    pub user: Option<String>,
    /// Sent with every request.
    pub(super) headers: HeaderMap,
    http: Arc<http::Client>,
    auth: Arc<Auth>,
}

/// The body of the API's errors.
#[derive(Debug, Deserialize)]
pub struct Status {
    kind: String,
    #[serde(default)]
    pub message: String,
    details: Option<Details>,
}

#[derive(Debug, Deserialize)]
struct Details {
    name: Option<String>,
}

impl Status {
    /// `None` for a reply that is not the API's own, such as a proxy's.
    pub fn of(reply: &Reply) -> Option<Self> {
        reply.json::<Self>().ok().filter(|status| status.kind == "Status")
    }
}

/// Whether a reply says that this very object is absent. A kind that is not served is a 404 too.
pub fn is_absent(reply: &Reply, name: &str) -> bool {
    let named = || Status::of(reply)?.details?.name;
    reply.status == 404 && named().is_some_and(|named| named == name)
}

/// The root cause of an error that the API itself gave.
#[derive(Debug)]
pub struct ApiError {
    pub status: http::StatusCode,
    message: String,
}

impl ApiError {
    pub fn has_status(error: &anyhow::Error, statuses: &[u16]) -> bool {
        error.downcast_ref::<Self>().is_some_and(|api| statuses.contains(&api.status.as_u16()))
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.message, self.status)
    }
}

impl std::error::Error for ApiError {}

impl Client {
    pub fn new(server: Url, settings: &http::Settings, auth: Auth) -> Result<Self> {
        ensure!(
            matches!(auth, Auth::None) || is_safe_for_secrets(&server),
            Problem::failed(format!("{} would get credentials unencrypted", http::shown(&server)))
                .hint("use the server's https:// address")
        );
        Ok(Self {
            server,
            namespace: "default".to_owned(),
            user: None,
            headers: HeaderMap::new(),
            http: Arc::new(http::Client::new(settings)?),
            auth: Arc::new(auth),
        })
    }

    /// `path` is by segment, so a name stays one segment whatever it holds.
    pub fn request<S: AsRef<str>>(
        &self,
        method: Method,
        path: impl IntoIterator<Item = S>,
    ) -> Result<RequestBuilder> {
        let url = http::join(&self.server, path)?;
        Ok(self.http.request(method, url).headers(self.headers.clone()))
    }

    /// A GET that asks for the given media types.
    pub fn get_as(&self, path: &[&str], accept: &str) -> Result<RequestBuilder> {
        Ok(self.request(Method::GET, path)?.header(ACCEPT, accept))
    }

    /// The reply to a plain GET, whatever its status.
    pub async fn get(&self, path: &[&str]) -> Result<Reply> {
        self.send(self.request(Method::GET, path)?).await
    }

    /// The reply, whatever its status.
    pub async fn send(&self, request: RequestBuilder) -> Result<Reply> {
        Reply::read(self.open(request).await?).await
    }

    /// As `send`, but leaves the body unread.
    pub async fn open(&self, request: RequestBuilder) -> Result<Response> {
        match &*self.auth {
            Auth::None => self.http.open(request).await,
            Auth::Token(tokens) => self.http.open_as(&**tokens, request).await,
            Auth::Password(user, password) => {
                self.http.open(request.basic_auth(user, Some(password.expose_secret()))).await
            }
            Auth::Plugin(plugin) => plugin.open(&self.http, request).await,
        }
    }

    /// The reply if it is a success, or else its error. `action` completes "cannot …".
    pub fn success(&self, reply: Reply, action: &str) -> Result<Reply> {
        if reply.status.is_success() { Ok(reply) } else { Err(self.error(&reply, action)) }
    }

    /// The error for a reply that is no success, with an [`ApiError`] in it where the API gave it.
    pub fn error(&self, reply: &Reply, action: &str) -> anyhow::Error {
        let user = self.user.as_ref().map(|user| format!(" as {user}")).unwrap_or_default();
        let tried = format!("cannot {action} at {}{user}", self.name());
        let message = match Status::of(reply) {
            Some(status) => text::one_line(&status.message),
            // Old servers, and gateways in front of new ones, refuse in plain text.
            None if reply.status == 401 => "the credentials were refused".to_owned(),
            None => return anyhow::Error::new(reply.foreign()).context(tried),
        };
        let problem = reply.problem(tried);
        let problem = match reply.status.as_u16() {
            401 => problem.hint("check that the credentials are current, and for this cluster"),
            403 => problem.hint("grant this user the permission with a Role or a ClusterRole"),
            400 => problem.hint("check the names and selectors that you gave"),
            404 => problem.hint("check the server's address"),
            _ => problem,
        };
        anyhow::Error::new(ApiError { status: reply.status, message }).context(problem)
    }

    /// The server's address, for messages.
    pub fn name(&self) -> String {
        http::shown(&self.server).trim_end_matches('/').to_owned()
    }
}

/// As in kubectl, an address with no scheme is HTTPS.
pub fn server_url(address: &str) -> Result<Url> {
    let address = crate::system::env::unquoted(address);
    let scheme = if address.contains("://") { "" } else { "https://" };
    http::parse_url(&format!("{scheme}{address}"))
}

/// Whether nobody between here and there can read a request.
pub fn is_safe_for_secrets(url: &Url) -> bool {
    url.scheme() == "https"
        || url.host().is_some_and(|host| match host {
            Host::Domain(name) => name == "localhost",
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.is_loopback(),
        })
}
