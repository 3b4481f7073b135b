use super::prelude::*;
use crate::kubernetes::removed;
use crate::kubernetes::version::Version;
use crate::terraform::plan::Link;

pub const MANIFEST: &str = "kubernetes_manifest";

pub const RULES: &[Rule] = &[
    Rule {
        id: "removed-api",
        severity: Error,
        when: "A manifest uses an API that its cluster's version no longer serves; it is a warning \
               if the plan does not show that cluster",
        why: Own(
            "A cluster that does not serve the API refuses the manifest, and every later plan \
                  fails on it",
        ),
        fix: "# The API that replaces it, whose schema may differ:\n\
              manifest = { apiVersion = \"apiextensions.k8s.io/v1\" }",
        sources: &["https://kubernetes.io/docs/reference/using-api/deprecation-guide/"],
        checks: &[Check::Resource(&[MANIFEST], removed_api)],
    },
    Rule {
        id: "manifest-status",
        severity: Error,
        when: "A manifest has a top-level `status`",
        why: Own("The provider forbids that key, which generated CRDs often carry"),
        fix: "manifest = { for key, value in yamldecode(file(\"crd.yaml\")) : key => value if key != \"status\" }",
        sources: &[KUBERNETES_PROVIDER],
        checks: &[Check::Resource(&[MANIFEST], |_, resource| {
            let has_status = resource.get("manifest").keys()?.any(|key| key == "status");
            fault_if(has_status, "manifest has a status key")
        })],
    },
    Rule {
        id: "server-side-apply",
        severity: Error,
        when: "A manifest is for a cluster before 1.16",
        why: Own("The provider uses server-side apply, which such a cluster answers with 415 \
                  Unsupported Media Type"),
        fix: "# In the cluster, one minor version at a time:\nmin_master_version = \"1.16\"",
        sources: &[KUBERNETES_PROVIDER],
        checks: &[Check::Resource(&[MANIFEST], |site, resource| {
            if !resource.resource.is_written() {
                return PASS;
            }
            let _ = resource.get("manifest").is_set();
            let version = cluster_version(site, resource)?;
            fault_if(version < Version::new(1, 16), format!("Its cluster is on {version}"))
        })],
    },
];

/// The version of the cluster that the provider's `host` comes from, or else of the only one.
fn cluster_version(site: &Site, manifest: Value) -> Known<Version> {
    let only = || {
        let mut clusters = site.remaining(CLUSTER);
        let first = clusters.next().filter(|_| clusters.next().is_none())?;
        Some(Link { id: first.resource.id, guessed: true })
    };
    let link = site.plan.provider_source(manifest.resource, "host", CLUSTER).or_else(only);
    let version = link.map(|link| Cluster { site, value: site.trusting(link) }.version());
    let minor = version.transpose()?.flatten().and_then(|version| version.minor());
    let unknown = || Unknown("the plan does not show its cluster's version".into());
    Ok(Version::new(1, minor.ok_or_else(unknown)?))
}

fn removed_api(site: &Site, resource: Value) -> Verdict {
    let (api, kind) =
        (resource.get("manifest.apiVersion").text()?, resource.get("manifest.kind").text()?);
    let Some(removal) = removed::find(api, kind) else { return PASS };
    // Any edit sends the manifest again.
    let _ = resource.get("manifest").is_set();
    let facts = format!("{kind} left {api} in {}", removal.gone_in);
    let (severity, facts, version) = match cluster_version(site, resource) {
        Ok(version) if version < removal.gone_in => {
            (Note, format!("{facts}; its cluster is still on {version}"), removal.gone_in)
        }
        Ok(version) => (Error, format!("{facts}, and its cluster is on {version}"), version),
        Err(_) => (Warning, facts, Version::new(1, u32::MAX)),
    };
    let advice = removal.advice(version);
    let fix = match advice.strip_prefix("use ").filter(|api| api.contains('/')) {
        Some(api) => format!("# Its schema may differ.\nmanifest = {{ apiVersion = \"{api}\" }}"),
        None => format!("# Nothing replaces it: {advice}.\ncount = 0"),
    };
    with_fix(capped(severity, facts), fix)
}
