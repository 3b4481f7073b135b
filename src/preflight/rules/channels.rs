use super::prelude::*;
use crate::google::versions::Version;

pub const LOOKUP: &str = "google_container_engine_versions";

const HOLD_UPGRADES: &str = "management.auto_upgrade = true\nmanagement.auto_repair = true\n\
    # And in the cluster's maintenance_policy, a maintenance_exclusion with\n\
    # exclusion_options { scope = \"NO_MINOR_OR_NODE_UPGRADES\" }";

pub const RULES: &[Rule] = &[
    Rule {
        id: "no-channel",
        severity: Error,
        when: "An Autopilot cluster's channel is UNSPECIFIED; for any other cluster it is a warning",
        why: Own("Autopilot needs a channel, and having none is deprecated: it is closed to new \
                  customers, and on 2027-06-14 such clusters move to STABLE"),
        fix: "# To hold a version, add a maintenance exclusion.\nrelease_channel.channel = \"STABLE\"",
        sources: &[CHANNELS],
        checks: &[Check::Cluster(|cluster| match cluster.channel()? == "UNSPECIFIED" {
            true if cluster.is_autopilot()? => fault("The channel is UNSPECIFIED, with Autopilot"),
            true => warning("The channel is UNSPECIFIED"),
            false => PASS,
        })],
    },
    Rule {
        id: "channel-management",
        severity: Warning,
        when: "A pool turns auto-upgrade or auto-repair off in a cluster that is in a channel",
        why: Late(&late::CHANNEL_MANAGEMENT),
        fix: HOLD_UPGRADES,
        sources: &[
            CHANNELS,
            "https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/682",
        ],
        checks: &[Check::Pool(|pool| {
            worst(["auto_upgrade", "auto_repair"].map(|switch| {
                if pool.get("management").get(switch).flag()? != Some(false) {
                    return PASS;
                }
                match &*pool.cluster()?.channel()? {
                    "UNSPECIFIED" => PASS,
                    "" => fault(format!("{switch} is false, and the cluster names no channel")),
                    channel => fault(format!("{switch} is false, and the channel is {channel}")),
                }
            }))
        })],
    },
    Rule {
        id: "pinned-auto-upgrade",
        severity: Warning,
        when: "A pool has both a version and auto-upgrade, with no exclusion to hold upgrades back",
        why: Own("GKE would upgrade the nodes, and the next apply would try to take them back"),
        fix: "# The nodes then follow the control plane. Or add a maintenance exclusion.\nversion = null",
        sources: &[POOL_DOCS],
        checks: &[Check::Pool(pinned_auto_upgrade)],
    },
    Rule {
        id: "extended-channel",
        severity: Error,
        when: "A cluster in the EXTENDED channel has Autopilot, alpha features, beta APIs, Config \
               Connector or a Windows pool",
        why: Own("GKE does not enrol such a cluster in that channel"),
        fix: "# In the cluster:\nrelease_channel.channel = \"STABLE\"",
        sources: &[CHANNELS],
        checks: &[
            Check::Cluster(|cluster| {
                let features = [
                    ("Autopilot", cluster.is_autopilot()),
                    ("alpha features", cluster.get("enable_kubernetes_alpha").is_on()),
                    ("beta APIs", cluster.get("enable_k8s_beta_apis.enabled_apis").is_set()),
                    (
                        "Config Connector",
                        cluster.get("addons_config.config_connector_config.enabled").is_on(),
                    ),
                ];
                worst(features.map(|(name, is_on)| extended(Ok(cluster), name, is_on)))
            }),
            Check::Pool(|pool| extended(pool.cluster(), "a Windows pool", pool.is_windows())),
        ],
    },
    Rule {
        id: "version-prefix",
        severity: Warning,
        when: "A `google_container_engine_versions` prefix matches nothing, or another number",
        why: Own("That data source compares text and fails silently, so the cluster would get a \
                  version that was not meant"),
        fix: "data \"external\" \"gke\" {\n  program = [\"gkehook\", \"external\", \"versions\"]\n  \
              query   = { project = var.project, location = var.location, prefix = \"1.33\" }\n}",
        sources: &[PROVIDER_CODE],
        checks: &[Check::Data(LOOKUP, version_prefix)],
    },
];

fn extended(cluster: Known<Cluster>, feature: &str, is_on: Known<bool>) -> Verdict {
    let is_extended = cluster.and_then(Cluster::channel).map(|channel| channel == "EXTENDED");
    fault_if(all([is_on, is_extended])?, format!("The channel is EXTENDED, with {feature}"))
}

fn pinned_auto_upgrade(pool: Pool) -> Verdict {
    // An existing pool has a version whether or not its configuration does.
    if !pool.pin().is_changing() || pool.origin == Origin::Default {
        return PASS;
    }
    let upgrades = pool.get("management.auto_upgrade").flag().map(|flag| flag != Some(false));
    let is_held = pool.get("maintenance_policy.exclusion_until_end_of_support.enabled").is_on();
    let is_excluded = pool
        .cluster()
        .and_then(|cluster| cluster.get("maintenance_policy.maintenance_exclusion").is_set());
    if !all([pool.pin().is_set(), upgrades, is_held.map(|is| !is), Ok(is_excluded != Ok(true))])? {
        return PASS;
    }
    fault(format!("version is {:?}, and auto_upgrade is on", pool.pin().text()?))
}

fn version_prefix(_: &Site, lookup: Value) -> Verdict {
    let text = lookup.get("version_prefix").text()?;
    let Some(prefix) = Version::parse(text) else { return PASS };
    match Version::parse(lookup.get("latest_master_version").text()?) {
        Some(latest) => {
            fault_if(!latest.starts_with(prefix), format!("version_prefix {text:?} gave {latest}"))
        }
        None => {
            let is_in_a_channel = lookup.get("release_channel_latest_version").keys()?.count() > 0;
            fault_if(!is_in_a_channel, format!("version_prefix {text:?} matches no version"))
        }
    }
}
