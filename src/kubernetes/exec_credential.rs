//! The answer of a kubectl credential plugin.

use anyhow::{Result, bail};
use chrono::{DateTime, SecondsFormat, Utc};
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};

use super::kubeconfig::PLUGIN_API;
use crate::system::env;
use crate::system::problem::Problem;

const VERSIONS: [&str; 2] = ["client.authentication.k8s.io/v1", PLUGIN_API];

/// The version that the caller wants its answer in.
pub struct Caller(&'static str);

impl Caller {
    /// Old callers say nothing, and then mean v1beta1.
    pub fn from_env() -> Result<Self> {
        let Some(info) = env::var("KUBERNETES_EXEC_INFO") else { return Ok(Self(PLUGIN_API)) };
        let info: Value = serde_json::from_str(&info).unwrap_or_default();
        let asked = &info["apiVersion"];
        match VERSIONS.into_iter().find(|version| asked == version) {
            Some(version) => Ok(Self(version)),
            None => bail!(
                Problem::failed(format!("KUBERNETES_EXEC_INFO asks for the apiVersion {asked}"))
                    .hint(format!("set the plugin's version to {}", VERSIONS.join(" or ")))
            ),
        }
    }

    pub fn answer(&self, token: &SecretString, expiry: Option<DateTime<Utc>>) -> Value {
        let mut status = json!({ "token": token.expose_secret() });
        if let Some(expiry) = expiry {
            status["expirationTimestamp"] =
                json!(expiry.to_rfc3339_opts(SecondsFormat::Secs, true));
        }
        json!({ "apiVersion": self.0, "kind": "ExecCredential", "status": status })
    }
}
