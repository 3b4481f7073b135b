use super::prelude::*;
use crate::preflight::cidr;

pub const RULES: &[Rule] = &[
    Rule {
        id: "windows-image",
        severity: Error,
        when: "A pool with a Semi-Annual Channel image is created or upgraded",
        why: Own("GKE has refused to create or upgrade such pools since August 2022"),
        fix: r#"node_config.image_type = "WINDOWS_LTSC_CONTAINERD""#,
        sources: &[WINDOWS_SAC],
        checks: &[Check::Pool(image)],
    },
    Rule {
        id: "windows-workload-identity",
        severity: Error,
        when: "A Windows pool uses Workload Identity before 1.18; up to 1.20 it is a warning",
        why: Late(&late::WINDOWS_WORKLOAD_IDENTITY),
        fix: "# In provider 3.x: node_metadata = \"EXPOSE\"\n\
              node_config.workload_metadata_config.mode = \"GCE_METADATA\"",
        sources: &[],
        checks: &[Check::Pool(workload_identity)],
    },
    Rule {
        id: "windows-concealment",
        severity: Error,
        when: "A Windows pool asks for metadata concealment",
        why: Late(&late::WINDOWS_CONCEALMENT),
        fix: r#"node_config.workload_metadata_config.node_metadata = "EXPOSE""#,
        sources: &["https://github.com/hashicorp/terraform-provider-google/issues/6678"],
        checks: &[Check::Pool(|pool| {
            let is_secure = pool.metadata_mode().map(|mode| mode == "SECURE");
            fault_if(all([pool.is_windows(), is_secure])?, "node_metadata is SECURE")
        })],
    },
    Rule {
        id: "windows-linux-pool",
        severity: Error,
        when: "A new cluster has a Windows pool and no lasting Linux pool; it is a warning if \
               both are created and nothing orders them",
        why: Late(&late::NO_LINUX_POOL),
        fix: "depends_on = [google_container_node_pool.linux]",
        sources: &[
            WINDOWS,
            "https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/858",
        ],
        checks: &[Check::Pool(linux_first)],
    },
    Rule {
        id: "windows-ltsc2019",
        severity: Error,
        when: "A pool on 1.37 or later asks for Windows Server 2019; it is a note if it names none",
        why: Own("GKE runs Windows Server 2019 only up to 1.36, where it is the default"),
        fix: r#"node_config.windows_node_config.osversion = "OS_VERSION_LTSC2022""#,
        sources: &[WINDOWS_CREATION],
        checks: &[Check::Pool(server_2019)],
    },
    Rule {
        id: "windows-machine-type",
        severity: Error,
        when: "A Windows pool uses f1-micro or g1-small; Z3 and the fourth generation are warnings",
        why: Own("GKE does not run Windows nodes on that machine type"),
        fix: r#"node_config.machine_type = "n2-standard-2""#,
        sources: &[WINDOWS, WINDOWS_CREATION],
        checks: &[Check::Pool(machine_type)],
    },
    Rule {
        id: "windows-feature",
        severity: Warning,
        when: "A Windows pool, or its cluster, has a feature that Windows nodes lack",
        why: Own("Google lists that as unsupported on Windows nodes, so GKE may refuse the pool \
                  or leave the feature off there"),
        fix: "# Remove that setting, or keep it to a cluster of Linux pools. For example:\n\
              enable_intranode_visibility = false",
        sources: &[WINDOWS],
        checks: &[Check::Pool(features)],
    },
];

fn image(pool: Pool) -> Verdict {
    let image = pool.image()?;
    if !image.starts_with("WINDOWS_SAC") {
        return PASS;
    }
    // Read so that an upgrade counts as a change, whatever it is to.
    let _ = pool.pin().text();
    fault(format!("image_type is {image}"))
}

fn workload_identity(pool: Pool) -> Verdict {
    if !pool.is_windows()? {
        return PASS;
    }
    let version = pool.version();
    let is_old = version.clone().map(|it| it.is_some_and(|it| it.minor() < Some(21)));
    let opts_in = pool.metadata_mode().map(|mode| !matches!(mode, "GCE_METADATA" | "SECURE"));
    let is_on = pool.cluster().and_then(Cluster::has_workload_identity);
    let (true, Some(version)) = (all([is_old, opts_in, is_on])?, version.unwrap_or(None)) else {
        return PASS;
    };
    // Support came in patches of 1.18 to 1.20.
    let severity = if version.minor() < Some(18) { Error } else { Warning };
    capped(
        severity,
        format!("The cluster has Workload Identity, and this Windows pool is on {version}"),
    )
}

fn linux_first(pool: Pool) -> Verdict {
    if !pool.is_new() || !pool.is_windows()? {
        return PASS;
    }
    let cluster = pool.cluster()?;
    let mut racing = Vec::new();
    for other in cluster.pools()? {
        if !other.is_windows()? && !other.is_temporary()? {
            if other.origin != Origin::Separate || !other.is_new() {
                return PASS;
            }
            racing.push(other.resource);
        }
    }
    let Some(linux) = racing.first().filter(|_| pool.origin == Origin::Separate) else {
        // A temporary default pool is created together with the inline ones.
        let has_linux = |it: &Pool| it.origin != Origin::Separate && it.is_windows() == Ok(false);
        if pool.origin != Origin::Separate && cluster.pools()?.iter().any(has_linux) {
            return PASS;
        }
        pool.site.rely_on_all_pools_of(cluster.resource)?;
        let severity = if cluster.is_new() { Error } else { Warning };
        return capped(severity, "The cluster has no Linux pool when this Windows pool is created");
    };
    let first = pool.site.plan.prerequisites(pool.resource);
    if racing.iter().any(|it| first.include(it) && !it.shares_block_with(pool.resource)) {
        return PASS;
    }
    if first.is_partial && !racing.iter().all(|it| it.shares_block_with(pool.resource)) {
        return Err(Unknown("its dependencies pass through a local value".into()));
    }
    warning(format!("Nothing makes this Windows pool wait for {}", linux.address))
}

fn server_2019(pool: Pool) -> Verdict {
    if !pool.is_windows()? {
        return PASS;
    }
    let (severity, asked) = match pool.get("node_config.windows_node_config.osversion").text()? {
        "OS_VERSION_LTSC2019" => (Error, "OS_VERSION_LTSC2019"),
        "" | "OS_VERSION_UNSPECIFIED" => (Note, "not set"),
        _ => return PASS,
    };
    let Some(version) = pool.version_from(37)? else { return PASS };
    capped(severity, format!("osversion is {asked}, and the pool is on {version}"))
}

fn machine_type(pool: Pool) -> Verdict {
    if !pool.is_windows()? {
        return PASS;
    }
    let facts = format!("machine_type is {}", pool.machine_type()?);
    match pool.machine_series()?.as_bytes() {
        b"f1" | b"g1" => fault(facts),
        b"z3" | [b'c' | b'm' | b'n' | b'z', b'4'..=b'9', ..] => warning(facts),
        _ => PASS,
    }
}

fn features(pool: Pool) -> Verdict {
    const POOL_SWITCHES: &[&str] =
        &["node_config.gcfs_config.enabled", "node_config.confidential_nodes.enabled"];
    const POOL_COUNTS: &[&str] = &[
        "node_config.guest_accelerator.count",
        "node_config.ephemeral_storage_local_ssd_config.local_ssd_count",
    ];
    const CLUSTER_SWITCHES: &[&str] = &[
        "enable_autopilot",
        "enable_kubernetes_alpha",
        "enable_intranode_visibility",
        "enable_tpu",
        "cluster_autoscaling.enabled",
        "confidential_nodes.enabled",
        "addons_config.dns_cache_config.enabled",
        "addons_config.gcp_filestore_csi_driver_config.enabled",
    ];
    if !pool.is_windows()? {
        return PASS;
    }
    let of_cluster = |name| pool.cluster().map(|cluster| cluster.get(name));
    let is_unusual = |range: Known<&str>| {
        let range = cidr::parse(range?);
        let is_class_e = |range| cidr::first_overlap(range, &[cidr::CLASS_E]).is_some();
        Ok(range.is_some_and(|range| cidr::is_public(range) || is_class_e(range)))
    };
    let pods = pool.cluster().and_then(|cluster| cluster.range(RangeUse::Pods));
    let nodes = pool.cluster().and_then(|cluster| match cluster.get("subnetwork").text() {
        // The network's automatic subnet, which is private.
        Ok("") => Ok(""),
        _ => cluster.subnet()?.get("ip_cidr_range").text(),
    });
    let stack = of_cluster("ip_allocation_policy.stack_type").and_then(Value::text);
    let mut features = vec![
        ("more than 110 Pods per node", pool.max_pods().map(|count| count > 110)),
        ("dual-stack networking", stack.map(|stack| stack == "IPV4_IPV6")),
        ("a public or Class E Pod range", is_unusual(pods)),
        ("a public or Class E node range", is_unusual(nodes)),
    ];
    features.extend(POOL_SWITCHES.iter().map(|&it| (it, pool.get(it).is_on())));
    features.extend(POOL_COUNTS.iter().map(|&it| (it, pool.get(it).number().map(|n| n > Some(0)))));
    features.extend(CLUSTER_SWITCHES.iter().map(|&it| (it, of_cluster(it).and_then(Value::is_on))));
    let used: Vec<_> =
        features.iter().filter(|(_, is_on)| *is_on == Ok(true)).map(|it| it.0).collect();
    if used.is_empty() {
        return worst(features.into_iter().map(|(_, is_on)| is_on.map(|_| None)));
    }
    fault(format!("This Windows pool or its cluster has {}", used.join(", ")))
}
