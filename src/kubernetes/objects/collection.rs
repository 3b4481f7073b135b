//! The objects of one selection: where they are, and what is kept of each.

use anyhow::Result;
use futures_util::stream::{self, StreamExt};
use serde_json::value::RawValue;

use super::selection::Selection;
use crate::kubernetes::client::{Client, is_absent};
use crate::kubernetes::readiness::{self, Goal, Object, State};
use crate::kubernetes::resource::Resource;
use crate::system::http::RequestBuilder;

pub struct Collection {
    pub client: Client,
    pub resource: Resource,
    pub selection: Selection,
    pub goals: Vec<Goal>,
}

/// All that is kept of an object.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Seen {
    pub namespace: String,
    pub name: String,
    pub uid: Option<String>,
    pub state: State,
    pub address: Option<String>,
}

pub struct Listing {
    pub objects: Vec<Seen>,
    /// Where a watch can go on from.
    pub version: Option<String>,
}

impl Collection {
    /// As `list`, for a caller who may only get the named objects.
    pub async fn get_each(&self) -> Result<Option<Listing>> {
        let get = async |name: &String| {
            let path = [self.path(), vec![name]].concat();
            let reply = self.client.send(self.client.get_as(&path, &self.accept(""))?).await?;
            if reply.status == 404 {
                return Ok(is_absent(&reply, name).then_some(None));
            }
            let reply =
                self.client.success(reply, &format!("get {}/{name}", self.resource.label()))?;
            let seen = self.see(reply.json::<&RawValue>()?.get()).ok().and_then(|(seen, _)| seen);
            anyhow::Ok(Some(Some(seen.ok_or_else(|| reply.foreign())?)))
        };
        let mut replies = stream::iter(&self.selection.names).map(get).buffered(8);
        let mut objects = Vec::new();
        while let Some(reply) = replies.next().await {
            let Some(seen) = reply? else { return Ok(None) };
            objects.extend(seen);
        }
        Ok(Some(Listing { objects, version: None }))
    }

    /// A request for all of them. `form` is `List` for a list, and empty for a watch.
    pub(super) fn request(&self, form: &str) -> Result<RequestBuilder> {
        Ok(self.client.get_as(&self.path(), &self.accept(form))?.query(&self.selection.query()))
    }

    fn path(&self) -> Vec<&str> {
        self.resource.path(self.selection.namespace.as_deref())
    }

    /// A Secret's data stays on the server unless `--for` asks about it.
    fn accept(&self, form: &str) -> String {
        let reads_fields = self.goals.iter().any(|goal| matches!(goal, Goal::Field { .. }));
        if reads_fields || !["Secret", "ConfigMap"].iter().any(|kind| self.resource.is_core(kind)) {
            return "application/json".to_owned();
        }
        format!(
            "application/json;as=PartialObjectMetadata{form};g=meta.k8s.io;v=v1,application/json"
        )
    }

    /// The object judged, if it is one of ours, and its resource version.
    pub(super) fn see(&self, json: &str) -> serde_json::Result<(Option<Seen>, Option<String>)> {
        let object: Object = serde_json::from_str(json)?;
        let name = &object.metadata.name;
        let is_ours = !name.is_empty() && self.selection.includes(name);
        let seen = is_ours.then(|| Seen {
            namespace: object.metadata.namespace.clone().unwrap_or_default(),
            name: name.clone(),
            uid: object.metadata.uid.clone(),
            state: readiness::judge(&self.resource, &object, json, &self.goals),
            address: readiness::address(&self.resource, &object),
        });
        Ok((seen, object.metadata.resource_version))
    }
}
