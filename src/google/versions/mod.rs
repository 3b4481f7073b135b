//! The versions that GKE has on offer in a location, and choosing one of them.

mod version;

use std::cmp::Reverse;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use version::Version;

use super::api::Google;
use crate::system::problem::Problem;

/// GKE's `ServerConfig`. Its top-level lists are for clusters in no channel.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Offer {
    default_cluster_version: String,
    valid_master_versions: Vec<String>,
    valid_node_versions: Vec<String>,
    channels: Vec<Channel>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Channel {
    channel: String,
    default_version: String,
    valid_versions: Vec<String>,
    preview_versions: Vec<String>,
    custom_versions: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Resolved {
    /// The newest that suits both the control plane and the nodes.
    pub version: String,
    /// What GKE picks when asked for none, whatever the prefix.
    pub default_version: String,
    pub master_versions: Vec<String>,
    pub node_versions: Vec<String>,
}

/// One try at reading an [`Offer`].
pub async fn server_config<T: DeserializeOwned>(
    google: &Google,
    project: &str,
    location: &str,
) -> Result<T> {
    let path = ["v1", "projects", project, "locations", location, "serverConfig"];
    let doing = format!("list the GKE versions of {project} in {location}");
    google
        .get(google.url("container", &path)?, &doing, "roles/container.clusterViewer")
        .await?
        .found()
}

impl Offer {
    pub fn resolve(
        &self,
        prefix: Option<Version>,
        channel: Option<&str>,
    ) -> Result<Resolved, Problem> {
        let (default, masters, nodes) = self.lists(channel).ok_or_else(|| {
            let offered = listed(self.channels.iter().map(|it| it.channel.to_lowercase()));
            Problem::failed(format!("that channel is not on offer; the channels are: {offered}"))
        })?;
        let (master_versions, node_versions) = (matching(masters, prefix), matching(nodes, prefix));
        match master_versions.iter().find(|version| node_versions.contains(version)).cloned() {
            Some(version) => {
                let default_version = default.to_owned();
                Ok(Resolved { version, default_version, master_versions, node_versions })
            }
            None => Err(self.no_match(prefix, channel)),
        }
    }

    /// Every version that a control plane may be given: in `channel`, or else anywhere.
    pub fn for_control_plane(&self, channel: Option<&str>) -> Vec<Version> {
        let channels = self.channels.iter().filter(|it| channel.is_none_or(|name| it.is(name)));
        let lists = channels.flat_map(|it| {
            [&it.valid_versions, &it.preview_versions, &it.custom_versions].into_iter().flatten()
        });
        let unenrolled = self.valid_master_versions.iter().filter(|_| channel.is_none());
        lists.chain(unenrolled).filter_map(|text| Version::parse(text)).collect()
    }

    pub fn for_nodes(&self) -> Vec<Version> {
        let own = self.valid_node_versions.iter().filter_map(|text| Version::parse(text));
        own.chain(self.for_control_plane(None)).collect()
    }

    /// The default version, the control plane's versions and the nodes'.
    fn lists(&self, channel: Option<&str>) -> Option<(&str, &[String], &[String])> {
        let Some(name) = channel else {
            let default = &self.default_cluster_version;
            return Some((default, &self.valid_master_versions, &self.valid_node_versions));
        };
        let channel = self.channels.iter().find(|channel| channel.is(name))?;
        Some((&channel.default_version, &channel.valid_versions, &channel.valid_versions))
    }

    /// What suits both the control plane and the nodes.
    fn usable(&self, prefix: Option<Version>, channel: Option<&str>) -> Vec<Version> {
        let (_, masters, nodes) = self.lists(channel).unwrap_or_default();
        let both = matching(masters, prefix).into_iter().filter(|version| nodes.contains(version));
        both.filter_map(|version| Version::parse(&version)).collect()
    }

    fn no_match(&self, prefix: Option<Version>, channel: Option<&str>) -> Problem {
        let wanted = prefix.map_or("no version".into(), |prefix| format!("no {prefix} version"));
        let place = match channel {
            Some(name) => format!("in the {name} channel"),
            None => "for both the control plane and the nodes".into(),
        };
        let minors = releases(&self.usable(None, channel));
        let having = self.channels.iter().map(|channel| channel.channel.to_lowercase());
        let having: Vec<_> =
            having.filter(|it| !self.usable(prefix, Some(it)).is_empty()).collect();
        let hint = match having.first() {
            Some(name) => format!("choose one of those minors, or use --channel {name}"),
            None if !self.usable(prefix, None).is_empty() => {
                "choose one of those minors; only clusters in no channel can have this one".into()
            }
            None => "choose one of those minors".into(),
        };
        let message = format!(
            "{wanted} is on offer {place}; the minors on offer are: {minors}; \
             the channels that have it are: {}",
            listed(having)
        );
        Problem::failed(message).hint(hint)
    }
}

impl Channel {
    fn is(&self, name: &str) -> bool {
        self.channel.eq_ignore_ascii_case(name)
    }
}

/// The minor releases of `versions`, newest first, as in `1.33, 1.32`.
pub fn releases(versions: &[Version]) -> String {
    let releases = versions.iter().map(|version| version.release());
    let releases: std::collections::BTreeSet<_> = releases.collect();
    listed(releases.iter().rev().map(Version::to_string))
}

/// Newest first, whatever order GKE gave.
fn matching(versions: &[String], prefix: Option<Version>) -> Vec<String> {
    let parsed = versions.iter().filter_map(|text| Some((Reverse(Version::parse(text)?), text)));
    let mut found: Vec<_> =
        parsed.filter(|(version, _)| prefix.is_none_or(|it| version.0.starts_with(it))).collect();
    found.sort();
    found.into_iter().map(|(_, text)| text.clone()).collect()
}

fn listed(names: impl IntoIterator<Item = String>) -> String {
    let names = Vec::from_iter(names);
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
