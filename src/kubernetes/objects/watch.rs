//! Following the changes to a collection.

use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::stream::{self, LocalBoxStream, StreamExt};
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::Instant;

use super::collection::{Collection, Seen};
use crate::kubernetes::client::Status;
use crate::system::http::{self, REPLY_LIMIT, Reply, Response};
use crate::system::problem::Problem;

/// The server ends each watch within the HTTP client's stall limit, so a longer silence can
/// only be a dead connection.
const WATCH_SECONDS: &str = "15";
/// A watch that ends sooner is not opened again at once.
const SHORTEST_WATCH: Duration = Duration::from_secs(1);

pub enum Change {
    Put(Seen),
    Gone(Seen),
}

impl Collection {
    /// Every change after `version`, and then an error: only a new list can mend a watch.
    pub fn watch(self: Rc<Self>, version: String) -> LocalBoxStream<'static, Result<Change>> {
        let watch = Watch { version, body: None, opened: None, buffer: Vec::new(), start: 0 };
        let changes = stream::unfold((self, watch), async |(collection, mut watch)| {
            Some((watch.next(&collection).await, (collection, watch)))
        });
        changes.boxed_local()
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
        let Collection { client, resource, .. } = collection;
        let lasted = self.opened.replace(Instant::now()).map(|opened| opened.elapsed());
        let ended_well = self.buffer.is_empty() && lasted.is_none_or(|time| time >= SHORTEST_WATCH);
        ensure!(ended_well, "the server ended the watch");
        let request = collection.request("")?.query(&[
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
