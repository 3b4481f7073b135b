//! Waiting for objects.

mod collection;
mod feed;
mod list;
pub mod manifest;
pub mod selection;
mod tally;
mod watch;

use std::task::Poll;

use anyhow::Result;
use futures_util::{StreamExt, stream};
use tokio::time::{Instant, sleep_until};

use self::feed::Feed;
use self::selection::Selection;
pub use self::tally::Found;
use super::client::{ApiError, Client};
use super::readiness::Goal;
use super::server;
use crate::system::problem::Problem;
use crate::wait::{Snapshot, Source};

const LISTS_AT_A_TIME: usize = 32;
/// Each holds a connection, and macOS gives a process 256 files. The rest are polled.
const MOST_WATCHES: usize = 64;

pub struct ObjectsWait {
    client: Client,
    feeds: Vec<Feed>,
    least: usize,
    server_version: Option<String>,
}

impl ObjectsWait {
    /// `least` is how many objects there must be, unless the goal is their deletion.
    pub fn new(client: Client, selections: Vec<Selection>, goals: &[Goal], least: usize) -> Self {
        let feed = |(number, selection)| {
            Feed::new(client.clone(), selection, goals.to_vec(), number < MOST_WATCHES)
        };
        let feeds = selections.into_iter().enumerate().map(feed).collect();
        Self { client, feeds, least: least.max(1), server_version: None }
    }

    async fn refresh(&mut self) -> Result<Snapshot> {
        let feeds = stream::iter(&mut self.feeds).map(Feed::refresh);
        let feeds = feeds.buffer_unordered(LISTS_AT_A_TIME).collect::<Vec<_>>();
        let version = read_version(&self.client, &mut self.server_version);
        let (results, version) = tokio::join!(feeds, version);
        let snapshot = tally::snapshot(&self.feeds, self.least);
        let errors = results.into_iter().chain([version]).filter_map(Result::err);
        match errors.min_by_key(|error| Problem::of(error).is_passing()) {
            // A failure is final, whatever else cannot be read.
            Some(error) if !snapshot.targets.iter().any(|target| target.verdict.is_failed()) => {
                // The server may be restarting, perhaps as another version.
                self.server_version = None;
                self.feeds.iter_mut().for_each(Feed::forget_watch);
                Err(error)
            }
            _ => Ok(snapshot),
        }
    }
}

/// A caller who may not read the version can still wait, and gets an empty one.
async fn read_version(client: &Client, known: &mut Option<String>) -> Result<()> {
    if known.is_none() {
        *known = Some(match server::version(client).await {
            Ok((version, _)) => version,
            Err(error) if ApiError::has_status(&error, &[403, 404]) => String::new(),
            // The lists meet the same refusal, and they decide when it is final.
            Err(error) if ApiError::has_status(&error, &[401]) => {
                return Err(Problem::passing(format!("{error:#}")).into());
            }
            Err(error) => return Err(error),
        });
    }
    Ok(())
}

impl Source for ObjectsWait {
    /// The server's version, and the objects.
    type Output = (String, Vec<Found>);

    fn goal(&self) -> String {
        let names = self.feeds.iter().map(|feed| {
            let Selection { kind, names, .. } = &feed.selection;
            match (names.first(), names.len()) {
                (None, _) => kind.to_string(),
                (Some(name), 1) => format!("{kind}/{name}"),
                (_, count) => format!("{count} of kind {kind}"),
            }
        });
        let mut goal = names.take(3).collect::<Vec<_>>().join(", ");
        goal += if self.feeds.len() > 3 { " and more" } else { "" };
        goal += if self.feeds.iter().all(Feed::is_deleting) { " to be deleted" } else { "" };
        format!("{goal} at {}", self.client.name())
    }

    async fn look(&mut self) -> Result<Snapshot> {
        let mut snapshot = self.refresh().await?;
        // A silent watch may be a dead one, so success rests only on what was just heard.
        if snapshot.is_ready() && !self.feeds.iter().all(|feed| feed.is_fresh) {
            self.feeds.iter_mut().filter(|feed| !feed.is_fresh).for_each(Feed::forget_watch);
            snapshot = self.refresh().await?;
        }
        self.feeds.iter_mut().for_each(|feed| feed.is_fresh = false);
        Ok(snapshot)
    }

    async fn pause(&mut self, due: Instant) {
        let mut due = std::pin::pin!(sleep_until(due));
        std::future::poll_fn(|context| {
            let mut has_news = false;
            for feed in &mut self.feeds {
                has_news |= feed.poll_changes(context);
            }
            let must_poll = !self.feeds.iter().all(Feed::is_watching);
            match has_news {
                true => Poll::Ready(()),
                false if must_poll => due.as_mut().poll(context),
                false => Poll::Pending,
            }
        })
        .await;
    }

    fn output(self) -> Self::Output {
        (self.server_version.unwrap_or_default(), tally::found(&self.feeds))
    }
}
