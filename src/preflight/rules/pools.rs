use super::prelude::*;

pub const RULES: &[Rule] = &[
    Rule {
        id: "pool-name-length",
        severity: Error,
        when: "A pool's name has over 40 characters; exactly 40 is a warning",
        why: Late(&late::POOL_NAME_TOO_LONG),
        fix: r#"name = "workers""#,
        sources: &[],
        checks: &[Check::Pool(|pool| {
            let name = pool.name()?;
            let severity = if name.len() > 40 { Error } else { Warning };
            match name.len() {
                length @ 40.. => capped(severity, format!("name {name:?} has {length} characters")),
                _ => PASS,
            }
        })],
    },
    Rule {
        id: "pool-name-conflict",
        severity: Error,
        when: "A new pool has both `name` and `name_prefix`",
        why: Own("The provider refuses that, but only during the apply"),
        fix: "name_prefix = null",
        sources: &[PROVIDER_CODE],
        checks: &[Check::Pool(|pool| {
            let both = || all(["name", "name_prefix"].map(|name| pool.get(name).is_set()));
            fault_if(pool.is_new() && both()?, "name and name_prefix are both set")
        })],
    },
    Rule {
        id: "node-count-conflict",
        severity: Error,
        when: "A new pool has both `initial_node_count` and `node_count`",
        why: Own("The provider refuses that, but only during the apply"),
        fix: "initial_node_count = null",
        sources: &[PROVIDER_CODE],
        checks: &[Check::Pool(|pool| {
            let is_set = |name| pool.get(name).number().map(|count| count > Some(0));
            let both = || all(["initial_node_count", "node_count"].map(is_set));
            fault_if(pool.is_new() && both()?, "initial_node_count and node_count are both set")
        })],
    },
    Rule {
        id: "autoscaling-limits",
        severity: Error,
        when: "A pool's minimum is over its maximum, or it has both per-zone and total limits",
        why: Own(
            "GKE takes one pair of limits, per zone or in total, with the minimum no greater \
                  than the maximum",
        ),
        fix: "autoscaling.min_node_count = 1\nautoscaling.max_node_count = 3",
        sources: &[POOL_DOCS],
        checks: &[Check::Pool(autoscaling)],
    },
    Rule {
        id: "upgrade-settings",
        severity: Error,
        when: "A pool's upgrade settings do not suit its strategy, or let no node be upgraded",
        why: Own("The apply fails: surge settings need the SURGE strategy and one of them above \
                  zero, and blue-green settings need BLUE_GREEN"),
        fix: "upgrade_settings.strategy = \"SURGE\"\nupgrade_settings.max_surge = 1\n\
              upgrade_settings.max_unavailable = 0",
        sources: &[POOL_DOCS, PROVIDER_CODE],
        checks: &[Check::Pool(upgrade_settings)],
    },
    Rule {
        id: "max-pods",
        severity: Error,
        when: "A pool allows under 8 or over 512 Pods per node",
        why: Own("GKE allows from 8 to 512"),
        fix: "max_pods_per_node = 110",
        sources: &[POD_CIDR],
        checks: &[
            Check::Pool(|pool| match pool.get("max_pods_per_node").number()? {
                Some(count @ (1..8 | 513..)) => fault(format!("max_pods_per_node is {count}")),
                _ => PASS,
            }),
            Check::Cluster(|cluster| match cluster.default_max_pods()? {
                8..=512 => PASS,
                count => {
                    let facts = format!("default_max_pods_per_node is {count}");
                    with_fix(fault(facts), "default_max_pods_per_node = 110")
                }
            }),
        ],
    },
];

fn autoscaling(pool: Pool) -> Verdict {
    let limit = |name| Ok(pool.get("autoscaling").get(name).number()?.unwrap_or(0));
    let zonal = (limit("min_node_count")?, limit("max_node_count")?);
    let total = (limit("total_min_node_count")?, limit("total_max_node_count")?);
    match (zonal, total) {
        ((min, max), (0, 0)) | ((0, 0), (min, max)) => {
            fault_if(min > max && max > 0, format!("autoscaling runs from {min} to {max} nodes"))
        }
        _ => fault("autoscaling has both per-zone and total limits"),
    }
}

fn upgrade_settings(pool: Pool) -> Verdict {
    let settings = pool.get("upgrade_settings");
    let surge = ["max_surge", "max_unavailable"].map(|name| settings.get(name));
    // The provider objects only to what changes, as the state keeps the other strategy's settings.
    let has_blue_green = || {
        let block = settings.get("blue_green_settings");
        Ok(block.is_changing() && block.is_set()?)
    };
    match settings.get("strategy").text()? {
        "BLUE_GREEN" => worst(surge.map(|limit| {
            let is_set = limit.is_changing() && limit.number()? > Some(0);
            fault_if(is_set, "The strategy is BLUE_GREEN, and a surge limit is set")
        })),
        "SURGE" | "" => worst([
            has_blue_green().and_then(|is_set| {
                fault_if(is_set, "The strategy is SURGE, and blue_green_settings is set")
            }),
            all(surge.map(|limit| limit.number().map(|count| count == Some(0))))
                .and_then(|both| fault_if(both, "max_surge and max_unavailable are both 0")),
        ]),
        _ => PASS,
    }
}
