use std::collections::BTreeMap;

use super::prelude::*;
use crate::preflight::cidr;

pub const RULES: &[Rule] = &[
    Rule {
        id: "pod-range-capacity",
        severity: Error,
        when: "The pools' nodes need more Pod addresses than their range has; it is a warning if \
               only the autoscaler's maximum does",
        why: Late(&late::ADDRESSES_EXHAUSTED),
        fix: "# Or enlarge the Pod range. A node takes twice this many, up to a power of two.\n\
              max_pods_per_node = 32",
        sources: &[ALIAS_IPS, POD_CIDR, TROUBLE_VPC],
        checks: &[Check::Cluster(|cluster| capacity(cluster, pod_space))],
    },
    Rule {
        id: "node-range-capacity",
        severity: Error,
        when: "The pools have more nodes than the subnet has addresses; it is a warning if only the \
               autoscaler's maximum does",
        why: Late(&late::ADDRESSES_EXHAUSTED),
        fix: "# In the subnet:\nip_cidr_range = \"10.0.0.0/20\"",
        sources: &[ALIAS_IPS, TROUBLE_VPC],
        checks: &[Check::Cluster(|cluster| capacity(cluster, node_space))],
    },
];

/// A range from which each node of a pool takes `per_node` addresses.
struct Space {
    label: String,
    addresses: u64,
    per_node: u64,
}

#[derive(Default)]
struct Demand {
    addresses: u64,
    /// Nodes and the addresses that they take, at the start and at the autoscaler's maximum.
    start: (u64, u64),
    most: (u64, u64),
    /// The size and id of the biggest pool whose size or place changes.
    culprit: Option<(u64, usize)>,
}

/// Modules pass null through expressions that the plan does not show, so an optional attribute
/// often looks unknown. Its default then stands in, which can give a warning but never a pass.
#[derive(Default)]
struct Doubt(Option<Unknown>);

impl Doubt {
    fn or<T>(&mut self, value: Known<T>, default: T) -> T {
        value.map_err(|unknown| self.0 = Some(unknown)).unwrap_or(default)
    }
}

type Measure = fn(Pool, Cluster, &mut Doubt) -> Known<Option<Space>>;

fn capacity(cluster: Cluster, measure: Measure) -> Verdict {
    let mut doubt = Doubt::default();
    let mut demands: BTreeMap<_, Demand> = BTreeMap::new();
    for pool in cluster.pools()? {
        let Some(space) = measure(pool, cluster, &mut doubt)? else { continue };
        let (start, most) = nodes(pool, &mut doubt)?;
        // The temporary pool is gone before the separate ones start.
        let demand = demands.entry((space.label, pool.is_temporary()?)).or_default();
        demand.addresses = space.addresses;
        for (sum, nodes) in [(&mut demand.start, start), (&mut demand.most, most)] {
            let taken = nodes.saturating_mul(space.per_node);
            *sum = (sum.0.saturating_add(nodes), sum.1.saturating_add(taken));
        }
        if pool.site.plan.has_read_a_change_in(pool.resource) {
            demand.culprit = demand.culprit.max(Some((most, pool.resource.id)));
        }
        // A guessed link from the pool makes the sum a guess too.
        pool.cluster()?;
    }
    let verdict = worst(demands.into_iter().map(|((label, _), demand)| {
        let Demand { addresses, start, most, culprit } = demand;
        let (severity, (nodes, needed), moment) = match () {
            () if start.1 > addresses => (Error, start, "The pools have"),
            () if most.1 > addresses => (Warning, most, "The pools can grow to"),
            () => return PASS,
        };
        let facts = format!(
            "{moment} {nodes} nodes, which take {needed} addresses, and {label} has {addresses}"
        );
        Ok(Some(Fault { severity, facts, fix: None, culprit: culprit.map(|(_, id)| id) }))
    }));
    match (verdict?, doubt.0) {
        (None, Some(unknown)) => Err(unknown),
        (Some(fault), Some(_)) => {
            cluster.site.plan.assume("the settings that are not yet known keep their defaults");
            Ok(Some(fault))
        }
        (fault, None) => Ok(fault),
    }
}

/// How many nodes a pool has in all its zones: at the start, and at most.
fn nodes(pool: Pool, doubt: &mut Doubt) -> Known<(u64, u64)> {
    let mut count = |name| doubt.or(pool.get(name).number(), None).unwrap_or(0).max(0) as u64;
    let initial = if pool.is_new() { count("initial_node_count") } else { 0 };
    let (each, each_most) = (count("node_count").max(initial), count("autoscaling.max_node_count"));
    let total_most = count("autoscaling.total_max_node_count");
    let fallback = pool.cluster()?.zones().unwrap_or(1);
    let zones = doubt.or(pool.zones(), fallback);
    Ok((each.saturating_mul(zones), each.max(each_most).saturating_mul(zones).max(total_most)))
}

fn node_space(pool: Pool, cluster: Cluster, doubt: &mut Doubt) -> Known<Option<Space>> {
    let more = cluster.get("ip_allocation_policy.additional_ip_ranges_config").is_set()?;
    let automatic =
        doubt.or(cluster.get("ip_allocation_policy.auto_ipam_config.enabled").is_on(), false);
    if more || automatic || pool.get("network_config.subnetwork").is_written() {
        return Err(Unknown("its nodes can be in several subnets".into()));
    }
    // An auto-mode subnet is a /20, which is beyond most clusters.
    if cluster.get("subnetwork").is_set() == Ok(false) {
        return Ok(None);
    }
    let range = cluster.subnet()?.get("ip_cidr_range").text()?;
    let label = format!("the subnet's range {range}");
    Ok(cidr::prefix(range).map(|it| Space {
        label,
        addresses: cidr::node_capacity(it),
        per_node: 1,
    }))
}

fn pod_space(pool: Pool, cluster: Cluster, doubt: &mut Doubt) -> Known<Option<Space>> {
    if doubt.or(cluster.is_routes_based(), false) {
        let range = cluster.get("cluster_ipv4_cidr").text()?;
        let label = format!("the Pods' share of {range}");
        let addresses = cidr::prefix(range).map(|it| cidr::size(it).saturating_sub(cidr::size(20)));
        return Ok(addresses.map(|addresses| Space { label, addresses, per_node: cidr::size(24) }));
    }
    let network = pool.get("network_config");
    let name = doubt.or(network.get("pod_range").text(), "");
    let range = match (name, doubt.or(network.get("pod_ipv4_cidr_block").text(), "")) {
        ("", "") if network.get("create_pod_range").is_on()? => "",
        ("", "") => shared_pod_range(cluster, doubt)?,
        (name, "") => cluster.secondary_range(name)?.map_or(Ok(""), Value::text)?,
        (_, block) => block,
    };
    let Some(prefix) = cidr::prefix(range) else { return Ok(None) };
    let is_tight = [network, cluster.get("ip_allocation_policy")]
        .map(|block| doubt.or(block.get("pod_cidr_overprovision_config.disabled").is_on(), false));
    let max_pods = doubt.or(pool.max_pods(), cluster.default_max_pods().unwrap_or(110));
    let per_node = cidr::node_block(max_pods.clamp(1, 512) as u32, !is_tight.contains(&true));
    // A bare size is a range of the pool's own, however many others are that size.
    let label = match (name, range.starts_with('/')) {
        ("", _) | (_, false) => format!("the Pod range {range}"),
        (name, true) => format!("the Pod range {name:?} ({range})"),
    };
    Ok(Some(Space { label, addresses: cidr::size(prefix), per_node }))
}

fn shared_pod_range<'a>(cluster: Cluster<'a>, doubt: &mut Doubt) -> Known<&'a str> {
    let policy = cluster.get("ip_allocation_policy");
    if policy.get("additional_pod_ranges_config").is_set()?
        || policy.get("additional_ip_ranges_config").is_set()?
        || doubt.or(policy.get("auto_ipam_config.enabled").is_on(), false)
    {
        return Err(Unknown("GKE picks among several Pod ranges".into()));
    }
    cluster.range(RangeUse::Pods)
}
