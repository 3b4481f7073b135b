//! What a user may ask of an API server beyond being ready, and whether waiting can bring it.

use std::fmt;
use std::str::FromStr;

use anyhow::Result;
use reqwest::header::CONTENT_TYPE;
use serde_json::json;

use super::client::{Client, Status};
use super::resource::{is_built_in_group, is_version, join_api};
use super::version::Version;
use super::{discovery, removed};
use crate::system::http::Method;
use crate::system::log;
use crate::system::problem::Problem;
use crate::wait::{Target, Verdict};

const APPLY_SINCE: Version = Version::new(1, 16);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Requirements {
    pub min_version: Option<Version>,
    pub apis: Vec<Api>,
    pub server_side_apply: bool,
}

/// `GROUP/VERSION[/KIND]`, where the core group has no name: `v1/Pod`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Api {
    group: String,
    version: String,
    kind: Option<String>,
}

impl FromStr for Api {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let mut parts: Vec<&str> = text.trim().split('/').collect();
        let is_word = |part: &&str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
        };
        let are_words = parts.iter().all(is_word);
        if is_version(parts[0]) {
            parts.insert(0, "core");
        }
        match parts[..] {
            [group, version] | [group, version, _] if are_words && version.starts_with('v') => {
                Ok(Self {
                    group: if group == "core" { String::new() } else { group.to_lowercase() },
                    version: version.to_owned(),
                    kind: parts.get(2).map(|&kind| kind.to_owned()),
                })
            }
            _ => Err(Problem::usage("expected GROUP/VERSION[/KIND], such as apps/v1/Deployment")),
        }
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&join_api(&self.group, &self.version))?;
        self.kind.iter().try_for_each(|kind| write!(f, "/{kind}"))
    }
}

impl Api {
    pub async fn check(&self, client: &Client, cluster: Version) -> Result<Target> {
        let served = discovery::served(client, &self.group, &self.version).await?;
        let is_served = served
            .unwrap_or_default()
            .iter()
            .any(|resource| self.kind.as_ref().is_none_or(|kind| resource.is_called(kind)));
        let (verdict, hint) = match self.hopeless(cluster) {
            _ if is_served => (Verdict::Ready, None),
            Some((why, cure)) => (Verdict::Failed(why), Some(cure)),
            None => (
                Verdict::Pending("not served yet".to_owned()),
                Some("install the CustomResourceDefinition or add-on that brings it".to_owned()),
            ),
        };
        Ok(Target { hint, ..Target::new(format!("API {self}"), verdict) })
    }

    /// Why a cluster of this version that lacks the API will never have it, and the cure.
    fn hopeless(&self, cluster: Version) -> Option<(String, String)> {
        if !is_built_in_group(&self.group) {
            return None;
        }
        let (api, kind) = (join_api(&self.group, &self.version), self.kind.as_deref());
        let release = cluster.release();
        removed::explain(&api, kind, cluster).or_else(|| {
            Some(match removed::first_served(&api, kind).filter(|&since| since > cluster) {
                Some(since) => (format!("this cluster is {release}; it needs {since}"), upgrade(since)),
                None => (
                    format!("this {release} cluster does not serve it, and no add-on can"),
                    "check the spelling; a built-in API comes only with an upgrade or a server flag"
                        .to_owned(),
                ),
            })
        })
    }
}

fn upgrade(to: Version) -> String {
    format!("upgrade the cluster; to wait for an upgrade that is under way, add --min-version {to}")
}

/// Applies a ConfigMap as a dry run, since discovery does not tell whether a server can.
pub async fn server_side_apply(client: &Client, cluster: Version) -> Result<Target> {
    const NAME: &str = "gkehook-dry-run";
    let path = ["api", "v1", "namespaces", &client.namespace, "configmaps", NAME];
    let manifest = json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": NAME } });
    let request = (client.request(Method::PATCH, path)?)
        .query(&[("dryRun", "All"), ("fieldManager", "gkehook")])
        .header(CONTENT_TYPE, "application/apply-patch+yaml")
        .body(manifest.to_string());
    let reply = client.send(request).await?;
    let works = match (reply.status.as_u16(), Status::of(&reply)) {
        (200 | 201, _) if reply.json::<serde_json::Value>()?["kind"] == "ConfigMap" => true,
        (415, _) => false,
        (400 | 403 | 404 | 409 | 422, Some(status)) => {
            let why = crate::system::text::one_line(&status.message);
            log::warn(format_args!(
                "server-side apply is inferred from the version, not tested: {why}"
            ));
            cluster >= APPLY_SINCE
        }
        _ => return Err(client.error(&reply, "try a server-side apply")),
    };
    let release = cluster.release();
    let (why, hint) = match works {
        true => return Ok(Target::new("server-side apply", Verdict::Ready)),
        false if cluster < APPLY_SINCE => (
            format!("this cluster is {release}; server-side apply needs {APPLY_SINCE}"),
            upgrade(APPLY_SINCE),
        ),
        false => (
            format!("this cluster is {release}, yet it refuses server-side apply (415)"),
            "turn on its ServerSideApply feature gate, and check any proxy on the way".to_owned(),
        ),
    };
    Ok(Target { hint: Some(hint), ..Target::new("API server", Verdict::Failed(why)) })
}
