//! A whole wait on a Kubernetes API: for the server, and then for any objects.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::client::Client;
use super::objects::selection::{self, Filters, Reference};
use super::objects::{Found, ObjectsWait};
use super::readiness::Goal;
use super::requirement::Requirements;
use super::server::ServerWait;
use crate::wait::{Settings, until_ready};

#[derive(Default)]
pub struct Wanted {
    pub requirements: Requirements,
    /// With none, the wait is for the server alone.
    pub references: Vec<Reference>,
    pub filters: Filters,
    /// With none, each object must be ready as its kind defines that.
    pub goals: Vec<Goal>,
    /// How many objects there must be, if more than one.
    pub least: usize,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    pub ready: bool,
    pub server_version: String,
    pub count: usize,
    pub objects: Vec<Found>,
    /// Only where exactly one of the objects is a Service or an Ingress.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
}

pub async fn wait(client: Client, wanted: Wanted, settings: Settings) -> Result<Summary> {
    let Wanted { requirements, references, filters, goals, least } = wanted;
    let (server_version, objects) = if references.is_empty() {
        (until_ready(ServerWait::new(client, requirements), settings).await?, Vec::new())
    } else {
        if requirements != Requirements::default() {
            let server = ServerWait::new(client.clone(), requirements);
            until_ready(server, Settings { stable: Duration::ZERO, ..settings }).await?;
        }
        let selections = selection::group(references, &client.namespace, &filters);
        until_ready(ObjectsWait::new(client, selections, &goals, least), settings).await?
    };
    let mut addresses = objects.iter().filter_map(|object| object.address.clone());
    let address = addresses.next().filter(|_| addresses.next().is_none());
    Ok(Summary { ready: true, server_version, count: objects.len(), objects, address })
}
