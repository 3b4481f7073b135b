//! The APIs that Kubernetes has removed, and what replaces each.

use super::version::Version;

#[derive(Debug, PartialEq, Eq)]
pub struct Removal {
    /// As in a manifest's `apiVersion`.
    pub api: &'static str,
    pub kinds: &'static [&'static str],
    /// The first release that does not serve it.
    pub gone_in: Version,
    /// The `apiVersion` to use instead, and the first release that serves that.
    pub replacement: Option<(&'static str, Version)>,
}

impl Removal {
    /// What to do about it on a cluster of this version, such as `use batch/v1`.
    pub fn advice(&self, cluster: Version) -> String {
        let Some((api, _)) = self.replacement else {
            return "use Pod Security Admission".to_owned();
        };
        match find(api, self.kinds[0]) {
            Some(next) if next.gone_in <= cluster => next.advice(cluster),
            _ => format!("use {api}"),
        }
    }

    /// No kind stands for any.
    fn covers(&self, kind: Option<&str>) -> bool {
        kind.is_none_or(|kind| self.kinds.iter().any(|each| each.eq_ignore_ascii_case(kind)))
    }
}

/// The removal of `kind` from `api`, in whichever release that was.
pub fn find(api: &str, kind: &str) -> Option<&'static Removal> {
    REMOVALS.iter().find(|removal| removal.api == api && removal.covers(Some(kind)))
}

/// What is wrong and what to do, if a cluster of this version has dropped `kind` from `api`.
/// With no kind, it speaks of all that were dropped.
pub fn explain(api: &str, kind: Option<&str>, cluster: Version) -> Option<(String, String)> {
    let gone = REMOVALS
        .iter()
        .filter(|removal| removal.api == api && removal.covers(kind) && removal.gone_in <= cluster);
    let gone_in = gone.clone().map(|removal| removal.gone_in).max()?;
    let cures = gone.map(|removal| {
        let kinds = kind.map_or_else(|| removal.kinds.join(", "), str::to_owned);
        format!("{} for {kinds}", removal.advice(cluster))
    });
    let why = format!("this cluster is {}, and {gone_in} removed it", cluster.release());
    Some((why, cures.collect::<Vec<_>>().join("; ")))
}

/// The first release that serves `api`, where it replaced another.
pub fn first_served(api: &str, kind: Option<&str>) -> Option<Version> {
    let replacements = REMOVALS.iter().filter(|removal| removal.covers(kind));
    let replacements = replacements.filter_map(|removal| removal.replacement);
    replacements.filter(|(new, _)| *new == api).map(|(_, since)| since).min()
}

const fn moved(
    gone_in: u32,
    api: &'static str,
    kinds: &'static [&'static str],
    replacement: &'static str,
    since: u32,
) -> Removal {
    let replacement = Some((replacement, Version::new(1, since)));
    Removal { api, kinds, gone_in: Version::new(1, gone_in), replacement }
}

const WEBHOOKS: &[&str] = &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
const REVIEWS: &[&str] = &[
    "SubjectAccessReview",
    "LocalSubjectAccessReview",
    "SelfSubjectAccessReview",
    "SelfSubjectRulesReview",
];
const ROLES: &[&str] = &["Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"];
const FLOWS: &[&str] = &["FlowSchema", "PriorityLevelConfiguration"];
const FLOW_CONTROL: &str = "flowcontrol.apiserver.k8s.io/v1";

#[rustfmt::skip]
const REMOVALS: &[Removal] = &[
    moved(16, "extensions/v1beta1", &["Deployment", "DaemonSet", "ReplicaSet"], "apps/v1", 9),
    moved(16, "apps/v1beta1", &["Deployment", "StatefulSet", "ReplicaSet"], "apps/v1", 9),
    moved(16, "apps/v1beta2", &["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"], "apps/v1", 9),
    moved(16, "extensions/v1beta1", &["NetworkPolicy"], "networking.k8s.io/v1", 8),
    moved(16, "extensions/v1beta1", &["PodSecurityPolicy"], "policy/v1beta1", 10),
    moved(22, "admissionregistration.k8s.io/v1beta1", WEBHOOKS, "admissionregistration.k8s.io/v1", 16),
    moved(22, "apiextensions.k8s.io/v1beta1", &["CustomResourceDefinition"], "apiextensions.k8s.io/v1", 16),
    moved(22, "apiregistration.k8s.io/v1beta1", &["APIService"], "apiregistration.k8s.io/v1", 10),
    moved(22, "authentication.k8s.io/v1beta1", &["TokenReview"], "authentication.k8s.io/v1", 6),
    moved(22, "authorization.k8s.io/v1beta1", REVIEWS, "authorization.k8s.io/v1", 6),
    moved(22, "certificates.k8s.io/v1beta1", &["CertificateSigningRequest"], "certificates.k8s.io/v1", 19),
    moved(22, "coordination.k8s.io/v1beta1", &["Lease"], "coordination.k8s.io/v1", 14),
    moved(22, "extensions/v1beta1", &["Ingress"], "networking.k8s.io/v1", 19),
    moved(22, "networking.k8s.io/v1beta1", &["Ingress", "IngressClass"], "networking.k8s.io/v1", 19),
    moved(22, "rbac.authorization.k8s.io/v1beta1", ROLES, "rbac.authorization.k8s.io/v1", 8),
    moved(22, "scheduling.k8s.io/v1beta1", &["PriorityClass"], "scheduling.k8s.io/v1", 14),
    moved(22, "storage.k8s.io/v1beta1", &["CSIDriver"], "storage.k8s.io/v1", 19),
    moved(22, "storage.k8s.io/v1beta1", &["CSINode"], "storage.k8s.io/v1", 17),
    moved(22, "storage.k8s.io/v1beta1", &["StorageClass"], "storage.k8s.io/v1", 6),
    moved(22, "storage.k8s.io/v1beta1", &["VolumeAttachment"], "storage.k8s.io/v1", 13),
    moved(25, "batch/v1beta1", &["CronJob"], "batch/v1", 21),
    moved(25, "discovery.k8s.io/v1beta1", &["EndpointSlice"], "discovery.k8s.io/v1", 21),
    moved(25, "events.k8s.io/v1beta1", &["Event"], "events.k8s.io/v1", 19),
    moved(25, "autoscaling/v2beta1", &["HorizontalPodAutoscaler"], "autoscaling/v2", 23),
    moved(25, "policy/v1beta1", &["PodDisruptionBudget"], "policy/v1", 21),
    Removal { api: "policy/v1beta1", kinds: &["PodSecurityPolicy"], gone_in: Version::new(1, 25), replacement: None },
    moved(25, "node.k8s.io/v1beta1", &["RuntimeClass"], "node.k8s.io/v1", 20),
    moved(26, "autoscaling/v2beta2", &["HorizontalPodAutoscaler"], "autoscaling/v2", 23),
    moved(26, "flowcontrol.apiserver.k8s.io/v1beta1", FLOWS, "flowcontrol.apiserver.k8s.io/v1beta2", 23),
    moved(27, "storage.k8s.io/v1beta1", &["CSIStorageCapacity"], "storage.k8s.io/v1", 24),
    moved(29, "flowcontrol.apiserver.k8s.io/v1beta2", FLOWS, FLOW_CONTROL, 29),
    moved(32, "flowcontrol.apiserver.k8s.io/v1beta3", FLOWS, FLOW_CONTROL, 29),
];
