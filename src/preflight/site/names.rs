//! Finding the resource that a name, a path or a self link stands for.

use foldhash::HashMap;

use super::{ACCOUNT, CLUSTER, NETWORK, SUBNET, Site};
use crate::terraform::plan::{Link, Resource, Value};

/// More namesakes than this, with no project to tell them apart, are not worth comparing.
const MOST_NAMESAKES: usize = 64;

/// The parts that are `None` are not known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name<'a> {
    pub project: Option<&'a str>,
    /// A cluster's zone or region, or a subnet's region.
    pub location: Option<&'a str>,
    pub name: &'a str,
}

/// Type, name and project. Each resource is also listed with no project.
type Key<'a> = (&'a str, &'a str, Option<Option<&'a str>>);

#[derive(Default)]
pub struct Names<'a> {
    index: HashMap<Key<'a>, Vec<(Name<'a>, &'a Resource)>>,
    /// Subnets by the name of each secondary range.
    range_owners: HashMap<&'a str, Vec<&'a Resource>>,
}

pub fn is_zone(location: &str) -> bool {
    location.split('-').count() == 3
}

pub fn region(location: &str) -> &str {
    location.rsplit_once('-').filter(|_| is_zone(location)).map_or(location, |(region, _)| region)
}

fn known(value: Value<'_>) -> Option<&str> {
    value.text().ok().filter(|text| !text.is_empty())
}

impl<'a> Names<'a> {
    pub fn new(site: &Site<'a>) -> Self {
        let mut names = Self::default();
        let kinds = [CLUSTER, SUBNET, NETWORK, ACCOUNT];
        names.index.reserve(kinds.iter().map(|kind| site.of_kind(kind).count()).sum());
        for kind in kinds {
            for value in site.remaining(kind) {
                let Some(name) = site.own_name(value) else { continue };
                for project in [None, Some(name.project)] {
                    let entry = names.index.entry((kind, name.name, project));
                    entry.or_default().push((name, value.resource));
                }
            }
        }
        for subnet in site.remaining(SUBNET) {
            let ranges = subnet.get("secondary_ip_range").items().unwrap_or_default();
            for name in ranges.into_iter().filter_map(|range| known(range.get("range_name"))) {
                names.range_owners.entry(name).or_default().push(subnet.resource);
            }
        }
        names
    }
}

impl<'a> Site<'a> {
    pub fn project(&self, value: Value<'a>) -> Option<&'a str> {
        match value.get("project").text().ok()? {
            "" => self.plan.provider_setting(value.resource, "project"),
            project => Some(project),
        }
    }

    pub fn location(&self, value: Value<'a>) -> Option<&'a str> {
        let is_subnet = value.resource.kind == SUBNET;
        let provider = |name| self.plan.provider_setting(value.resource, name);
        match value.get(if is_subnet { "region" } else { "location" }).text().ok()? {
            "" => match (provider("region"), provider("zone")) {
                (Some(region), _) if is_subnet => Some(region),
                (None, Some(zone)) if is_subnet => Some(region(zone)),
                // Provider versions differ on which of the two a cluster takes.
                (Some(_), Some(_)) => None,
                (region, zone) => region.or(zone),
            },
            location => location.rsplit('/').next(),
        }
    }

    pub fn own_name(&self, value: Value<'a>) -> Option<Name<'a>> {
        let kind = &value.resource.kind;
        let name = known(value.get(if kind == ACCOUNT { "account_id" } else { "name" }))?;
        let location = self.location(value).filter(|_| kind == CLUSTER || kind == SUBNET);
        Some(Name { project: self.project(value), location, name })
    }

    /// What `text` names, with the parts that it leaves out taken from the resource that holds it.
    pub fn name_in(&self, holder: Value<'a>, text: &'a str, kind: &str) -> Name<'a> {
        let parts: Vec<&str> = text.split('/').collect();
        let after = |words: &[&str]| {
            parts.windows(2).find(|pair| words.contains(&pair[0])).map(|pair| pair[1])
        };
        let location = after(&["regions", "locations", "zones"]);
        let location = match kind {
            CLUSTER => location.or_else(|| self.location(holder)),
            SUBNET => location.or_else(|| self.location(holder).map(region)),
            _ => None,
        };
        // The provider also takes `project/name` and `project/region/name`.
        let short =
            parts.first().filter(|it| parts.len() > 1 && !["regions", "global"].contains(it));
        let short = short.copied().filter(|_| kind == NETWORK || parts.len() == 3);
        let project = after(&["projects"]).or(short).or_else(|| self.project(holder));
        Name { project, location, name: parts[parts.len() - 1] }
    }

    /// The one resource with that name. What is managed outranks a data source that reads it.
    pub fn find(&self, kind: &'a str, name: Name<'a>) -> Option<&'a Resource> {
        let listed = |project| self.names.index.get(&(kind, name.name, project));
        let namesakes = match name.project {
            Some(_) => listed(Some(name.project)).or_else(|| listed(Some(None))),
            None => listed(None),
        };
        let namesakes = namesakes.filter(|all| all.len() <= MOST_NAMESAKES)?.iter();
        let fits = |own: &Name| own.location.zip(name.location).is_none_or(|(a, b)| a == b);
        let found = namesakes.filter(|(own, _)| fits(own));
        let (data, managed): (Vec<_>, Vec<_>) = found.partition(|(_, it)| it.is_data);
        let found = if managed.is_empty() { data } else { managed };
        let (first, resource) = found.first()?;
        found
            .iter()
            .all(|(own, it)| it.id == resource.id || it.is_data && own == first)
            .then_some(resource)
    }

    /// The resource that an attribute stands for: by its value, or else by its references.
    pub(super) fn follow(
        &self,
        holder: Value<'a>,
        attribute: &'a str,
        kind: &'a str,
    ) -> Option<Link> {
        let value = holder.get(attribute);
        match value.text() {
            Ok("") => None,
            Ok(text) => {
                let found = self.find(kind, self.name_in(holder, text, kind))?;
                let is_placed = self.project(self.plan.value(found)).is_some();
                Some(Link { id: found.id, guessed: text.contains("projects/") && !is_placed })
            }
            Err(_) => self.plan.source(value, kind).or_else(|| self.range_owner(holder, kind)),
        }
    }

    /// A cluster's subnet is probably the only one that has its Pod range's name.
    fn range_owner(&self, cluster: Value<'a>, kind: &str) -> Option<Link> {
        let name = known(cluster.get("ip_allocation_policy.cluster_secondary_range_name"))?;
        match self.names.range_owners.get(name)?[..] {
            [only] if kind == SUBNET && only.is_new() => Some(Link { id: only.id, guessed: true }),
            _ => None,
        }
    }
}
