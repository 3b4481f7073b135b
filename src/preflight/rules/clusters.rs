use chrono::DateTime;

use super::prelude::*;

pub const RULES: &[Rule] = &[
    Rule {
        id: "initial-node-count",
        severity: Error,
        when: "A new Standard cluster has neither `initial_node_count` nor a `node_pool` block",
        why: Late(&late::NO_INITIAL_NODES),
        fix: "initial_node_count = 1",
        sources: &[CLUSTER_DOCS],
        checks: &[Check::Cluster(|cluster| {
            let is_faulty = all([
                Ok(cluster.is_new()),
                cluster.get("initial_node_count").number().map(|count| count < Some(1)),
                cluster.get("node_pool").is_set().map(|is| !is),
                cluster.is_autopilot().map(|is| !is),
            ])?;
            cluster.site.rely_on_absence(cluster.get("node_pool"));
            fault_if(
                is_faulty,
                "initial_node_count is 0 or not set, and there is no node_pool block",
            )
        })],
    },
    Rule {
        id: "autopilot-zonal",
        severity: Error,
        when: "An Autopilot cluster's location is a zone",
        why: Late(&late::ZONAL_AUTOPILOT),
        fix: r#"location = "us-central1""#,
        sources: &[PROVIDER_CODE],
        checks: &[Check::Cluster(|cluster| {
            if !cluster.is_autopilot()? || !is_zone(cluster.location()?) {
                return PASS;
            }
            let zone = cluster.location()?;
            let fix = format!("location = {}", quoted(region(zone)));
            with_fix(fault(format!("location is the zone {zone}")), fix)
        })],
    },
    Rule {
        id: "own-zone-listed",
        severity: Error,
        when: "A zonal cluster's `node_locations` repeats its own zone",
        why: Own("The provider refuses that, but only during the apply"),
        fix: "# Only the other zones:\nnode_locations = [\"us-central1-b\"]",
        sources: &[PROVIDER_CODE],
        checks: &[Check::Cluster(|cluster| {
            worst(cluster.get("node_locations").items()?.into_iter().map(|zone| {
                let own = cluster.location()?;
                fault_if(is_zone(own) && zone.text()? == own, format!("node_locations has {own}"))
            }))
        })],
    },
    Rule {
        id: "deletion-protection",
        severity: Error,
        when: "The plan deletes or replaces a cluster or pool that its state protects",
        why: Own(
            "The provider goes by the state, so the apply fails there even if this plan lifts the \
                  protection",
        ),
        fix: "# Apply this by itself first.\ndeletion_protection = false",
        sources: &[CLUSTER_DOCS],
        checks: &[Check::Resource(&[CLUSTER, POOL], protection)],
    },
    Rule {
        id: "auto-provisioning-limits",
        severity: Error,
        when: "Node auto-provisioning lacks a limit for cpu or memory",
        why: Own("GKE needs both limits to provision nodes"),
        fix: "# And another for \"cpu\":\ncluster_autoscaling.resource_limits.resource_type = \"memory\"\n\
              cluster_autoscaling.resource_limits.maximum = 256",
        sources: &[CLUSTER_DOCS],
        checks: &[Check::Cluster(provisioning_limits)],
    },
    Rule {
        id: "maintenance-window",
        severity: Error,
        when: "A recurring maintenance window is under four hours, or gives under 48 hours in 92 days",
        why: Late(&late::MAINTENANCE_TOO_SHORT),
        fix: "maintenance_policy.recurring_window.start_time = \"2025-01-04T00:00:00Z\"\n\
              maintenance_policy.recurring_window.end_time = \"2025-01-04T06:00:00Z\"\n\
              maintenance_policy.recurring_window.recurrence = \"FREQ=WEEKLY;BYDAY=SA,SU\"",
        sources: &[],
        checks: &[Check::Cluster(maintenance_window)],
    },
];

fn protection(_: &Site, resource: Value) -> Verdict {
    let verb = match resource.resource.action {
        Action::Delete => "deleted",
        Action::Replace => "replaced",
        _ => return PASS,
    };
    match resource.get("deletion_policy").old().text()? {
        "PREVENT" => with_fix(
            fault(format!("It is to be {verb}, and its state has deletion_policy PREVENT")),
            "# Apply this by itself first.\ndeletion_policy = \"DELETE\"",
        ),
        "ABANDON" => PASS,
        _ => fault_if(
            resource.get("deletion_protection").old().is_on()?,
            format!("It is to be {verb}, and its state has deletion_protection on"),
        ),
    }
}

fn provisioning_limits(cluster: Cluster) -> Verdict {
    let scaling = cluster.get("cluster_autoscaling");
    // Compute classes provision nodes with no limits.
    if !scaling.get("enabled").is_on()?
        || cluster.is_autopilot()?
        || scaling.get("default_compute_class_enabled").is_on()?
    {
        return PASS;
    }
    let limits = scaling.get("resource_limits").items()?.into_iter();
    let limited: Vec<_> = limits.map(|it| it.get("resource_type").text()).collect::<Known<_>>()?;
    worst(["cpu", "memory"].map(|kind| {
        fault_if(!limited.contains(&kind), format!("cluster_autoscaling has no limit for {kind}"))
    }))
}

fn maintenance_window(cluster: Cluster) -> Verdict {
    let window = cluster.get("maintenance_policy.recurring_window");
    let time = |name| Ok(DateTime::parse_from_rfc3339(window.get(name).text()?).ok());
    let (Some(start), Some(end)) = (time("start_time")?, time("end_time")?) else { return PASS };
    let hours = (end - start).num_minutes() as f64 / 60.0;
    let recurrence = window.get("recurrence").text()?;
    let part = |key| recurrence.split(';').find_map(|part| part.strip_prefix(key));
    let days = |key| part(key).map(|days: &str| days.split(',').count());
    // The most windows that can touch 92 days, so that a miscount is never a false error.
    let windows = match (part("FREQ="), days("BYDAY="), days("BYSETPOS=")) {
        (Some("DAILY"), ..) => 93,
        (Some("WEEKLY"), days, _) => 14 * days.unwrap_or(1),
        (Some("MONTHLY"), _, Some(picked)) => 4 * picked,
        (Some("MONTHLY"), None, None) => 4 * days("BYMONTHDAY=").unwrap_or(1),
        _ => return Err(Unknown("its recurrence is of a kind that is not counted".into())),
    };
    let is_faulty = hours < 4.0 || hours * (windows as f64) < 48.0;
    fault_if(is_faulty, format!("The window lasts {hours:.1} hours, and recurs {recurrence}"))
}
