//! Kinds of object: how people spell them, and where the API serves them.

use std::fmt;

/// A kind as one API version serves it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Resource {
    /// Empty for the core group.
    pub group: String,
    pub version: String,
    pub kind: String,
    pub plural: String,
    /// The singular and the short names.
    pub aliases: Vec<String>,
    pub namespaced: bool,
    /// Whether it has a status subresource. Only custom resources' rules depend on it.
    pub has_status: bool,
}

impl Resource {
    /// As in a manifest's `apiVersion`.
    pub fn api(&self) -> String {
        join_api(&self.group, &self.version)
    }

    /// The URL path of the collection, by segment. No namespace means all of them.
    pub fn path<'a>(&'a self, namespace: Option<&'a str>) -> Vec<&'a str> {
        let mut path = api_path(&self.group, &self.version);
        if let Some(namespace) = namespace.filter(|_| self.namespaced) {
            path.extend(["namespaces", namespace]);
        }
        path.push(&self.plural);
        path
    }

    /// `deployment.apps`, as kubectl prints it.
    pub fn label(&self) -> String {
        let kind = self.kind.to_ascii_lowercase();
        if self.group.is_empty() { kind } else { format!("{kind}.{}", self.group) }
    }

    pub fn is_core(&self, kind: &str) -> bool {
        self.group.is_empty() && self.kind == kind
    }

    pub fn is_built_in(&self) -> bool {
        is_built_in_group(&self.group)
    }

    pub fn is_called(&self, name: &str) -> bool {
        let mut names = [&self.plural, &self.kind].into_iter().chain(&self.aliases);
        names.any(|each| each.eq_ignore_ascii_case(name))
    }
}

pub fn join_api(group: &str, version: &str) -> String {
    if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") }
}

pub fn api_path<'a>(group: &'a str, version: &'a str) -> Vec<&'a str> {
    if group.is_empty() { vec!["api", version] } else { vec!["apis", group, version] }
}

/// Whether Kubernetes itself serves a group. Others under `k8s.io`, such as Gateway's, are CRDs.
pub fn is_built_in_group(group: &str) -> bool {
    const GROUPS: &str = "admissionregistration apiextensions apiregistration authentication \
        authorization certificates coordination discovery events flowcontrol.apiserver \
        internal.apiserver networking node rbac.authorization resource scheduling storage";
    match group.strip_suffix(".k8s.io") {
        Some(stem) => GROUPS.split(' ').any(|each| each == stem),
        None => matches!(group, "" | "apps" | "autoscaling" | "batch" | "extensions" | "policy"),
    }
}

/// A kind as someone named it, which the server may or may not know.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct KindName {
    /// A plural, a singular, a short name or a Kind.
    pub name: String,
    pub group: Option<String>,
    pub version: Option<String>,
}

impl KindName {
    /// Reads kubectl's `NAME[.VERSION][.GROUP]`.
    pub fn typed(text: &str) -> Self {
        let text = text.to_ascii_lowercase();
        let Some((name, rest)) = text.split_once('.') else {
            return Self { name: text, group: None, version: None };
        };
        let (version, group) = match rest.split_once('.').unwrap_or((rest, "")) {
            (version, group) if is_version(version) => (Some(version.to_owned()), group),
            _ => (None, rest),
        };
        Self { name: name.to_owned(), group: Some(group.to_owned()), version }
    }

    /// From a manifest's `apiVersion` and `kind`.
    pub fn declared(api: &str, kind: &str) -> Self {
        let (group, version) = api.split_once('/').unwrap_or(("", api));
        Self { name: kind.to_owned(), group: Some(group.into()), version: Some(version.into()) }
    }

    /// The `apiVersion`, where both of its parts were given.
    pub fn api(&self) -> Option<String> {
        Some(join_api(self.group.as_ref()?, self.version.as_ref()?))
    }

    /// As in kubectl, the start of a group will do: `ingress.networking`.
    pub fn may_be_in(&self, group: &str, version: &str) -> bool {
        let group_fits = |given: &String| match group.strip_prefix(given.as_str()) {
            Some(rest) => rest.is_empty() || (self.version.is_none() && rest.starts_with('.')),
            None => false,
        };
        self.group.as_ref().is_none_or(group_fits)
            && self.version.as_ref().is_none_or(|given| given == version)
    }

    pub fn names(&self, resource: &Resource) -> bool {
        resource.is_called(&self.name) && self.may_be_in(&resource.group, &resource.version)
    }

    /// Where current clusters serve a common kind. Trying that first saves the round trips of
    /// discovery, and a 404 there sends us to discovery after all.
    pub fn usual_resource(&self) -> Option<Resource> {
        let resources = USUAL.iter().map(|&(api, kind, plural, aliases, namespaced)| {
            let (group, version) = api.split_once('/').unwrap_or(("", api));
            Resource {
                group: group.to_owned(),
                version: version.to_owned(),
                kind: kind.to_owned(),
                plural: plural.to_owned(),
                aliases: aliases.iter().map(|&alias| alias.to_owned()).collect(),
                namespaced,
                has_status: false,
            }
        });
        resources.into_iter().find(|resource| self.names(resource))
    }
}

impl fmt::Display for KindName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        let mut parts = self.version.iter().chain(&self.group).filter(|part| !part.is_empty());
        parts.try_for_each(|part| write!(f, ".{part}"))
    }
}

/// `v1`, `v2beta1` and the like.
pub fn is_version(text: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
    let Some(rest) = text.strip_prefix('v') else { return false };
    match rest.split_once("alpha").or_else(|| rest.split_once("beta")) {
        Some((major, revision)) => is_number(major) && is_number(revision),
        None => is_number(rest),
    }
}

/// API, kind, plural, short names, and whether it is namespaced.
#[rustfmt::skip]
const USUAL: &[(&str, &str, &str, &[&str], bool)] = &[
    ("v1", "ConfigMap", "configmaps", &["cm"], true),
    ("v1", "Namespace", "namespaces", &["ns"], false),
    ("v1", "Node", "nodes", &["no"], false),
    ("v1", "PersistentVolumeClaim", "persistentvolumeclaims", &["pvc"], true),
    ("v1", "Pod", "pods", &["po"], true),
    ("v1", "Secret", "secrets", &[], true),
    ("v1", "Service", "services", &["svc"], true),
    ("v1", "ServiceAccount", "serviceaccounts", &["sa"], true),
    ("apps/v1", "DaemonSet", "daemonsets", &["ds"], true),
    ("apps/v1", "Deployment", "deployments", &["deploy"], true),
    ("apps/v1", "ReplicaSet", "replicasets", &["rs"], true),
    ("apps/v1", "StatefulSet", "statefulsets", &["sts"], true),
    ("batch/v1", "Job", "jobs", &[], true),
    ("networking.k8s.io/v1", "Ingress", "ingresses", &["ing"], true),
    ("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", &["crd", "crds"], false),
    ("apiregistration.k8s.io/v1", "APIService", "apiservices", &[], false),
];
