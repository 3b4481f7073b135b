use super::prelude::*;
use crate::google::versions::Version;

pub const RULES: &[Rule] = &[
    Rule {
        id: "docker-image",
        severity: Error,
        when: "A pool on 1.24 or later uses COS, UBUNTU or WINDOWS_LTSC",
        why: Late(&late::DOCKER_IMAGE),
        fix: r#"node_config.image_type = "COS_CONTAINERD""#,
        sources: &["https://github.com/rancher/dashboard/issues/10088", CLUSTER_DOCS],
        checks: &[Check::Pool(docker_image)],
    },
    Rule {
        id: "workload-metadata-misplaced",
        severity: Warning,
        when: "`node_config.metadata` has a `workload-metadata` key",
        why: Own(
            "That map is ordinary VM metadata, so the key does not change the pool's metadata \
                  mode",
        ),
        fix: "# Remove the key. In the GKE module, set node_metadata on the pool instead.\n\
              node_config.workload_metadata_config.mode = \"GCE_METADATA\"",
        sources: &[CLUSTER_DOCS],
        checks: &[Check::Pool(|pool| {
            metadata_key(pool, &["workload-metadata", "workload_metadata"])
        })],
    },
    Rule {
        id: "reserved-metadata",
        severity: Error,
        when: "`node_config.metadata` has a key that GKE keeps for itself, such as `startup-script`",
        why: Own("GKE sets that key itself, and refuses a pool that does too"),
        fix: "# Remove the key, and set nodes up with a DaemonSet.\n\
              node_config.metadata = { disable-legacy-endpoints = \"true\" }",
        sources: &[NODE_CONFIG_API],
        checks: &[Check::Pool(|pool| metadata_key(pool, RESERVED_KEYS))],
    },
    Rule {
        id: "disk-type",
        severity: Error,
        when: "A C3, C3D or N4 machine has a `pd-standard` boot disk",
        why: Late(&late::DISK_TYPE),
        fix: "node_config.disk_type = null",
        sources: &[CLUSTER_DOCS],
        checks: &[Check::Pool(disk_type)],
    },
    Rule {
        id: "disk-size",
        severity: Error,
        when: "A boot disk is under 12 GB, or under 15 GB from 1.36.3-gke.1480000",
        why: Own("The provider accepts 10 GB, but GKE refuses a boot disk that small"),
        fix: "node_config.disk_size_gb = 30",
        sources: &[NODE_CONFIG_API],
        checks: &[Check::Pool(disk_size)],
    },
    Rule {
        id: "cgroup-v1",
        severity: Error,
        when: "A pool on 1.35 or later asks for cgroup v1",
        why: Late(&late::CGROUP_V1),
        fix: r#"node_config.linux_node_config.cgroup_mode = "CGROUP_MODE_V2""#,
        sources: &[PROVIDER_CODE],
        checks: &[Check::Pool(cgroup_v1)],
    },
    Rule {
        id: "network-policy-machine",
        severity: Warning,
        when: "A cluster with network policy has f1-micro or g1-small nodes",
        why: Own("Those machines are too small for the agent that enforces network policy"),
        fix: r#"node_config.machine_type = "e2-medium""#,
        sources: &[GCPDIAG],
        checks: &[Check::Pool(|pool| {
            let is_tiny = pool.machine_series().map(|series| matches!(series, "f1" | "g1"));
            let has_policy = pool.cluster().and_then(|it| it.get("network_policy.enabled").is_on());
            let is_faulty = all([is_tiny, has_policy])?;
            fault_if(is_faulty, format!("machine_type is {}", pool.machine_type().unwrap_or("")))
        })],
    },
];

const RESERVED_KEYS: &[&str] = &[
    "cluster-location",
    "cluster-name",
    "cluster-uid",
    "common-psm1",
    "configure-sh",
    "containerd-configure-sh",
    "disable-address-manager",
    "enable-os-login",
    "gci-ensure-gke-docker",
    "gci-metrics-enabled",
    "gci-update-strategy",
    "install-ssh-psm1",
    "instance-template",
    "k8s-node-setup-psm1",
    "kube-env",
    "startup-script",
    "user-data",
    "user-profile-psm1",
    "windows-startup-script-ps1",
];

fn docker_image(pool: Pool) -> Verdict {
    let image = pool.image()?;
    if !matches!(&*image, "COS" | "UBUNTU" | "WINDOWS_LTSC") {
        return PASS;
    }
    let verdict = match pool.version() {
        Ok(Some(version)) if version.minor() < Some(24) => PASS,
        Ok(Some(version)) => fault(format!("image_type is {image}, and the pool is on {version}")),
        Ok(None) => fault(format!("image_type is {image}, and the pool gets a current version")),
        Err(_) => warning(format!("image_type is {image}, and the plan does not show the version")),
    };
    with_fix(verdict, format!("node_config.image_type = \"{image}_CONTAINERD\""))
}

fn metadata_key(pool: Pool, keys: &[&str]) -> Verdict {
    let metadata = pool.get("node_config.metadata");
    match metadata.keys()?.find(|key| keys.contains(key)) {
        Some(key) => fault(format!("node_config.metadata has the key {key}")),
        None => PASS,
    }
}

/// A boot disk's setting has an older and a newer name.
fn disk<'a>(pool: Pool<'a>, older: &'a str, newer: &'a str) -> Value<'a> {
    let values = [newer, older].map(|name| pool.get("node_config").get(name));
    let is_asked_for = |value: &&Value| value.is_changing() && value.is_set() == Ok(true);
    *values.iter().find(is_asked_for).unwrap_or(&values[1])
}

fn disk_type(pool: Pool) -> Verdict {
    let is_new_series = pool.machine_series().map(|series| matches!(series, "c3" | "c3d" | "n4"));
    let is_standard =
        disk(pool, "disk_type", "boot_disk.disk_type").text().map(|it| it == "pd-standard");
    if !all([is_new_series, is_standard])? {
        return PASS;
    }
    fault(format!("disk_type is pd-standard, and machine_type is {}", pool.machine_type()?))
}

fn disk_size(pool: Pool) -> Verdict {
    let Some(size @ 1..15) = disk(pool, "disk_size_gb", "boot_disk.size_gb").number()? else {
        return PASS;
    };
    if size < 12 {
        return fault(format!("The boot disk has {size} GB, and the least is 12"));
    }
    match pool.version_from(36)? {
        Some(version) if Some(version) >= Version::parse("1.36.3-gke.1480000") => {
            fault(format!("The boot disk has {size} GB, and the least on {version} is 15"))
        }
        Some(version) if !version.is_exact() => Err(Unknown("GKE is to choose the patch".into())),
        _ => PASS,
    }
}

fn cgroup_v1(pool: Pool) -> Verdict {
    if pool.get("node_config.linux_node_config.cgroup_mode").text()? != "CGROUP_MODE_V1" {
        return PASS;
    }
    let Some(version) = pool.version_from(35)? else { return PASS };
    fault(format!("cgroup_mode is CGROUP_MODE_V1, and the pool is on {version}"))
}
