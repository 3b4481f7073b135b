use super::prelude::*;

pub const RULES: &[Rule] = &[
    Rule {
        id: "range-not-found",
        severity: Error,
        when: "A cluster or pool names a secondary range that its subnet lacks",
        why: Late(&late::RANGE_NOT_FOUND),
        fix: ADD_RANGE,
        sources: &[ALIAS_IPS],
        checks: &[
            Check::Cluster(|cluster| {
                worst(wanted_by_cluster(cluster).map(|it| found(cluster, it)))
            }),
            Check::Pool(|pool| wanted_by_pool(pool)?.map_or(PASS, |it| found(pool.cluster()?, it))),
        ],
    },
    Rule {
        id: "subnet-required",
        severity: Error,
        when: "A cluster in a custom-mode network names no subnet",
        why: Late(&late::SUBNET_REQUIRED),
        fix: "subnetwork = google_compute_subnetwork.nodes.id",
        sources: &["https://github.com/cilium/cilium.io/issues/764"],
        checks: &[Check::Cluster(|cluster| {
            if !cluster.is_new()
                || cluster.subnet().is_ok()
                || cluster.get("subnetwork").is_set()?
            {
                return PASS;
            }
            let network = match cluster.site.linked(cluster.resource, NETWORK) {
                Err(_) if cluster.get("network").text() == Ok("default") => return PASS,
                network => network?,
            };
            let is_custom = network.get("auto_create_subnetworks").flag()? == Some(false);
            let facts = format!(
                "subnetwork is not set, and {} is in custom mode",
                network.resource.address
            );
            fault_if(is_custom, facts)
        })],
    },
    Rule {
        id: "vpc-native-required",
        severity: Error,
        when: "A routes-based cluster is private, is in a Shared VPC or has a Windows pool",
        why: Own("GKE offers that only in VPC-native clusters"),
        fix: "# In the cluster, without cluster_ipv4_cidr:\nnetworking_mode = \"VPC_NATIVE\"\n\
              ip_allocation_policy.",
        sources: &[WINDOWS_CREATION, GCPDIAG],
        checks: &[
            Check::Cluster(|cluster| {
                if !cluster.is_routes_based()? {
                    return PASS;
                }
                let kinds = [
                    ("private", cluster.has_private_nodes()),
                    ("in a Shared VPC", is_shared(cluster)),
                ];
                worst(
                    kinds.map(|(kind, is)| fault_if(is?, format!("It is routes-based and {kind}"))),
                )
            }),
            Check::Pool(|pool| {
                let is_faulty = pool.is_windows()? && pool.cluster()?.is_routes_based()?;
                fault_if(is_faulty, "This Windows pool's cluster is routes-based")
            }),
        ],
    },
    Rule {
        id: "shared-vpc-ranges",
        severity: Error,
        when: "A cluster in a Shared VPC names no secondary range for its Pods",
        why: Own("GKE cannot make ranges in a host project's subnet"),
        fix: r#"ip_allocation_policy.cluster_secondary_range_name = "pods""#,
        sources: &[ALIAS_IPS],
        checks: &[Check::Cluster(|cluster| {
            let is_unnamed = cluster.get(RangeUse::Pods.name_attribute()).is_set().map(|is| !is);
            if !cluster.is_new() || !all([is_unnamed, is_shared(cluster)])? {
                return PASS;
            }
            cluster.site.rely_on_absence(cluster.get("ip_allocation_policy"));
            fault("Its subnet is in another project, and cluster_secondary_range_name is not set")
        })],
    },
    Rule {
        id: "dual-stack",
        severity: Error,
        when: "A new dual-stack cluster lacks Dataplane V2, or is in an auto-mode network",
        why: Own("GKE needs Dataplane V2 and a custom-mode network for IPv6"),
        fix: r#"datapath_provider = "ADVANCED_DATAPATH""#,
        sources: &[ALIAS_IPS],
        checks: &[Check::Cluster(|cluster| {
            if cluster.get("ip_allocation_policy.stack_type").text()? != "IPV4_IPV6" {
                return PASS;
            }
            if !cluster.has_dataplane_v2()? {
                return fault("stack_type is IPV4_IPV6, and Dataplane V2 is off");
            }
            let network = cluster.site.linked(cluster.resource, NETWORK)?;
            let is_auto = network.get("auto_create_subnetworks").is_on()?;
            let verdict =
                fault_if(is_auto, "stack_type is IPV4_IPV6, and the network is in auto mode");
            with_fix(verdict, "# In the network:\nauto_create_subnetworks = false")
        })],
    },
    Rule {
        id: "dataplane-network-policy",
        severity: Error,
        when: "A cluster has both Dataplane V2 and `network_policy`",
        why: Late(&late::DATAPLANE_NETWORK_POLICY),
        fix: "network_policy.enabled = false",
        sources: &["https://github.com/hashicorp/terraform-provider-google/issues/11334"],
        checks: &[Check::Cluster(|cluster| {
            let both =
                all([cluster.get("network_policy.enabled").is_on(), cluster.has_dataplane_v2()])?;
            fault_if(both, "datapath_provider is ADVANCED_DATAPATH, and network_policy is enabled")
        })],
    },
    Rule {
        id: "network-policy-addon",
        severity: Error,
        when: "An update turns network policy on while its add-on stays off",
        why: Late(&late::NETWORK_POLICY_ADDON),
        fix: "addons_config.network_policy_config.disabled = false",
        sources: &["https://github.com/hashicorp/terraform-provider-google/issues/860"],
        checks: &[Check::Cluster(|cluster| {
            let policy = cluster.get("network_policy.enabled");
            let is_faulty = cluster.resource.action == Action::Update
                && policy.is_changing()
                && policy.is_on()?
                && cluster.get("addons_config.network_policy_config.disabled").is_on()?;
            fault_if(is_faulty, "network_policy is being enabled, and its add-on is disabled")
        })],
    },
];

pub const ADD_RANGE: &str = "# In the subnet:\nsecondary_ip_range.range_name = \"pods\"\n\
                             secondary_ip_range.ip_cidr_range = \"10.4.0.0/14\"";

/// The attributes in which this apply names ranges that must exist.
pub fn wanted_by_cluster(cluster: Cluster<'_>) -> impl Iterator<Item = Value<'_>> {
    let more = cluster.get("ip_allocation_policy.additional_pod_ranges_config.pod_range_names");
    let own = [RangeUse::Pods, RangeUse::Services].map(|it| cluster.get(it.name_attribute()));
    own.into_iter().chain(more.items().unwrap_or(vec![more])).filter(|name| name.is_changing())
}

pub fn wanted_by_pool(pool: Pool<'_>) -> Known<Option<Value<'_>>> {
    let name = pool.get("network_config.pod_range");
    if !name.is_changing()
        || !name.is_set()?
        || pool.get("network_config.create_pod_range").is_on()?
    {
        return Ok(None);
    }
    if pool.cluster()?.get("ip_allocation_policy.additional_ip_ranges_config").is_set()? {
        return Err(Unknown("its nodes can be in several subnets".into()));
    }
    // GKE names the ranges that it makes itself.
    Ok(Some(name).filter(|name| !name.text().is_ok_and(|name| name.starts_with("gke-"))))
}

pub fn missing_range(subnet: &str, name: &str, present: &[&str]) -> Verdict {
    let present = if present.is_empty() { "none".into() } else { present.join(", ") };
    let verdict = fault(format!("{subnet} has no secondary range {name:?} (it has: {present})"));
    with_fix(verdict, ADD_RANGE.replace("\"pods\"", &quoted(name)))
}

fn found(cluster: Cluster, name: Value) -> Verdict {
    let name = name.text()?;
    if name.is_empty() || cluster.secondary_range(name)?.is_some() {
        return PASS;
    }
    let subnet = cluster.subnet()?;
    let ranges = subnet.get("secondary_ip_range");
    cluster.site.rely_on_absence(ranges);
    let present = ranges.items()?.into_iter().filter_map(|it| it.get("range_name").text().ok());
    missing_range(&subnet.resource.address, name, &present.collect::<Vec<_>>())
}

/// Whether its subnet belongs to another project.
fn is_shared(cluster: Cluster) -> Known<bool> {
    let (site, link) = (cluster.site, cluster.get("subnetwork").text());
    let host = match link {
        Ok(link) if !link.contains('/') => return Ok(false),
        Ok(link) => site.name_in(*cluster, link, SUBNET).project,
        Err(_) => site.project(cluster.subnet()?),
    };
    // A project's number and its id cannot be compared.
    let id = |project: Option<_>| project.filter(|id: &&str| id.parse::<u64>().is_err());
    let both = id(host).zip(id(site.project(*cluster)));
    both.map(|(host, own)| host != own).ok_or_else(|| Unknown("its project is not known".into()))
}
