//! From a context to a client.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use futures_util::future::BoxFuture;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use super::{Entry, Merged, Plugin};
use crate::kubernetes::client::{Auth, Client, is_safe_for_secrets, server_url};
use crate::kubernetes::direct::{PEM_LIMIT, from_base64};
use crate::kubernetes::yaml;
use crate::system::http::{Proxy, Settings, TokenSource};
use crate::system::problem::{Hint, Problem};
use crate::system::tls::{ClientCertificate, Tls, Trust};
use crate::system::{log, text};

/// A client for `context`, or for the current one.
pub fn connect(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Client> {
    let config = Merged::load(kubeconfig)?;
    let name = context.map_or_else(|| config.current_context(), |name| Ok(name.to_owned()))?;
    let context = config.entry("context", &name)?;
    let cluster = config.entry("cluster", &context.text("cluster").unwrap_or_default())?;
    let user_name = context.text("user");
    let user = match &user_name {
        Some(name) => config.entry("user", name)?,
        None => Entry { fields: &Value::Null, ..context },
    };
    let mut client = client(cluster, user)
        .with_context(|| format!("cannot use the context {name:?} of {}", config.name()))
        .hint("repair that entry, or choose another with --context")?;
    client.user = user_name.map(|name| format!("the kubeconfig's user {name:?}"));
    client.namespace = context.text("namespace").unwrap_or(client.namespace);
    Ok(client)
}

fn client(cluster: Entry, user: Entry) -> Result<Client> {
    let server = cluster.text("server").context("its cluster has no server")?;
    let server = server_url(&server).context("cannot use its server")?;
    let proxy = cluster.text("proxy-url").map(|url| Proxy::Through(url.into()));
    let tls = Tls {
        trust: trust(cluster)?,
        client_certificate: client_certificate(user)?,
        server_name: cluster.text("tls-server-name"),
    };
    let settings = Settings { tls, proxy: proxy.unwrap_or_default(), ..Settings::default() };
    // kubectl sends no credentials in the clear either; `kubectl proxy` adds its own.
    let auth =
        if is_safe_for_secrets(&server) { auth(cluster, user, &settings)? } else { Auth::None };
    let mut client = Client::new(server, &settings, auth)?;
    client.headers = impersonation(user).context("cannot use its user's `as` settings")?;
    Ok(client)
}

/// The PEM text in `KEY-data`, or else in the file that `KEY` names.
pub(super) fn pem(entry: Entry, key: &str) -> Result<Option<String>> {
    match entry.text(&format!("{key}-data")) {
        Some(data) => from_base64(&data).map(Some).context(format!("{key}-data is not base64")),
        None => entry.path(key).map(|path| text::read_file(&path, PEM_LIMIT)).transpose(),
    }
}

fn trust(cluster: Entry) -> Result<Trust> {
    match (pem(cluster, "certificate-authority")?, cluster.is_on("insecure-skip-tls-verify")) {
        (Some(_), true) => {
            bail!("it has both a certificate authority and insecure-skip-tls-verify")
        }
        (Some(pem), false) => Trust::from_pem(&pem).context("cannot use its certificate authority"),
        (None, true) => Ok(Trust::Anyone),
        (None, false) => Ok(Trust::System),
    }
}

fn client_certificate(user: Entry) -> Result<Option<ClientCertificate>> {
    match (pem(user, "client-certificate")?, pem(user, "client-key")?) {
        (Some(chain), Some(key)) => Ok(Some(ClientCertificate { chain, key: key.into() })),
        (Some(_), None) => bail!("its user has a client certificate but no client key"),
        (None, _) => Ok(None),
    }
}

fn auth(cluster: Entry, user: Entry, settings: &Settings) -> Result<Auth> {
    let fixed = |token: String| Auth::Token(Arc::new(SecretString::from(token.trim())));
    let provider = &user.fields["auth-provider"];
    let token_file = user.path("tokenFile");
    let token = user.text("token");
    Ok(if let Some(path) = token_file.filter(|path| token.is_none() || path.exists()) {
        Auth::Token(Arc::new(TokenFile(path)))
    } else if let Some(token) = token {
        fixed(token)
    } else if let Some(name) = user.text("username") {
        let password = user.text("password").inspect(|password| log::conceal(password));
        Auth::Password(name, password.unwrap_or_default().into())
    } else if user.fields["exec"].is_object() && settings.tls.client_certificate.is_none() {
        let exec = Entry { fields: &user.fields["exec"], ..user };
        Auth::Plugin(Box::new(Plugin::new(exec, cluster, settings)?))
    } else if let Some(token) = yaml::text(&provider["config"]["id-token"]) {
        fixed(token)
    } else if let Some(name) = yaml::text(&provider["name"]) {
        let problem = Problem::failed(format!("its user has the old auth-provider {name:?}"));
        bail!(problem.hint("use an exec plugin; for GKE, `gkehook credentials` writes one"))
    } else {
        Auth::None
    })
}

fn impersonation(user: Entry) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    let mut add = |suffix: &str, values: &[Value]| -> Result<()> {
        for value in values.iter().filter_map(yaml::text) {
            let name = HeaderName::try_from(format!("impersonate-{suffix}"))?;
            headers.append(name, HeaderValue::try_from(value)?);
        }
        Ok(())
    };
    add("user", std::slice::from_ref(&user.fields["as"]))?;
    add("uid", std::slice::from_ref(&user.fields["as-uid"]))?;
    add("group", yaml::items(&user.fields["as-groups"]))?;
    for (key, values) in user.fields["as-user-extra"].as_object().into_iter().flatten() {
        add(&format!("extra-{}", utf8_percent_encode(key, NON_ALPHANUMERIC)), yaml::items(values))?;
    }
    Ok(headers)
}

/// Read for each request, since whoever writes it renews it.
struct TokenFile(PathBuf);

impl TokenFile {
    fn read(&self) -> Result<SecretString> {
        Ok(text::read_file(&self.0, text::MIB)?.trim().into())
    }
}

impl TokenSource for TokenFile {
    fn token(&self) -> BoxFuture<'_, Result<SecretString>> {
        Box::pin(async { self.read().hint("check the tokenFile of the kubeconfig's user") })
    }

    fn discard(&self, refused: &SecretString) -> bool {
        self.read().is_ok_and(|token| token.expose_secret() != refused.expose_secret())
    }
}
