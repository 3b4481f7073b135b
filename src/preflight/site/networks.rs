//! The ranges that each network holds, and the networks that it is peered with.

use foldhash::HashMap;
use ipnet::Ipv4Net;

use super::{CLUSTER, NETWORK, Name, PEERING, RangeUse, SUBNET, Site};
use crate::preflight::cidr::{self, Sorted};
use crate::terraform::plan::{Known, Link, Unknown, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Network<'a> {
    Planned(usize),
    /// Outside the plan. With no project, only those of one provider are surely the same.
    Named(Name<'a>, &'a str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Claimant {
    Subnet,
    /// A range that GKE makes for a new cluster.
    Cluster,
    ControlPlane,
}

/// A range that a resource takes from its network.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub by: Claimant,
    /// Its place among the resource's claims.
    pub index: usize,
    pub label: &'static str,
    pub cidr: Value<'a>,
}

#[derive(Default)]
pub struct Networks<'a> {
    homes: HashMap<usize, (Network<'a>, bool)>,
    claims: HashMap<Network<'a>, Sorted<Claim<'a>>>,
    peers: HashMap<Network<'a>, Vec<Network<'a>>>,
    /// The clusters that use each named Services range of each subnet.
    services_users: HashMap<(usize, &'a str), Vec<Value<'a>>>,
}

/// The ranges of a subnet or a cluster.
pub fn ranges_of(owner: Value) -> Vec<Claim> {
    let mut claims = Vec::new();
    let mut add = |by, label, cidr| claims.push(Claim { by, index: claims.len(), label, cidr });
    if owner.resource.kind == SUBNET {
        add(Claimant::Subnet, "primary range", owner.get("ip_cidr_range"));
        let secondary = owner.get("secondary_ip_range");
        match secondary.items() {
            Err(_) => add(Claimant::Subnet, "secondary range", secondary),
            // GKE's own ranges go when their cluster does, which may be in this very apply.
            Ok(ranges) => (ranges.into_iter())
                .filter(|range| owner.resource.is_new() || !is_made_by_gke(*range))
                .for_each(|it| add(Claimant::Subnet, "secondary range", it.get("ip_cidr_range"))),
        }
        return claims;
    }
    let control_plane = owner.get("private_cluster_config.master_ipv4_cidr_block");
    add(Claimant::ControlPlane, "control plane range", control_plane);
    // An existing cluster's blocks repeat ranges of its subnet.
    if owner.resource.is_new() {
        for usage in [RangeUse::Pods, RangeUse::Services] {
            if owner.get(usage.name_attribute()).is_set() == Ok(false) {
                add(Claimant::Cluster, usage.label(), owner.get(usage.block_attribute()));
            }
        }
        add(Claimant::Cluster, "Pod range", owner.get("cluster_ipv4_cidr"));
    }
    claims
}

fn is_made_by_gke(range: Value) -> bool {
    range.get("range_name").text().is_ok_and(|name| name.starts_with("gke-"))
}

impl Claim<'_> {
    pub fn range(&self) -> Known<Option<Ipv4Net>> {
        Ok(cidr::parse(self.cidr.text()?))
    }

    pub fn is(&self, other: &Claim) -> bool {
        (self.cidr.resource.id, self.index) == (other.cidr.resource.id, other.index)
    }
}

impl<'a> Networks<'a> {
    pub fn new(site: &Site<'a>) -> Self {
        let mut networks = Self::default();
        let mut claims: HashMap<_, Vec<_>> = HashMap::default();
        for owner in site.remaining(SUBNET).chain(site.remaining(CLUSTER)) {
            let resource = owner.resource;
            let link = site.link(resource, NETWORK);
            let subnet = site.link(resource, SUBNET);
            let own = site.network(owner, "network", link);
            let home = own.or_else(|| Some((networks.homes.get(&subnet?.id)?.0, subnet?.guessed)));
            let services = owner.get(RangeUse::Services.name_attribute()).text().unwrap_or("");
            if let Some(subnet) = subnet.filter(|it| !it.guessed && !resource.is_data) {
                networks.services_users.entry((subnet.id, services)).or_default().push(owner);
            }
            let Some(home) = home else { continue };
            networks.homes.insert(resource.id, home);
            // A data source may read what is also managed here, and would overlap itself.
            let original = site.own_name(owner).and_then(|name| site.find(&resource.kind, name));
            if resource.is_data && original.is_none_or(|it| it.id != resource.id) {
                continue;
            }
            let known = ranges_of(owner).into_iter().filter_map(|it| Some((it.range().ok()??, it)));
            claims.entry(home.0).or_default().extend(known);
        }
        networks.claims = claims.into_iter().map(|(key, all)| (key, Sorted::new(all))).collect();
        for peering in site.remaining(PEERING) {
            let end = |name| site.network(peering, name, site.follow(peering, name, NETWORK));
            if let (Some((a, false)), Some((b, false))) = (end("network"), end("peer_network")) {
                networks.peers.entry(a).or_default().push(b);
                networks.peers.entry(b).or_default().push(a);
            }
        }
        networks
    }
}

impl<'a> Site<'a> {
    /// The network that an attribute stands for, and whether that is a guess.
    fn network(
        &self,
        holder: Value<'a>,
        attribute: &'a str,
        link: Option<Link>,
    ) -> Option<(Network<'a>, bool)> {
        if let Some(link) = link {
            return Some((Network::Planned(link.id), link.guessed));
        }
        let text = holder.get(attribute).text().ok().filter(|text| !text.is_empty())?;
        let name = self.name_in(holder, text, NETWORK);
        // A project that is not known until apply could be any.
        if name.project.is_none() && holder.get("project").text().is_err() {
            return None;
        }
        let provider = if name.project.is_some() { "" } else { holder.resource.provider_key() };
        Some((Network::Named(name, provider), false))
    }

    /// A range that overlaps `claim` and is `relevant`, in its network or, for a control plane, in
    /// a peered one.
    pub fn overlapping(
        &self,
        claim: &Claim,
        relevant: impl Fn(&Claim) -> bool,
    ) -> Known<Option<Claim<'a>>> {
        let Some(range) = claim.range()? else { return Ok(None) };
        let Networks { homes, claims, peers, .. } = &self.networks;
        let unknown = || Unknown("its network is not known until apply".into());
        let (home, guessed) = homes.get(&claim.cidr.resource.id).ok_or_else(unknown)?;
        let peers = peers.get(home).filter(|_| claim.by == Claimant::ControlPlane);
        let networks = [home].into_iter().chain(peers.into_iter().flatten());
        let mut others =
            networks.filter_map(|it| claims.get(it)).flat_map(|it| it.overlapping(range));
        let other = others.find(|other| !other.is(claim) && relevant(other));
        if other.is_some_and(|other| *guessed || homes[&other.cidr.resource.id].1) {
            self.plan.assume("both are in the network that their references suggest");
        }
        Ok(other.copied())
    }

    pub fn users_of_services_range(&self, subnet: Value, name: &'a str) -> &[Value<'a>] {
        self.networks.services_users.get(&(subnet.resource.id, name)).map_or(&[], Vec::as_slice)
    }
}
