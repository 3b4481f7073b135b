use super::prelude::*;
use crate::preflight::cidr;

pub const RULES: &[Rule] = &[
    Rule {
        id: "allow-list-required",
        severity: Error,
        when: "A private endpoint has no `master_authorized_networks_config`",
        why: Late(&late::ALLOW_LIST_REQUIRED),
        fix: "master_authorized_networks_config.",
        sources: &[
            "https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/1012",
        ],
        checks: &[Check::Cluster(|cluster| {
            let list = cluster.get("master_authorized_networks_config");
            if !has_private_endpoint(cluster)? || list.is_set()? {
                return PASS;
            }
            cluster.site.rely_on_absence(list);
            fault(
                "enable_private_endpoint is on, and there is no master_authorized_networks_config",
            )
        })],
    },
    Rule {
        id: "allow-list-public",
        severity: Error,
        when: "A private endpoint authorizes a public range",
        why: Late(&late::PUBLIC_ALLOW_LIST),
        fix: r#"master_authorized_networks_config.cidr_blocks.cidr_block = "10.0.0.0/8""#,
        sources: &[
            "https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/153",
        ],
        checks: &[Check::Cluster(public_allow_list)],
    },
    Rule {
        id: "allow-list-size",
        severity: Error,
        when: "A cluster authorizes over 100 ranges; over 50 on a public cluster is a warning",
        why: Own("GKE takes 50 authorized ranges, or 100 for a private cluster"),
        fix: "# Merge neighbouring ranges into wider ones.\n\
              master_authorized_networks_config.cidr_blocks.cidr_block = \"10.0.0.0/8\"",
        sources: &["https://docs.cloud.google.com/sdk/gcloud/reference/container/clusters/create"],
        checks: &[Check::Cluster(|cluster| {
            let list = cluster.get(ALLOW_LIST);
            let count = if list.is_set()? { list.items()?.len() } else { 0 };
            let facts = format!("It authorizes {count} ranges");
            match count {
                101.. => fault(facts),
                // There is more than one way to be private, so the lower limit is less sure.
                51.. if !cluster.has_private_nodes()? => warning(facts),
                _ => PASS,
            }
        })],
    },
    Rule {
        id: "default-snat",
        severity: Error,
        when: "A private cluster uses public addresses for Pods with default SNAT on; for Services or \
               nodes it is a warning",
        why: Late(&late::DEFAULT_SNAT),
        fix: "default_snat_status.disabled = true",
        sources: &[TROUBLE_VPC],
        checks: &[Check::Cluster(default_snat)],
    },
    Rule {
        id: "private-google-access",
        severity: Warning,
        when: "Private nodes are in a subnet with Private Google Access off, and the plan has no NAT",
        why: Late(&late::NODES_NOT_REGISTERED),
        fix: "# In the subnet:\nprivate_ip_google_access = true",
        sources: &[TROUBLE_ISOLATION],
        checks: &[Check::Cluster(|cluster| {
            let has_nat = cluster.site.remaining("google_compute_router_nat").next().is_some();
            if has_nat || !cluster.has_private_nodes()? {
                return PASS;
            }
            let subnet = cluster.subnet()?;
            let is_off = subnet.get("private_ip_google_access").flag()? == Some(false);
            fault_if(
                is_off,
                format!("private_ip_google_access is off in {}", subnet.resource.address),
            )
        })],
    },
    Rule {
        id: "control-plane-range-required",
        severity: Warning,
        when: "A new private cluster before 1.29 has no `master_ipv4_cidr_block`",
        why: Own("GKE needs that range for private nodes before 1.29"),
        fix: r#"private_cluster_config.master_ipv4_cidr_block = "172.16.0.32/28""#,
        sources: &[
            "https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/2181",
        ],
        checks: &[Check::Cluster(|cluster| {
            let lacks =
                |name| cluster.get("private_cluster_config").get(name).is_set().map(|is| !is);
            let is_faulty = all([
                Ok(cluster.is_new()),
                cluster.has_private_nodes(),
                cluster.version().map(|it| it.is_some_and(|it| it.minor() < Some(29))),
                cluster.is_autopilot().map(|is| !is),
                lacks("master_ipv4_cidr_block"),
                lacks("private_endpoint_subnetwork"),
            ])?;
            fault_if(is_faulty, "It has private nodes, and master_ipv4_cidr_block is not set")
        })],
    },
];

const ALLOW_LIST: &str = "master_authorized_networks_config.cidr_blocks";
/// What GKE gives to Services when a cluster names no range.
const GKE_SERVICES: &str = "34.118.224.0/20";

fn has_private_endpoint(cluster: Cluster) -> Known<bool> {
    let by_address = cluster.get("control_plane_endpoints_config.ip_endpoints_config.enabled");
    Ok(cluster.get("private_cluster_config.enable_private_endpoint").is_on()?
        && by_address.flag()? != Some(false))
}

fn public_allow_list(cluster: Cluster) -> Verdict {
    if !has_private_endpoint(cluster)? {
        return PASS;
    }
    worst(cluster.get(ALLOW_LIST).items()?.into_iter().map(|entry| {
        let Some(range) = cidr::parse(entry.get("cidr_block").text()?) else { return PASS };
        // Public addresses that the subnet itself uses are private in effect.
        let is_own = || {
            let own = cluster.subnet().map(ranges_of).unwrap_or_default();
            own.iter().any(|it| it.range().is_ok_and(|it| it.is_some_and(|it| it.contains(&range))))
        };
        let is_faulty = cidr::is_public(range) && !is_own();
        fault_if(is_faulty, format!("enable_private_endpoint is on, and {range} is authorized"))
    }))
}

fn default_snat(cluster: Cluster) -> Verdict {
    let is_snat_on = cluster.get("default_snat_status.disabled").is_on().map(|is_off| !is_off);
    if !all([Ok(cluster.is_new()), cluster.has_private_nodes(), is_snat_on])? {
        return PASS;
    }
    let nodes = cluster.subnet().and_then(|subnet| subnet.get("ip_cidr_range").text());
    let ranges = [
        (Error, "Pod range", cluster.range(RangeUse::Pods)),
        (Warning, "Services range", cluster.range(RangeUse::Services)),
        (Warning, "node range", nodes),
    ];
    worst(ranges.map(|(severity, label, range)| {
        let range = range?;
        if range == GKE_SERVICES || !cidr::parse(range).is_some_and(cidr::is_public) {
            return PASS;
        }
        cluster.site.rely_on_absence(cluster.get("default_snat_status"));
        capped(severity, format!("It has private nodes, and its {label} {range} is public"))
    }))
}
