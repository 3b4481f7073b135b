//! The parts of GKE's replies that we read. GKE leaves out empty fields, and adds new statuses.

use serde::Deserialize;
use serde_json::Value;

use super::name::{segments, split_link};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cluster {
    pub name: String,
    location: String,
    zone: String,
    pub status: String,
    status_message: String,
    conditions: Vec<Condition>,
    pub endpoint: String,
    pub master_auth: MasterAuth,
    pub current_master_version: String,
    pub current_node_count: u64,
    pub node_pools: Vec<NodePool>,
    pub private_cluster_config: PrivateClusterConfig,
    pub control_plane_endpoints_config: ControlPlaneEndpoints,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MasterAuth {
    /// PEM, in base64.
    pub cluster_ca_certificate: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PrivateClusterConfig {
    pub private_endpoint: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ControlPlaneEndpoints {
    pub dns_endpoint_config: Option<DnsEndpoint>,
    pub ip_endpoints_config: Option<IpEndpoints>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DnsEndpoint {
    pub endpoint: String,
    pub allow_external_traffic: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct IpEndpoints {
    pub enabled: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodePool {
    pub name: String,
    pub status: String,
    pub version: String,
    status_message: String,
    conditions: Vec<Condition>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
struct Condition {
    message: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Operation {
    pub name: String,
    pub operation_type: String,
    pub status: String,
    pub target_link: String,
    pub start_time: String,
    status_message: String,
    error: Option<OperationError>,
    progress: OperationProgress,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
struct OperationError {
    code: i32,
    message: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
struct OperationProgress {
    metrics: Vec<Metric>,
    stages: Vec<OperationProgress>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metric {
    name: String,
    int_value: Value,
}

/// A reply of `clusters.list` or `operations.list`.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing<T> {
    #[serde(default = "Vec::new", alias = "clusters", alias = "operations")]
    pub items: Vec<T>,
    #[serde(default)]
    pub missing_zones: Vec<String>,
    #[serde(flatten)]
    other: serde_json::Map<String, Value>,
}

impl Cluster {
    pub fn location(&self) -> &str {
        if self.location.is_empty() { &self.zone } else { &self.location }
    }

    /// GKE's own words on its state, which may be empty.
    pub fn explanation(&self) -> String {
        explanation(&self.conditions, &self.status_message)
    }
}

impl NodePool {
    pub fn explanation(&self) -> String {
        explanation(&self.conditions, &self.status_message)
    }
}

fn explanation(conditions: &[Condition], status_message: &str) -> String {
    let messages = conditions.iter().map(|condition| condition.message.as_str());
    let messages: Vec<&str> = messages.filter(|message| !message.is_empty()).collect();
    if messages.is_empty() { status_message.to_owned() } else { messages.join("; ") }
}

impl Operation {
    pub fn is_done(&self) -> bool {
        self.status == "DONE"
    }

    /// Why it failed. DONE alone does not tell success from failure.
    pub fn failure(&self) -> Option<String> {
        let error =
            self.error.as_ref().filter(|error| error.code != 0 || !error.message.is_empty());
        match error {
            _ if !self.is_done() => None,
            Some(error) if !error.message.is_empty() => Some(error.message.clone()),
            _ if !self.status_message.is_empty() => Some(self.status_message.clone()),
            error => error.map(|error| format!("error code {}", error.code)),
        }
    }

    /// The location and name of its cluster. The link has the project's number, not its id.
    pub fn cluster(&self) -> Option<(&str, &str)> {
        split_link(&segments(&self.target_link)).map(|(link, _)| (link.location, link.name))
    }

    pub fn node_pool(&self) -> Option<&str> {
        match split_link(&segments(&self.target_link))?.1 {
            ["nodePools", pool, ..] => Some(pool),
            _ => None,
        }
    }

    /// Such as `UPGRADE_NODES on pool web`.
    pub fn title(&self) -> String {
        let kind =
            if self.operation_type.is_empty() { "an operation" } else { &self.operation_type };
        self.node_pool().map_or(kind.to_owned(), |pool| format!("{kind} on pool {pool}"))
    }

    /// Steps done and steps in all, where its metrics tell them.
    pub fn steps(&self) -> Option<(u64, u64)> {
        self.progress.steps()
    }
}

impl OperationProgress {
    fn steps(&self) -> Option<(u64, u64)> {
        // Metric names are no contract, and come in both spellings.
        let metric = |endings: &[&str]| {
            endings.iter().find_map(|ending| {
                let metric =
                    self.metrics.iter().find(|m| m.name.to_lowercase().ends_with(ending))?;
                metric.int_value.as_u64().or_else(|| metric.int_value.as_str()?.parse().ok())
            })
        };
        let own = metric(&["done", "complete", "progress"]).zip(metric(&["total", "scale"]));
        own.filter(|(_, all)| *all > 0).or_else(|| self.stages.iter().rev().find_map(Self::steps))
    }
}

impl<T> Listing<T> {
    pub fn of(items: Vec<T>) -> Self {
        Self { items, missing_zones: Vec::new(), other: serde_json::Map::new() }
    }

    /// An empty list is `{}`. Some other JSON with no items is a proxy's, and proves nothing.
    pub fn is_foreign(&self) -> bool {
        self.items.is_empty() && self.missing_zones.is_empty() && !self.other.is_empty()
    }

    /// The zones that did not answer, of those where something in `location` could be.
    pub fn gaps(&self, location: Option<&str>) -> Vec<&str> {
        let holds = |outer: &str, inner: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        };
        let zones = self.missing_zones.iter().map(String::as_str);
        zones
            .filter(|zone| location.is_none_or(|place| holds(place, zone) || holds(zone, place)))
            .collect()
    }
}
