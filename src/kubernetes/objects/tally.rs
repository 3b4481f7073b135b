//! From what the feeds hold to what the wait loop and the user are told.

use std::collections::BTreeMap;

use serde::Serialize;

use super::collection::Seen;
use super::feed::{Feed, Served};
use crate::kubernetes::readiness::State;
use crate::kubernetes::resource::Resource;
use crate::wait::{Snapshot, Target, Verdict};

const SAY_WHAT_READY_IS: &str =
    "say what ready means with --for, as condition=NAME or jsonpath={.status.phase}=VALUE";

const CHECK_THE_NAME: &str = "check the names, the namespace (-n) and any selector";

/// An object in the result: what names it, and nothing that it holds.
#[derive(Debug, Serialize)]
pub struct Found {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    #[serde(skip)]
    pub label: String,
    #[serde(skip)]
    pub address: Option<String>,
}

fn label(kind: &str, namespace: &str, name: &str) -> String {
    match namespace {
        "" => format!("{kind}/{name}"),
        _ => format!("{kind}/{name} in {namespace}"),
    }
}

/// Each object once, however many spellings reach it.
fn members(feeds: &[Feed]) -> impl Iterator<Item = (&Resource, &Seen)> {
    let mut members = Vec::new();
    for feed in feeds {
        let Served::As(collection) = &feed.kind else { continue };
        let resource = &collection.resource;
        let objects = feed.objects.iter().filter(|(_, seen)| feed.selection.counts(&seen.state));
        members.extend(
            objects.map(|(key, seen)| ((&resource.kind, &resource.group, key), (resource, seen))),
        );
    }
    // Each feed is in order, so this merges them in linear time.
    BTreeMap::from_iter(members).into_values()
}

pub fn found(feeds: &[Feed]) -> Vec<Found> {
    let found = members(feeds).map(|(resource, seen)| Found {
        kind: resource.kind.clone(),
        namespace: seen.namespace.clone(),
        name: seen.name.clone(),
        label: label(&resource.label(), &seen.namespace, &seen.name),
        address: seen.address.clone(),
    });
    found.collect()
}

/// `least` is how many objects there must be.
pub fn snapshot(feeds: &[Feed], least: usize) -> Snapshot {
    let objects: Vec<Target> =
        members(feeds).map(|(resource, seen)| target(resource, seen)).collect();
    let mut targets: Vec<Target> = feeds.iter().flat_map(absences).collect();
    if objects.len() < least && targets.is_empty() {
        targets.push(match feeds.iter().all(Feed::is_deleting) {
            true => Target::new("deletion", Verdict::Ready),
            false => shortage(feeds, objects.len(), least),
        });
    }
    targets.extend(objects);
    Snapshot { targets }
}

fn target(resource: &Resource, seen: &Seen) -> Target {
    let name = label(&resource.label(), &seen.namespace, &seen.name);
    let inspect = || {
        let place = if seen.namespace.is_empty() { "" } else { " -n " };
        let (kind, name, namespace) = (resource.label(), &seen.name, &seen.namespace);
        format!("`kubectl describe {kind}/{name}{place}{namespace}` shows its events")
    };
    let (verdict, hint) = match &seen.state {
        State::Ready => (Verdict::Ready, None),
        State::Pending(why) | State::Replaced(why) => (Verdict::Pending(why.clone()), None),
        State::Unclear(why) => (Verdict::Pending(why.clone()), Some(SAY_WHAT_READY_IS.to_owned())),
        State::Failed(why) => (Verdict::Failed(why.clone()), Some(inspect())),
    };
    Target { hint, ..Target::new(name, verdict) }
}

/// The kind, or the named objects, that a feed has yet to find.
fn absences(feed: &Feed) -> Vec<Target> {
    let pending = |name, why: &str| Target::new(name, Verdict::Pending(why.to_owned()));
    let kind = || feed.selection.kind.to_string();
    let resource = match &feed.kind {
        Served::As(_) if feed.is_deleting() => return Vec::new(),
        Served::As(collection) => &collection.resource,
        Served::Unknown => return vec![pending(kind(), "not read yet")],
        Served::Not(advice) => {
            let why = match feed.is_deleting() {
                true => "the server has no such kind, which proves no deletion",
                false => "the server has no such kind yet",
            };
            return vec![Target { hint: Some(advice.clone()), ..pending(kind(), why) }];
        }
    };
    let namespace = namespace_of(feed, resource);
    let is_absent =
        |name: &&String| !feed.objects.contains_key(&(namespace.into(), (*name).clone()));
    let absent = feed.selection.names.iter().filter(is_absent);
    let target = |name: &String| Target {
        hint: Some(CHECK_THE_NAME.to_owned()),
        ..pending(label(&resource.label(), namespace, name), "does not exist yet")
    };
    absent.map(target).collect()
}

fn namespace_of<'a>(feed: &'a Feed, resource: &Resource) -> &'a str {
    feed.selection.namespace.as_deref().filter(|_| resource.namespaced).unwrap_or_default()
}

fn shortage(feeds: &[Feed], count: usize, least: usize) -> Target {
    let sets = feeds.iter().filter_map(|feed| {
        let Served::As(collection) = &feed.kind else { return None };
        let plural = &collection.resource.plural;
        Some(match namespace_of(feed, &collection.resource) {
            "" => plural.clone(),
            namespace => format!("{plural} in {namespace}"),
        })
    });
    let mut why = match (count, least) {
        (_, 1) => "nothing matches yet".to_owned(),
        _ => format!("only {count} of at least {least} exist"),
    };
    let mut objects = feeds.iter().flat_map(|feed| feed.objects.values());
    why.extend(objects.find_map(|seen| match &seen.state {
        State::Replaced(how) => Some(format!(" ({} failed: {how})", seen.name)),
        _ => None,
    }));
    let target = Target::new(sets.collect::<Vec<_>>().join(", "), Verdict::Pending(why));
    Target { hint: Some(CHECK_THE_NAME.to_owned()), ..target }
}
