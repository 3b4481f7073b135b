use std::cmp::Ordering;

use super::prelude::*;
use crate::google::versions::Version;

pub const RULES: &[Rule] = &[
    Rule {
        id: "nodes-newer",
        severity: Error,
        when: "A pool's version is newer than the control plane's",
        why: Late(&late::NODES_NEWER),
        fix: "version = google_container_cluster.main.master_version",
        sources: &[
            VERSIONING,
            "https://github.com/hashicorp/terraform-provider-google/issues/1682",
        ],
        checks: &[Check::Pool(|pool| {
            let Some((nodes, control)) = both_versions(pool)? else { return PASS };
            let verdict =
                fault_if(nodes.cmp_shared(control) == Ordering::Greater, skew(nodes, control));
            with_fix(verdict, format!("version = \"{control}\""))
        })],
    },
    Rule {
        id: "version-skew",
        severity: Error,
        when: "A pool is four or more minor versions behind the control plane; three is a warning",
        why: Own("GKE keeps nodes within two minor versions of the control plane"),
        fix: "version = google_container_cluster.main.master_version",
        sources: &[VERSIONING, GCPDIAG],
        checks: &[Check::Pool(|pool| {
            let Some((nodes, control)) = both_versions(pool)? else { return PASS };
            let verdict = match minors_between(nodes, control) {
                4.. => fault(skew(nodes, control)),
                3 => warning(skew(nodes, control)),
                _ => PASS,
            };
            with_fix(verdict, format!("version = \"{control}\""))
        })],
    },
    Rule {
        id: "upgrade-step",
        severity: Error,
        when: "An upgrade of the control plane skips a minor version; lowering \
               `min_master_version`, which does nothing, is a warning",
        why: Late(&late::UPGRADE_STEP),
        fix: "# The minor version after the one that is running:\nmin_master_version = \"1.33\"",
        sources: &[VERSIONING, PROVIDER_CODE],
        checks: &[Check::Cluster(upgrade_step)],
    },
    Rule {
        id: "node-version",
        severity: Error,
        when: "A new cluster's `node_version` differs from `min_master_version`, or `node_version` \
               is set or changed with no default pool",
        why: Own(
            "The provider refuses that during the apply: node_version is only for the default \
                  pool, and must start out equal to min_master_version",
        ),
        fix: "# Set version on each google_container_node_pool instead.\nnode_version = null",
        sources: &[PROVIDER_CODE],
        checks: &[Check::Cluster(node_version)],
    },
    Rule {
        id: "version-alias",
        severity: Warning,
        when: "A version ends in a dot, or a pool's version is an alias such as `1.33` or `latest`",
        why: Own(
            "GKE's aliases have no final dot, and it reports a pool's full version, so an alias \
                  there shows as a change in every plan",
        ),
        fix: "# With program = [\"gkehook\", \"external\", \"versions\"]:\n\
              version = data.external.gke.result.version",
        sources: &[VERSIONING, POOL_DOCS],
        checks: &[
            Check::Pool(|pool| {
                let text = pool.pin().text()?;
                let is_alias =
                    !text.is_empty() && !Version::parse(text).is_some_and(Version::is_exact);
                fault_if(is_alias, format!("The nodes' version is {text:?}"))
            }),
            Check::Cluster(|cluster| {
                let text = cluster.get("min_master_version").text()?;
                let verdict =
                    fault_if(text.ends_with('.'), format!("min_master_version is {text:?}"));
                with_fix(
                    verdict,
                    format!("min_master_version = {}", quoted(text.trim_end_matches('.'))),
                )
            }),
        ],
    },
];

/// The pool's own version, and the control plane's.
fn both_versions(pool: Pool) -> Known<Option<(Version, Version)>> {
    let Some(nodes) = pool.pinned_version()? else { return Ok(None) };
    let unknown = || Unknown("GKE is to choose the control plane's version".into());
    Ok(Some((nodes, pool.cluster()?.version()?.ok_or_else(unknown)?)))
}

fn minors_between(older: Version, newer: Version) -> u32 {
    newer.minor().unwrap_or(0).saturating_sub(older.minor().unwrap_or(0))
}

fn skew(nodes: Version, control: Version) -> String {
    format!("The nodes are on {nodes}, and the control plane is on {control}")
}

fn upgrade_step(cluster: Cluster) -> Verdict {
    let floor = cluster.get("min_master_version");
    if cluster.resource.action != Action::Update || !floor.is_changing() {
        return PASS;
    }
    let parse = |value: Value| value.text().map(Version::parse);
    let (Some(wanted), Some(running)) =
        (parse(floor)?, parse(cluster.get("master_version").old())?)
    else {
        return PASS;
    };
    let facts =
        format!("The control plane is on {running}, and min_master_version becomes {wanted}");
    if minors_between(running, wanted) > 1 {
        let next = running.minor().unwrap_or(0) + 1;
        return with_fix(fault(facts), format!("min_master_version = \"1.{next}\""));
    }
    // A floor that only catches up with automatic upgrades is no attempt to go back.
    match parse(floor.old())?.is_some_and(|old| wanted.cmp_shared(old).is_lt()) {
        true if wanted.cmp_shared(running).is_lt() => {
            with_fix(warning(facts), format!("min_master_version = \"{running}\""))
        }
        _ => PASS,
    }
}

fn node_version(cluster: Cluster) -> Verdict {
    let pin = cluster.get("node_version");
    if !pin.is_changing() || pin.is_set() == Ok(false) {
        return PASS;
    }
    if !cluster.is_new() {
        let pools = cluster.get("node_pool").old().items()?;
        let is_default = |pool: &Value| pool.get("name").text() == Ok("default-pool");
        let is_faulty = pin.text()? != "-" && !pools.iter().any(is_default);
        return fault_if(is_faulty, "node_version changes, and the cluster has no default-pool");
    }
    let nodes = pin.text()?;
    if cluster.get("remove_default_node_pool").is_on()? {
        return fault("node_version is set, and remove_default_node_pool is on");
    }
    let control = cluster.get("min_master_version").text()?;
    let facts = format!("node_version is {nodes:?}, and min_master_version is {control:?}");
    fault_if(nodes.split('-').next() != control.split('-').next(), facts)
}
