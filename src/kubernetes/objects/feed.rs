//! Keeps one selection's objects current: by a list and then a watch, or else by polling.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::task::{Context, Poll};

use anyhow::{Result, bail};
use futures_util::StreamExt;
use futures_util::stream::LocalBoxStream;

use super::collection::{Collection, Listing, Seen};
use super::selection::Selection;
use super::watch::Change;
use crate::kubernetes::client::{ApiError, Client};
use crate::kubernetes::discovery::Catalog;
use crate::kubernetes::patience::Patience;
use crate::kubernetes::readiness::{Goal, State};
use crate::kubernetes::resource::Resource;
use crate::kubernetes::{removed, server};
use crate::system::log;
use crate::system::problem::Problem;

type Key = (String, String);

pub struct Feed {
    client: Client,
    pub selection: Selection,
    goals: Vec<Goal>,
    pub kind: Served,
    /// By namespace and name.
    pub objects: BTreeMap<Key, Seen>,
    /// How many of `objects` hold the wait up.
    unready: usize,
    /// Whether `objects` was read or changed just now, rather than merely not heard from.
    pub is_fresh: bool,
    watch: Option<LocalBoxStream<'static, Result<Change>>>,
    may_list: bool,
    may_watch: bool,
    /// A watch's 429, for the loop to slow down by.
    throttled: Option<anyhow::Error>,
    /// A new object under an old name means that the old one was deleted.
    first_uids: BTreeMap<String, Option<String>>,
    patience: Patience,
}

pub enum Served {
    Unknown,
    As(Rc<Collection>),
    /// With advice.
    Not(String),
}

impl Feed {
    pub fn new(client: Client, selection: Selection, goals: Vec<Goal>, may_watch: bool) -> Self {
        Self {
            client,
            selection,
            goals,
            kind: Served::Unknown,
            objects: BTreeMap::new(),
            unready: 0,
            is_fresh: false,
            watch: None,
            may_list: true,
            may_watch,
            throttled: None,
            first_uids: BTreeMap::new(),
            patience: Patience::default(),
        }
    }

    pub fn is_watching(&self) -> bool {
        self.watch.is_some()
    }

    /// The next `refresh` reads everything anew.
    pub fn forget_watch(&mut self) {
        (self.watch, self.is_fresh) = (None, false);
    }

    /// Reads the objects, unless a watch is keeping them current.
    pub async fn refresh(&mut self) -> Result<()> {
        if let Some(error) = self.throttled.take() {
            return Err(error);
        }
        if self.is_watching() || self.is_fresh {
            return Ok(());
        }
        let result = self.reload().await;
        self.is_fresh = result.is_ok();
        self.patience.bear(result)
    }

    async fn reload(&mut self) -> Result<()> {
        let known = match &self.kind {
            Served::Unknown => self.selection.kind.usual_resource().map(|usual| self.of(usual)),
            Served::As(collection) => Some(collection.clone()),
            Served::Not(_) => None,
        };
        if let Some(collection) = known
            && self.load(collection).await?
        {
            return Ok(());
        }
        let name = self.selection.kind.clone();
        let catalog = Catalog::read(&self.client, &name).await?;
        if let Some(resource) = catalog.find(&name)
            && self.load(self.of(resource.clone())).await?
        {
            return Ok(());
        }
        // Objects that were seen to be gone stay gone when their CRD follows them.
        if self.is_deleting() && matches!(self.kind, Served::As(_)) && self.objects.is_empty() {
            return Ok(());
        }
        self.refuse_if_removed().await?;
        (self.objects, self.unready) = (BTreeMap::new(), 0);
        self.kind = Served::Not(catalog.advice(&name));
        Ok(())
    }

    fn of(&self, resource: Resource) -> Rc<Collection> {
        let (client, selection) = (self.client.clone(), self.selection.clone());
        Rc::new(Collection { client, resource, selection, goals: self.goals.clone() })
    }

    /// False if the server does not have that resource.
    async fn load(&mut self, collection: Rc<Collection>) -> Result<bool> {
        let Some(Listing { objects, version }) = self.read(&collection).await? else {
            return Ok(false);
        };
        // A list comes nearly in order, so this is linear where inserting each object is not.
        let current = objects.into_iter().filter(|seen| !self.is_successor(seen));
        self.objects = current.map(|seen| (key(&seen), seen)).collect();
        self.unready = self.objects.values().filter(|seen| self.holds_up(seen)).count();
        let version = version.filter(|_| self.may_watch);
        self.watch = version.map(|version| collection.clone().watch(version));
        self.kind = Served::As(collection);
        Ok(true)
    }

    async fn read(&mut self, collection: &Collection) -> Result<Option<Listing>> {
        if self.may_list {
            match collection.list().await {
                Err(error) if is_not_allowed(&error) && !self.selection.names.is_empty() => {}
                listed => return listed,
            }
        }
        let got = collection.get_each().await;
        // Where neither is allowed yet, either may be the first to be.
        self.may_list = got.is_err();
        got
    }

    async fn refuse_if_removed(&self) -> Result<()> {
        let kind = &self.selection.kind;
        let Some(api) = kind.api().filter(|api| removed::find(api, &kind.name).is_some()) else {
            return Ok(());
        };
        let (_, cluster) = server::version(&self.client).await?;
        match removed::explain(&api, Some(&kind.name), cluster) {
            Some((why, cure)) => {
                bail!(Problem::failed(format!("{api} {}: {why}", kind.name)).hint(cure))
            }
            None => Ok(()),
        }
    }

    /// Takes in the changes that have arrived. True if the wait should look again.
    pub fn poll_changes(&mut self, context: &mut Context) -> bool {
        let mut has_news = false;
        while let Some(Poll::Ready(Some(change))) =
            self.watch.as_mut().map(|watch| watch.poll_next_unpin(context))
        {
            let change = match change {
                Ok(change) => change,
                Err(error) => {
                    self.lose_watch(error);
                    break;
                }
            };
            let was_settled = self.is_settled();
            let is_failure = matches!(&change, Change::Put(Seen { state: State::Failed(_), .. }));
            let is_loss = matches!(change, Change::Gone(_));
            if !self.apply(change) {
                continue;
            }
            (has_news, self.is_fresh) = (true, true);
            // The next change could hide this one: a Job that ends is often deleted at once.
            if is_failure || was_settled != self.is_settled() || (was_settled && is_loss) {
                break;
            }
        }
        has_news
    }

    fn is_settled(&self) -> bool {
        let has_all = self.objects.len() >= self.selection.names.len().max(1);
        self.unready == 0 && (has_all || self.is_deleting())
    }

    fn lose_watch(&mut self, error: anyhow::Error) {
        log::debug(format_args!("the watch on {} is over: {error:#}", self.selection.kind));
        self.watch = None;
        self.may_watch = !is_not_allowed(&error);
        self.throttled = Some(error).filter(|error| ApiError::has_status(error, &[429]));
    }

    /// True if it made a difference.
    fn apply(&mut self, change: Change) -> bool {
        let (Change::Put(seen) | Change::Gone(seen)) = &change;
        let key = key(seen);
        let new = match change {
            Change::Put(seen) if !self.is_successor(&seen) => Some(seen),
            _ => None,
        };
        if self.objects.get(&key) == new.as_ref() {
            return false;
        }
        self.unready += usize::from(new.as_ref().is_some_and(|seen| self.holds_up(seen)));
        let old = match new {
            Some(seen) => self.objects.insert(key, seen),
            None => self.objects.remove(&key),
        };
        self.unready -= usize::from(old.is_some_and(|seen| self.holds_up(&seen)));
        true
    }

    fn holds_up(&self, seen: &Seen) -> bool {
        seen.state != State::Ready && self.selection.counts(&seen.state)
    }

    fn is_successor(&mut self, seen: &Seen) -> bool {
        self.is_deleting()
            && !self.selection.names.is_empty()
            && *self.first_uids.entry(seen.name.clone()).or_insert(seen.uid.clone()) != seen.uid
    }

    pub fn is_deleting(&self) -> bool {
        self.goals.contains(&Goal::Delete)
    }
}

fn key(seen: &Seen) -> Key {
    (seen.namespace.clone(), seen.name.clone())
}

fn is_not_allowed(error: &anyhow::Error) -> bool {
    ApiError::has_status(error, &[403, 405])
}
