//! Connecting with no kubeconfig: an address, a CA and the token in `KUBE_TOKEN`.

use std::sync::Arc;

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use secrecy::SecretString;

use super::client::{Auth, Client, server_url};
use crate::system::problem::{Hint, Problem};
use crate::system::tls::{Tls, Trust};
use crate::system::{env, http, text};

pub const PEM_LIMIT: u64 = 4 * text::MIB;

/// With no CA, the system's roots are trusted.
pub fn connect(server: &str, ca_certificate: Option<&str>) -> Result<Client> {
    let server = server_url(server)
        .map_err(|error| Problem::usage(format!("cannot use --server: {error:#}")))?;
    let token = env::var("KUBE_TOKEN").context("--server needs a token, and KUBE_TOKEN is not set");
    let token = token.hint("put a bearer token in KUBE_TOKEN, or connect by --kubeconfig")?;
    let token = SecretString::from(env::unquoted(&token));
    let trust = ca_certificate.map(trust).transpose().context("cannot use --ca-certificate");
    let trust = trust.hint("give a PEM file, PEM text, or that text in base64")?;
    let tls = Tls { trust: trust.unwrap_or_default(), ..Tls::default() };
    let settings = http::Settings { tls, ..http::Settings::default() };
    let mut client = Client::new(server, &settings, Auth::Token(Arc::new(token)))?;
    client.user = Some("the holder of KUBE_TOKEN".to_owned());
    Ok(client)
}

/// A CA as PEM text, as that text in base64 (what clouds' resources export), or as a file's path.
pub fn trust(given: &str) -> Result<Trust> {
    let pem = match pem_in(given) {
        Some(pem) => pem,
        None => {
            let contents = text::read_file(&env::typed_path(given), PEM_LIMIT)?;
            pem_in(&contents).unwrap_or(contents)
        }
    };
    Trust::from_pem(&pem)
}

fn pem_in(text: &str) -> Option<String> {
    let is_pem = |text: &String| text.contains("-----BEGIN ");
    let text = env::unquoted(text);
    Some(text.to_owned()).filter(is_pem).or_else(|| from_base64(text).filter(is_pem))
}

/// Line breaks in it are ignored, as Go's decoder ignores them.
pub fn from_base64(encoded: &str) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(encoded.split_whitespace().collect::<String>()).ok()?;
    Some(text::decode(&bytes).into_owned())
}
