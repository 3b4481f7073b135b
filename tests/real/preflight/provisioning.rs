//! Enough of GKE's and Kubernetes' APIs for the providers to create clusters and plan manifests.

use std::collections::BTreeMap;
use std::sync::Mutex;

use serde_json::{Value, json};

use crate::support::gke::{Gke, VERSION, refusal};
use crate::support::server::{Request, Response};

/// Each cluster's endpoint is the simulator too.
pub fn accept_writes(gke: &Gke) {
    let (clusters, endpoint) = (Mutex::new(BTreeMap::new()), gke.server.address.to_string());
    gke.route(move |request| {
        let body = container(&mut clusters.lock().unwrap(), request, &endpoint);
        Some(Response::json(200, body.or_else(|| kubernetes(&request.path))?))
    });
    gke.route(|request| {
        request.path.contains("/nodePools/").then(|| refusal(404, "NOT_FOUND", "No such pool."))
    });
}

fn container(
    clusters: &mut BTreeMap<String, Value>,
    request: &Request,
    endpoint: &str,
) -> Option<Value> {
    let segments: Vec<&str> = request.path.strip_prefix("/v1/projects/")?.split('/').collect();
    let [_, _, location, "clusters", ref rest @ ..] = segments[..] else { return None };
    let pools = |cluster: &Value| cluster["nodePools"].as_array().unwrap().clone();
    match (&*request.method, rest) {
        ("POST", []) => {
            let cluster = created(request.json()["cluster"].take(), location, endpoint);
            clusters.insert(cluster["name"].as_str()?.into(), cluster);
        }
        ("POST", [name, "nodePools"]) => {
            let cluster = clusters.get_mut(*name)?;
            let pool = running(request.json()["nodePool"].take(), cluster);
            cluster["nodePools"].as_array_mut()?.push(pool);
        }
        ("DELETE", [name, "nodePools", pool]) => {
            clusters.get_mut(*name)?["nodePools"].as_array_mut()?.retain(|it| it["name"] != *pool);
        }
        ("GET", [name]) => return clusters.get(*name).cloned(),
        ("GET", [name, "nodePools"]) => {
            return Some(json!({ "nodePools": pools(clusters.get(*name)?) }));
        }
        ("GET", [name, "nodePools", pool]) => {
            return pools(clusters.get(*name)?).into_iter().find(|it| it["name"] == *pool);
        }
        _ => return None,
    }
    Some(json!({ "name": "operation-1", "status": "DONE" }))
}

fn with_defaults(mut value: Value, defaults: Value) -> Value {
    for (key, default) in defaults.as_object().unwrap() {
        value.as_object_mut().unwrap().entry(key).or_insert(default.clone());
    }
    value
}

fn created(asked: Value, location: &str, endpoint: &str) -> Value {
    let version = asked.get("initialClusterVersion").cloned().unwrap_or(VERSION.into());
    let defaults = json!({
        "status": "RUNNING",
        "location": location,
        "locations": [location],
        "endpoint": endpoint,
        "currentMasterVersion": version,
        "currentNodeVersion": version,
        "masterAuth": {},
        "legacyAbac": {},
        "nodeConfig": {},
        "releaseChannel": { "channel": "REGULAR" },
    });
    let mut cluster = with_defaults(asked, defaults);
    cluster["networkConfig"]["network"] = cluster["network"].clone();
    let pool = json!({ "name": "default-pool", "config": cluster["nodeConfig"] });
    cluster["nodePools"] = json!([running(pool, &cluster)]);
    cluster
}

fn running(pool: Value, cluster: &Value) -> Value {
    let defaults = json!({
        "status": "RUNNING",
        "version": cluster["currentMasterVersion"],
        "locations": cluster["locations"],
        "config": {},
        "management": { "autoUpgrade": true, "autoRepair": true },
    });
    with_defaults(pool, defaults)
}

/// A cluster that serves both versions of CustomResourceDefinition, as 1.16 to 1.21 did.
fn kubernetes(path: &str) -> Option<Value> {
    const GROUP: &str = "apiextensions.k8s.io";
    const KIND: &str = "CustomResourceDefinition";
    const METADATA: &str = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";
    let versions = ["v1", "v1beta1"];
    let object = |properties| json!({ "type": "object", "properties": properties });
    let text = json!({ "type": "string" });
    let metadata = object(json!({ "name": text }));
    let mut definition = object(json!({ "apiVersion": text, "kind": text, "metadata": metadata }));
    definition["x-kubernetes-group-version-kind"] =
        json!(versions.map(|version| json!({ "group": GROUP, "version": version, "kind": KIND })));
    let listed =
        versions.map(|it| json!({ "groupVersion": format!("{GROUP}/{it}"), "version": it }));
    Some(match path {
        "/api" => json!({ "kind": "APIVersions", "versions": [] }),
        "/apis" => {
            json!({ "kind": "APIGroupList", "groups": [{ "name": GROUP, "versions": listed }] })
        }
        "/openapi/v2" => {
            json!({ "swagger": "2.0", "definitions": { KIND: definition, METADATA: metadata } })
        }
        _ if path.ends_with("/customresourcedefinitions") => {
            json!({ "apiVersion": format!("{GROUP}/v1"), "kind": format!("{KIND}List"), "items": [] })
        }
        _ => json!({
            "kind": "APIResourceList",
            "groupVersion": path.strip_prefix("/apis/")?,
            "resources": [{ "name": "customresourcedefinitions", "kind": KIND, "verbs": ["list"] }],
        }),
    })
}
