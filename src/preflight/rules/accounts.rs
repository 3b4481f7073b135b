use super::prelude::*;

pub const BINDINGS: &[&str] = &[
    "google_service_account_iam_member",
    "google_service_account_iam_binding",
    "google_project_iam_member",
    "google_project_iam_binding",
];

pub const RULES: &[Rule] = &[
    Rule {
        id: "default-service-account",
        severity: Error,
        when: "New nodes use the default compute account, which this configuration deletes or \
               disables; otherwise using it is a note",
        why: Late(&late::DEFAULT_ACCOUNT_GONE),
        fix: "node_config.service_account = google_service_account.nodes.email",
        sources: &[
            "https://github.com/hashicorp/terraform-provider-google/issues/4435",
            CLUSTER_DOCS,
        ],
        checks: &[
            Check::Pool(|pool| default_account(pool.site, *pool, POOL_ACCOUNT)),
            Check::Cluster(|cluster| match provisions_nodes(cluster)? {
                true => with_fix(
                    default_account(cluster.site, *cluster, AUTOMATIC_ACCOUNT),
                    format!("{AUTOMATIC_ACCOUNT} = google_service_account.nodes.email"),
                ),
                false => PASS,
            }),
        ],
    },
    Rule {
        id: "node-account-disabled",
        severity: Error,
        when: "New nodes use a service account that this configuration disables",
        why: Late(&late::NODES_NOT_REGISTERED),
        fix: "# In the google_service_account:\ndisabled = false",
        sources: &[TROUBLE_ISOLATION],
        checks: &[Check::Pool(|pool| {
            let Some(account) = planned_account(pool.site, pool.get(POOL_ACCOUNT)) else {
                return PASS;
            };
            let is_disabled = pool.is_new() && account.get("disabled").is_on()?;
            fault_if(is_disabled, format!("Its account, {}, is disabled", account.resource.address))
        })],
    },
    Rule {
        id: "workload-identity-required",
        severity: Error,
        when: "A pool's mode is GKE_METADATA, or Config Connector is on, without Workload Identity",
        why: Own("GKE refuses that unless the cluster has Workload Identity"),
        fix: "# In the cluster:\nworkload_identity_config.workload_pool = \"${var.project}.svc.id.goog\"",
        sources: &[CLUSTER_DOCS],
        checks: &[
            Check::Pool(|pool| match pool.metadata_mode()? {
                "GKE_METADATA" => {
                    needs_identity(pool.cluster()?, "The metadata mode is GKE_METADATA")
                }
                _ => PASS,
            }),
            Check::Cluster(|cluster| {
                match cluster.get("addons_config.config_connector_config.enabled").is_on()? {
                    true => needs_identity(cluster, "Config Connector is on"),
                    false => PASS,
                }
            }),
        ],
    },
    Rule {
        id: "identity-pool-order",
        severity: Warning,
        when: "An IAM binding names the workload pool of a new cluster, and does not wait for it",
        why: Late(&late::NO_IDENTITY_POOL),
        fix: "depends_on = [google_container_cluster.main]",
        sources: &[
            "https://github.com/terraform-google-modules/terraform-google-kubernetes-engine/issues/916",
        ],
        checks: &[Check::Resource(BINDINGS, binding_order)],
    },
];

pub const POOL_ACCOUNT: &str = "node_config.service_account";
pub const AUTOMATIC_ACCOUNT: &str =
    "cluster_autoscaling.auto_provisioning_defaults.service_account";

/// Whether GKE makes pools for it by itself.
pub fn provisions_nodes(cluster: Cluster) -> Known<bool> {
    Ok(cluster.is_autopilot()? || cluster.get("cluster_autoscaling.enabled").is_on()?)
}

pub fn is_default(account: &str) -> bool {
    matches!(account, "" | "default") || account.ends_with("-compute@developer.gserviceaccount.com")
}

/// The `google_service_account` that this configuration manages for an email.
pub fn planned_account<'a>(site: &Site<'a>, email: Value<'a>) -> Option<Value<'a>> {
    let account = match email.text() {
        Ok(email) => {
            let (name, domain) = email.split_once('@')?;
            let project = Some(domain.strip_suffix(".iam.gserviceaccount.com")?);
            let name = Name { project, location: None, name };
            site.plan.value(site.plan.unobserved(|| site.find(ACCOUNT, name))?)
        }
        Err(_) => site.trusting(site.plan.source(email, ACCOUNT)?),
    };
    Some(account).filter(|account| !account.resource.is_data)
}

fn default_account<'a>(site: &Site<'a>, nodes: Value<'a>, attribute: &'a str) -> Verdict {
    let account = nodes.get(attribute);
    if !nodes.resource.is_new() || planned_account(site, account).is_some() {
        return PASS;
    }
    let email = account.text()?;
    if !is_default(email) {
        return PASS;
    }
    let facts = "Its nodes use the default compute account";
    let project = site.plan.unobserved(|| site.project(site.plan.value(nodes.resource)));
    let Some((policy, is_same_project)) = site.removal_of_default_accounts(project) else {
        return capped(
            Note,
            format!("{facts}, and the plan cannot show that it exists (--live can)"),
        );
    };
    let verb = if policy.get("action").text()? == "DELETE" { "deletes" } else { "disables" };
    if !is_same_project || email.contains('@') {
        site.plan.assume("both are in one project");
    }
    site.rely_on_absence(nodes.get(attribute.split('.').next().unwrap_or(attribute)));
    fault(format!("{facts}, which {} {verb}", policy.resource.address))
}

fn needs_identity(cluster: Cluster, reason: &str) -> Verdict {
    if cluster.has_workload_identity()? {
        return PASS;
    }
    cluster.site.rely_on_absence(cluster.get("workload_identity_config"));
    fault(format!("{reason}, and the cluster has no workload_identity_config"))
}

fn binding_order(site: &Site, binding: Value) -> Verdict {
    if !binding.resource.is_written() || site.of_kind(CLUSTER).next().is_none() {
        return PASS;
    }
    // A member that is unknown waits for whatever it comes from.
    let mut members = binding.get("members").items().unwrap_or_default();
    members.push(binding.get("member"));
    worst(members.into_iter().filter_map(|member| member.text().ok()).map(|member| {
        let mut parts = member.split([':', '/', '[']);
        let Some(name) = parts.find(|part| part.ends_with(".svc.id.goog")) else { return PASS };
        let clusters = site.clusters_with_workload_pool(name);
        if clusters.is_empty() || clusters.iter().any(|it| it.action != Action::Create) {
            return PASS;
        }
        let first = site.plan.prerequisites(binding.resource);
        match clusters.iter().any(|cluster| first.include(cluster)) {
            true => PASS,
            false if first.is_partial => {
                Err(Unknown("its dependencies pass through a local value".into()))
            }
            false => {
                fault(format!("It names {name}, and does not wait for {}", clusters[0].address))
            }
        }
    }))
}
