//! Arithmetic on IPv4 ranges.

use ipnet::Ipv4Net;

const PRIVATE: &[&str] = &["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"];
/// Not in RFC 1918, and not public either.
const SET_ASIDE: &[&str] = &[
    "100.64.0.0/10",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.88.99.0/24",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    CLASS_E,
];
pub const CLASS_E: &str = "240.0.0.0/4";

pub fn parse(text: &str) -> Option<Ipv4Net> {
    text.parse::<Ipv4Net>().ok().map(|range| range.trunc())
}

/// The prefix length of a range, or of a bare size such as `/14`.
pub fn prefix(text: &str) -> Option<u8> {
    match text.strip_prefix('/') {
        Some(length) => length.parse().ok().filter(|&length| length <= 32),
        None => parse(text).map(|range| range.prefix_len()),
    }
}

pub fn size(prefix: u8) -> u64 {
    1 << (32 - prefix)
}

/// The block that a node takes from the Pod range: twice its Pods, up to a power of two.
pub fn node_block(max_pods: u32, is_overprovisioned: bool) -> u64 {
    u64::from(max_pods).next_power_of_two() << u8::from(is_overprovisioned)
}

/// Google keeps four addresses of a primary range.
pub fn node_capacity(prefix: u8) -> u64 {
    size(prefix).saturating_sub(4)
}

pub fn overlap(a: Ipv4Net, b: Ipv4Net) -> bool {
    a.contains(&b) || b.contains(&a)
}

/// The first of `others` that `range` overlaps.
pub fn first_overlap(range: Ipv4Net, others: &[&'static str]) -> Option<&'static str> {
    others.iter().copied().find(|other| parse(other).is_some_and(|other| overlap(range, other)))
}

pub fn is_rfc_1918(range: Ipv4Net) -> bool {
    is_within(range, PRIVATE)
}

pub fn is_public(range: Ipv4Net) -> bool {
    !is_rfc_1918(range) && !is_within(range, SET_ASIDE)
}

fn is_within(range: Ipv4Net, others: &[&str]) -> bool {
    others.iter().filter_map(|other| parse(other)).any(|other| other.contains(&range))
}

/// Ranges in order, so that finding an overlap does not mean trying every pair.
pub struct Sorted<T> {
    entries: Vec<(Ipv4Net, T)>,
    /// For each entry, the one that reaches furthest among it and those before it.
    furthest: Vec<usize>,
}

impl<T> Sorted<T> {
    pub fn new(mut entries: Vec<(Ipv4Net, T)>) -> Self {
        entries.sort_by_key(|(range, _)| (range.network(), range.prefix_len()));
        let mut best = 0;
        let furthest = (0..entries.len()).map(|index| {
            if entries[index].0.broadcast() > entries[best].0.broadcast() {
                best = index;
            }
            best
        });
        Self { furthest: furthest.collect(), entries }
    }

    /// Entries that overlap `range`: one that encloses it, if any does, then all that lie in it.
    pub fn overlapping(&self, range: Ipv4Net) -> impl Iterator<Item = &T> {
        let start = self.entries.partition_point(|(other, _)| other.network() < range.network());
        let enclosing = start.checked_sub(1).map(|index| &self.entries[self.furthest[index]]);
        let overlaps = move |(other, _): &&(Ipv4Net, T)| overlap(range, *other);
        let inside = self.entries[start..].iter().take_while(overlaps);
        enclosing.filter(overlaps).into_iter().chain(inside).map(|(_, entry)| entry)
    }
}
