//! Which rule a kind follows, and the short rules.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Result;

use super::object::{Object, Observed};
use super::{State, by_condition, pod, workloads};
use crate::kubernetes::resource::Resource;

/// The conditions that mean ready on a kind with no rule. The first that an object has decides.
const READY_CONDITIONS: [&str; 3] = ["Ready", "Available", "Programmed"];

pub fn apply(resource: &Resource, object: &Object, observed: &Observed) -> Result<State> {
    Ok(match (resource.group.as_str(), resource.kind.as_str()) {
        ("apps" | "extensions", "Deployment") => workloads::deployment(object, observed)?,
        ("apps" | "extensions", "DaemonSet") => workloads::daemon_set(object, observed)?,
        ("apps" | "extensions", "ReplicaSet") | ("", "ReplicationController") => {
            workloads::replica_set(object, observed)?
        }
        ("apps", "StatefulSet") => workloads::stateful_set(object, observed)?,
        ("batch", "Job") => workloads::job(object, observed)?,
        ("", "Pod") => pod::judge(object, observed)?,
        ("", "Node") => by_condition(object, observed, "Ready"),
        ("", "Namespace") => by_phase(object, &["Active"], None)?,
        ("", "PersistentVolume") => by_phase(object, &["Available", "Bound"], Some("Failed"))?,
        ("", "PersistentVolumeClaim") => by_phase(object, &["Bound"], Some("Lost"))?,
        ("apiextensions.k8s.io", "CustomResourceDefinition") => definition(object, observed),
        ("apiregistration.k8s.io", "APIService") => by_condition(object, observed, "Available"),
        ("certificates.k8s.io", "CertificateSigningRequest") => signing(object, observed)?,
        ("storage.k8s.io", "VolumeAttachment") => attachment(object)?,
        _ if is_load_balanced(resource, object)? => match load_balancer(object)? {
            Some(_) => State::Ready,
            None => State::pending("its load balancer has no address yet"),
        },
        _ => by_convention(resource, object, observed),
    })
}

fn by_convention(resource: &Resource, object: &Object, observed: &Observed) -> State {
    if let Some(name) = READY_CONDITIONS.iter().find(|name| observed.condition(name).is_some()) {
        return by_condition(object, observed, name);
    }
    if resource.is_built_in() || !resource.has_status {
        return State::Ready;
    }
    let names: Vec<_> = observed.conditions.iter().map(|each| each.name.as_str()).collect();
    State::Unclear(match names[..] {
        [] => "it has no condition yet".to_owned(),
        _ => format!("none of its conditions ({}) is known to mean ready", names.join(", ")),
    })
}

fn by_phase(object: &Object, ready: &[&str], failed: Option<&str>) -> Result<State> {
    #[derive(Deserialize)]
    struct Status {
        phase: Option<String>,
    }
    let Some(phase) = object.status::<Status>()?.phase else {
        return Ok(State::pending("it has no phase yet"));
    };
    let why = format!("its phase is {phase}");
    Ok(match phase.as_str() {
        phase if ready.contains(&phase) => State::Ready,
        phase if failed == Some(phase) => State::Failed(why),
        _ => State::Pending(why),
    })
}

fn definition(object: &Object, observed: &Observed) -> State {
    let refused = |name| observed.condition(name).filter(|condition| condition.is("False"));
    let not_established = refused("Established").filter(|each| each.reason != "Installing");
    match refused("NamesAccepted").or(not_established) {
        Some(condition) => State::Failed(condition.describe()),
        None => by_condition(object, observed, "Established"),
    }
}

fn signing(object: &Object, observed: &Observed) -> Result<State> {
    #[derive(Deserialize)]
    struct Status {
        certificate: Option<IgnoredAny>,
    }
    if let Some(refusal) = observed.holding("Denied").or(observed.holding("Failed")) {
        return Ok(State::Failed(refusal.describe()));
    }
    let certificate = object.status::<Status>()?.certificate;
    Ok(certificate.map_or(State::pending("no certificate is issued yet"), |_| State::Ready))
}

fn attachment(object: &Object) -> Result<State> {
    #[derive(Deserialize)]
    struct Status {
        #[serde(default)]
        attached: bool,
    }
    let Status { attached } = object.status()?;
    Ok(if attached { State::Ready } else { State::pending("not attached yet") })
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ServiceSpec {
    r#type: String,
    #[serde(rename = "clusterIP")]
    cluster_ip: String,
    #[serde(rename = "externalName")]
    external_name: String,
}

fn is_load_balanced(resource: &Resource, object: &Object) -> Result<bool> {
    Ok(match (resource.group.as_str(), resource.kind.as_str()) {
        ("", "Service") => object.spec::<ServiceSpec>()?.r#type == "LoadBalancer",
        ("networking.k8s.io" | "extensions", "Ingress") => true,
        _ => false,
    })
}

fn load_balancer(object: &Object) -> Result<Option<String>> {
    let status: serde_json::Value = object.status()?;
    let points = crate::kubernetes::yaml::items(&status["loadBalancer"]["ingress"]);
    let addresses = points.iter().flat_map(|point| [&point["ip"], &point["hostname"]]);
    Ok(addresses.into_iter().find_map(crate::kubernetes::yaml::text))
}

/// Where a Service or an Ingress is reached, which may be empty. Other kinds have no address.
pub fn address(resource: &Resource, object: &Object) -> Option<String> {
    if is_load_balanced(resource, object).ok()? {
        return Some(load_balancer(object).ok()?.unwrap_or_default());
    }
    if !resource.is_core("Service") {
        return None;
    }
    let spec: ServiceSpec = object.spec().ok()?;
    Some(match spec.cluster_ip.as_str() {
        "" | "None" => spec.external_name,
        _ => spec.cluster_ip,
    })
}
