//! The rules, each a pure function from a part of the plan to a verdict.

mod accounts;
mod capacity;
mod channels;
mod clusters;
mod hooks;
mod live;
mod manifests;
mod networking;
mod nodes;
mod overlaps;
mod pools;
mod private;
mod sizes;
mod sources;
mod versions;
mod windows;

use super::rule::Rule;
use super::site::{ACCOUNT, CLUSTER, DEFAULT_ACCOUNTS, NETWORK, PEERING, POOL, PROJECT, SUBNET};

pub static GROUPS: &[(&str, &[Rule])] = &[
    ("Windows pools", windows::RULES),
    ("Nodes", nodes::RULES),
    ("Pools", pools::RULES),
    ("Identities", accounts::RULES),
    ("Range sizes", sizes::RULES),
    ("Range capacity", capacity::RULES),
    ("Overlaps", overlaps::RULES),
    ("Networking", networking::RULES),
    ("Private clusters", private::RULES),
    ("Versions", versions::RULES),
    ("Channels", channels::RULES),
    ("Clusters", clusters::RULES),
    ("Kubernetes manifests", manifests::RULES),
    ("Hooks and Rancher", hooks::RULES),
];

pub static LIVE: &[Rule] = live::RULES;

pub fn offline() -> impl Iterator<Item = &'static Rule> {
    GROUPS.iter().flat_map(|(_, rules)| *rules)
}

/// Whether any rule looks into resources of this type.
pub fn reads_values_of(kind: &str) -> bool {
    let linked = &[CLUSTER, POOL, NETWORK, SUBNET, PEERING, ACCOUNT];
    let others = &[DEFAULT_ACCOUNTS, channels::LOOKUP, manifests::MANIFEST, PROJECT];
    [&linked[..], others, accounts::BINDINGS, hooks::KINDS]
        .iter()
        .any(|kinds| kinds.contains(&kind))
}

/// What every file of rules uses.
mod prelude {
    pub use super::sources::*;
    pub use crate::google::late_errors as late;
    pub use crate::preflight::rule::Severity::{Error, Note, Warning};
    pub use crate::preflight::rule::Why::{Late, Own};
    pub use crate::preflight::rule::*;
    pub use crate::preflight::site::*;
    pub use crate::terraform::plan::{Action, Known, Unknown, Value};
    pub use crate::terraform::syntax::quoted;
}
