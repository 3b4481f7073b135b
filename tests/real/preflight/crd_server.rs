//! Enough of a Kubernetes API for the kubernetes provider to plan manifests.

use serde_json::{Value, json};

use crate::support::gke::Gke;
use crate::support::server::Response;

pub fn serve(gke: &Gke) {
    gke.route(|request| Some(Response::json(200, kubernetes(&request.path)?)));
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
