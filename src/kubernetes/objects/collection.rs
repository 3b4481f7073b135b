//! Listing, getting and watching the objects of one selection.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::stream::{self, LocalBoxStream, StreamExt};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::Instant;

use super::selection::Selection;
use crate::kubernetes::client::{Client, Status, is_absent};
use crate::kubernetes::readiness::{self, Goal, Object, State};
use crate::kubernetes::resource::Resource;
use crate::system::http::{self, REPLY_LIMIT, Reply, Response};
use crate::system::problem::Problem;

const FIRST_PAGE: usize = 500;
/// Later pages are sized to about this, so that small objects take few round trips.
const PAGE_BYTES: usize = REPLY_LIMIT as usize / 4;
/// The server ends each watch within the HTTP client's stall limit, so a longer silence can
/// only be a dead connection.
const WATCH_SECONDS: &str = "15";
/// A watch that ends sooner is not opened again at once.
const SHORTEST_WATCH: Duration = Duration::from_secs(1);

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

pub enum Change {
    Put(Seen),
    Gone(Seen),
}

#[derive(Deserialize)]
struct Page<'a> {
    kind: String,
    metadata: PageMetadata,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageMetadata {
    resource_version: Option<String>,
    r#continue: Option<String>,
}

impl Collection {
    /// `None` if the kind is not served.
    pub async fn list(&self) -> Result<Option<Listing>> {
        let mut objects = Vec::new();
        let mut paging = vec![("limit", FIRST_PAGE.to_string())];
        loop {
            let request = self.client.get_as(&self.path(), &self.accept("List"))?;
            let reply =
                self.client.send(request.query(&self.selection.query()).query(&paging)).await?;
            match reply.status.as_u16() {
                404 => return Ok(None),
                410 => return Err(reply.passing("the list expired between its pages").into()),
                _ => {}
            }
            let reply = self.client.success(reply, &format!("list {}", self.resource.plural))?;
            let Page { kind, metadata, items } = reply.json()?;
            // Any other JSON would read as an empty list, and so as a deletion.
            ensure!(kind.ends_with("List") || items.is_some(), reply.foreign());
            let items = items.unwrap_or_default();
            for item in &items {
                objects.extend(self.see(item.get()).map_err(|_| reply.foreign())?.0);
            }
            let Some(next) = metadata.r#continue.filter(|next| !next.is_empty()) else {
                let version = metadata.resource_version.filter(|version| !version.is_empty());
                return Ok(Some(Listing { objects, version }));
            };
            let limit = PAGE_BYTES / (reply.body.len() / items.len().max(1)).max(1);
            paging = vec![("limit", limit.max(1).to_string()), ("continue", next)];
        }
    }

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

    /// Every change after `version`, and then an error: only a new list can mend a watch.
    pub fn watch(
        self: std::rc::Rc<Self>,
        version: String,
    ) -> LocalBoxStream<'static, Result<Change>> {
        let watch = Watch { version, body: None, opened: None, buffer: Vec::new(), start: 0 };
        let changes = stream::unfold((self, watch), async |(collection, mut watch)| {
            Some((watch.next(&collection).await, (collection, watch)))
        });
        changes.boxed_local()
    }

    fn path(&self) -> Vec<&str> {
        self.resource.path(self.selection.namespace.as_deref())
    }

    /// A Secret's data stays on the server unless `--for` asks about it.
    fn accept(&self, suffix: &str) -> String {
        let reads_fields = self.goals.iter().any(|goal| matches!(goal, Goal::Field { .. }));
        if reads_fields || !["Secret", "ConfigMap"].iter().any(|kind| self.resource.is_core(kind)) {
            return "application/json".to_owned();
        }
        format!(
            "application/json;as=PartialObjectMetadata{suffix};g=meta.k8s.io;v=v1,application/json"
        )
    }

    /// The object judged, if it is one of ours, and its resource version.
    fn see(&self, json: &str) -> serde_json::Result<(Option<Seen>, Option<String>)> {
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

struct Watch {
    version: String,
    body: Option<Response>,
    opened: Option<Instant>,
    /// What has arrived; the lines before `start` are done with.
    buffer: Vec<u8>,
    start: usize,
}

#[derive(Deserialize)]
struct Event<'a> {
    r#type: &'a str,
    object: &'a RawValue,
}

impl Watch {
    async fn next(&mut self, collection: &Collection) -> Result<Change> {
        // The parser's own error may quote a Secret.
        let garbled = |_| Problem::passing("the watch sent something other than an event");
        loop {
            let line = self.line(collection).await?;
            let event: Event = serde_json::from_slice(&self.buffer[line]).map_err(garbled)?;
            let change: fn(Seen) -> Change = match event.r#type {
                "ADDED" | "MODIFIED" | "BOOKMARK" => Change::Put,
                "DELETED" => Change::Gone,
                _ => {
                    let status: Status =
                        serde_json::from_str(event.object.get()).map_err(garbled)?;
                    return Err(Problem::passing(status.message).into());
                }
            };
            let (seen, version) = collection.see(event.object.get()).map_err(garbled)?;
            self.version = version.context("an event has no resource version")?;
            if let Some(seen) = seen {
                return Ok(change(seen));
            }
        }
    }

    async fn line(&mut self, collection: &Collection) -> Result<std::ops::Range<usize>> {
        let mut searched = self.start;
        loop {
            if let Some(at) = self.buffer[searched..].iter().position(|&byte| byte == b'\n') {
                let end = searched + at;
                return Ok(std::mem::replace(&mut self.start, end + 1)..end);
            }
            self.buffer.drain(..std::mem::take(&mut self.start));
            searched = self.buffer.len();
            ensure!(searched as u64 <= REPLY_LIMIT, "an event is too large");
            match &mut self.body {
                Some(body) => match http::chunk(body).await? {
                    Some(piece) => self.buffer.extend_from_slice(&piece),
                    None => self.body = None,
                },
                None => self.open(collection).await?,
            }
        }
    }

    async fn open(&mut self, collection: &Collection) -> Result<()> {
        let Collection { client, resource, selection, .. } = collection;
        let lasted = self.opened.replace(Instant::now()).map(|opened| opened.elapsed());
        let ended_well = self.buffer.is_empty() && lasted.is_none_or(|time| time >= SHORTEST_WATCH);
        ensure!(ended_well, "the server ended the watch");
        let request = client.get_as(&collection.path(), &collection.accept(""))?;
        let request = request.query(&selection.query()).query(&[
            ("watch", "true"),
            ("allowWatchBookmarks", "true"),
            ("resourceVersion", &self.version),
            ("timeoutSeconds", WATCH_SECONDS),
        ]);
        let response = client.open(request).await?;
        if !response.status().is_success() {
            let action = format!("watch {}", resource.plural);
            return Err(client.error(&Reply::read(response).await?, &action));
        }
        self.body = Some(response);
        Ok(())
    }
}
