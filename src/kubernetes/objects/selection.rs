//! Which objects to wait for, from kubectl's spellings.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};

use crate::kubernetes::readiness::State;
use crate::kubernetes::resource::KindName;
use crate::system::problem::Problem;

/// With more names than this, one list of each collection beats a request for each name.
const MOST_SEPARATE: usize = 24;
/// What kubectl's `all` stands for.
const ALL: &str = "pods,replicationcontrollers,services,daemonsets,deployments,replicasets,\
    statefulsets,horizontalpodautoscalers,cronjobs,jobs";

/// An object, or with no name every object of a kind.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    pub kind: KindName,
    pub namespace: Option<String>,
    pub name: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Filters {
    pub all_namespaces: bool,
    pub labels: Option<String>,
    pub fields: Option<String>,
}

/// What one list and one watch cover.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Selection {
    pub kind: KindName,
    /// `None` is all of them.
    pub namespace: Option<String>,
    /// Empty for whatever matches.
    pub names: BTreeSet<String>,
    pub filters: Filters,
}

fn usage(message: impl Into<String>) -> Problem {
    Problem::usage(message)
        .hint("name objects as kubectl does: deploy/web, deploy web api, or nodes")
}

/// Reads `KIND/NAME…` or `KIND[,KIND…] [NAME…]`.
pub fn references(words: &[String]) -> Result<Vec<Reference>> {
    let words: Vec<&str> = words.iter().flat_map(|word| word.split_whitespace()).collect();
    let Some((kinds, names)) = words.split_first() else { return Ok(Vec::new()) };
    if words.iter().any(|word| word.contains('/')) {
        let pairs = words.iter().map(|word| match word.split_once('/') {
            Some((kind, name)) => reference(kind, Some(name)),
            None => bail!(usage(format!("{word:?} needs the form KIND/NAME, as the others have"))),
        });
        return pairs.collect();
    }
    let names: Vec<_> = names.iter().copied().map(Some).collect();
    let names = if names.is_empty() { vec![None] } else { names };
    let kinds = kinds.split(',').flat_map(|kind| if kind == "all" { ALL } else { kind }.split(','));
    kinds.flat_map(|kind| names.iter().map(move |&name| reference(kind, name))).collect()
}

fn reference(kind: &str, name: Option<&str>) -> Result<Reference> {
    let is_kind = is_dotted_name(kind.strip_suffix('.').unwrap_or(kind));
    ensure!(is_kind, usage(format!("{kind:?} is not a kind of object")));
    name.map(check_name).transpose()?;
    Ok(Reference { kind: KindName::typed(kind), namespace: None, name: name.map(str::to_owned) })
}

/// The form of every kind, group and version.
pub fn is_dotted_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-';
    text.split('.').all(|part| !part.is_empty() && part.chars().all(is_allowed))
}

/// The API's loosest rule, which RBAC's names follow. Nothing can be called anything else.
pub fn check_name(name: &str) -> Result<()> {
    let is_banned = |c: char| c == '/' || c == '%' || c.is_control();
    let is_name = !matches!(name, "" | "." | "..") && !name.contains(is_banned);
    ensure!(is_name, usage(format!("{name:?} cannot be the name of an object")));
    Ok(())
}

/// A namespace that cannot exist would pass for an empty one, which proves any deletion.
pub fn check_namespace(name: &str) -> Result<()> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    ensure!(
        (1..=63).contains(&name.len()) && name.chars().all(is_allowed),
        Problem::usage(format!("{name:?} cannot be the name of a namespace"))
            .hint("a namespace has up to 63 lower-case letters, digits and hyphens")
    );
    Ok(())
}

/// `namespace` serves the references that have none of their own.
pub fn group(references: Vec<Reference>, namespace: &str, filters: &Filters) -> Vec<Selection> {
    let are_few = references.len() <= MOST_SEPARATE;
    let mut collections: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
    for Reference { kind, namespace: own, name } in references {
        let namespace = own.or_else(|| (!filters.all_namespaces).then(|| namespace.to_owned()));
        collections.entry((kind, namespace)).or_default().extend(name);
    }
    let mut selections = Vec::new();
    for ((kind, namespace), names) in collections {
        let groups = match names.len() {
            2.. if are_few => names.into_iter().map(|name| BTreeSet::from([name])).collect(),
            _ => vec![names],
        };
        selections.extend(groups.into_iter().map(|names| Selection {
            kind: kind.clone(),
            namespace: namespace.clone(),
            names,
            filters: filters.clone(),
        }));
    }
    selections
}

impl Selection {
    /// The selectors of its list and its watch. A Role that names the object allows them too.
    pub fn query(&self) -> Vec<(&'static str, String)> {
        let only_name = self.names.first().filter(|_| self.names.len() == 1).map(|name| {
            let escaped = name.replace('\\', "\\\\").replace(',', "\\,").replace('=', "\\=");
            format!("metadata.name={escaped}")
        });
        let labels = self.filters.labels.clone().map(|labels| ("labelSelector", labels));
        let fields = only_name.or_else(|| self.filters.fields.clone());
        labels.into_iter().chain(fields.map(|fields| ("fieldSelector", fields))).collect()
    }

    /// A failed Pod that is being replaced is left out of a set, since it may stay for days beside
    /// its healthy successor.
    pub fn counts(&self, state: &State) -> bool {
        !self.names.is_empty() || !matches!(state, State::Replaced(_))
    }

    pub fn includes(&self, name: &str) -> bool {
        self.names.is_empty() || self.names.contains(name)
    }
}
