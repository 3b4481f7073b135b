use super::prelude::*;
use crate::preflight::cidr;

pub const RULES: &[Rule] = &[
    Rule {
        id: "services-range-too-big",
        severity: Error,
        when: "The Services range is bigger than /16; a named one up to /12 is a warning, as such \
               clusters have come up",
        why: Late(&late::SERVICES_RANGE_TOO_BIG),
        fix: "# Or remove it: from 1.29 GKE needs no Services range.\n\
              ip_allocation_policy.services_ipv4_cidr_block = \"/20\"",
        sources: &[
            ALIAS_IPS,
            "https://github.com/rancher/rancher/issues/32207",
            "https://github.com/kubernetes/kubernetes/issues/90391",
        ],
        checks: &[Check::Cluster(services_too_big)],
    },
    Rule {
        id: "services-range-too-small",
        severity: Error,
        when: "The Services range is smaller than /28, or /27 if GKE is to make it",
        why: Own("GKE refuses a Services range that small"),
        fix: "# Or make the subnet's secondary range that big.\n\
              ip_allocation_policy.services_ipv4_cidr_block = \"/20\"",
        sources: &[ALIAS_IPS],
        checks: &[Check::Cluster(|cluster| {
            let Some((range, prefix)) = new_range(cluster, RangeUse::Services)? else {
                return PASS;
            };
            let most = if is_named(cluster, RangeUse::Services) { 28 } else { 27 };
            fault_if(
                prefix > most,
                format!("The Services range is {range}, and the least is /{most}"),
            )
        })],
    },
    Rule {
        id: "pod-range-too-small",
        severity: Error,
        when: "A Pod range that GKE is to make is smaller than /21",
        why: Late(&late::POD_RANGE_TOO_SMALL),
        fix: r#"ip_allocation_policy.cluster_ipv4_cidr_block = "/16""#,
        sources: &["https://github.com/rancher/rancher/issues/36254"],
        checks: &[Check::Cluster(|cluster| {
            if is_named(cluster, RangeUse::Pods) {
                return PASS;
            }
            let Some((range, 22..)) = new_range(cluster, RangeUse::Pods)? else { return PASS };
            fault(format!("cluster_ipv4_cidr_block is {range}"))
        })],
    },
    Rule {
        id: "node-range-too-small",
        severity: Error,
        when: "A subnet's primary range is smaller than /29",
        why: Own("Compute Engine makes no subnet smaller than /29"),
        fix: r#"ip_cidr_range = "10.0.0.0/24""#,
        sources: &[ALIAS_IPS, SUBNETS],
        checks: &[Check::Resource(&[SUBNET], |_, subnet| {
            let range = subnet.get("ip_cidr_range").text()?;
            fault_if(cidr::prefix(range) > Some(29), format!("ip_cidr_range is {range}"))
        })],
    },
    Rule {
        id: "routes-range",
        severity: Error,
        when: "A routes-based cluster's range is outside /9 to /19, or outside RFC 1918",
        why: Own("GKE needs a private range from /9 to /19 there, whose last /20 goes to Services"),
        fix: r#"cluster_ipv4_cidr = "10.96.0.0/14""#,
        sources: &[ROUTES_BASED],
        checks: &[Check::Cluster(|cluster| {
            let range = cluster.get("cluster_ipv4_cidr").text()?;
            let is_misfit = cidr::prefix(range).is_some_and(|prefix| !(9..=19).contains(&prefix))
                || cidr::parse(range).is_some_and(|range| !cidr::is_rfc_1918(range));
            let is_faulty = is_misfit && cluster.is_new() && cluster.is_routes_based()?;
            fault_if(is_faulty, format!("cluster_ipv4_cidr is {range}"))
        })],
    },
];

fn is_named(cluster: Cluster, usage: RangeUse) -> bool {
    cluster.get(usage.name_attribute()).is_set() == Ok(true)
}

/// A new cluster's range and its prefix length. An existing cluster's cannot change.
fn new_range(cluster: Cluster<'_>, usage: RangeUse) -> Known<Option<(&str, u8)>> {
    let range = if cluster.is_new() { cluster.range(usage)? } else { "" };
    Ok(cidr::prefix(range).map(|prefix| (range, prefix)))
}

fn services_too_big(cluster: Cluster) -> Verdict {
    let Some((range, prefix @ ..16)) = new_range(cluster, RangeUse::Services)? else { return PASS };
    if !is_named(cluster, RangeUse::Services) {
        return fault(format!("services_ipv4_cidr_block is {range}"));
    }
    let name = cluster.get(RangeUse::Services.name_attribute()).text()?;
    let verdict = match prefix {
        ..12 => fault(format!(
            "The Services range {name:?} is {range}, so the API server would never start, and the \
             creation would fail when it times out"
        )),
        _ => warning(format!("The Services range {name:?} is {range}, over Google's stated limit")),
    };
    let start = range.split('/').next().unwrap_or_default();
    let fix = format!(
        "# In the subnet:\nsecondary_ip_range.range_name = {}\n\
         secondary_ip_range.ip_cidr_range = \"{start}/20\"",
        quoted(name)
    );
    with_fix(verdict, fix)
}
