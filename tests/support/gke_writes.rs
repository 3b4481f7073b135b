//! Lets the real Google provider make and delete clusters and pools in the simulator.

use serde_json::{Value, json};

use super::gke::{State, VERSION, operation_in, refusal};
use super::server::{Request, Response};

/// Answers a write, or a read of a pool. Each operation is done at once.
pub fn answer(state: &mut State, request: &Request, location: &str, path: &[&str]) -> Response {
    let missing = || refusal(404, "NOT_FOUND", "Not found.");
    let pools = |state: &mut State, name: &str| {
        let index = state.clusters.iter().position(|cluster| cluster["name"] == name)?;
        Some((index, state.clusters[index]["nodePools"].as_array().cloned().unwrap_or_default()))
    };
    let (kind, target) = match (request.method.as_str(), path) {
        ("POST", []) => {
            let made = created(request.json()["cluster"].take(), location, request.header("host"));
            let name = made["name"].as_str().unwrap().to_owned();
            state.clusters.push(made);
            ("CREATE_CLUSTER", name)
        }
        ("DELETE", [name]) => {
            state.clusters.retain(|cluster| cluster["name"] != *name);
            ("DELETE_CLUSTER", name.to_string())
        }
        (method, [name, "nodePools", rest @ ..]) => {
            let Some((index, mut pools)) = pools(state, name) else { return missing() };
            let (kind, pool_name) = match (method, rest) {
                ("GET", []) => return Response::json(200, json!({ "nodePools": pools })),
                ("GET", [wanted]) => {
                    let found = pools.into_iter().find(|pool| pool["name"] == *wanted);
                    return found.map_or_else(missing, |pool| Response::json(200, pool));
                }
                ("POST", []) => {
                    let asked = request.json()["nodePool"].take();
                    let pool_name = asked["name"].as_str().unwrap().to_owned();
                    pools.push(running(asked, &state.clusters[index]));
                    ("CREATE_NODE_POOL", pool_name)
                }
                ("DELETE", [unwanted]) => {
                    pools.retain(|pool| pool["name"] != *unwanted);
                    ("DELETE_NODE_POOL", unwanted.to_string())
                }
                _ => return missing(),
            };
            state.clusters[index]["nodePools"] = pools.into();
            (kind, format!("{name}/nodePools/{pool_name}"))
        }
        _ => return refusal(400, "INVALID_ARGUMENT", "The simulator has no such call."),
    };
    let mut operation =
        operation_in(location, &format!("operation-{}", state.operations.len()), kind, &target);
    operation["status"] = "DONE".into();
    state.operations.push(operation.clone());
    Response::json(200, operation)
}

fn with_defaults(mut value: Value, defaults: Value) -> Value {
    for (key, default) in defaults.as_object().unwrap() {
        value.as_object_mut().unwrap().entry(key).or_insert(default.clone());
    }
    value
}

/// Its endpoint is the simulator too.
fn created(asked: Value, location: &str, endpoint: &str) -> Value {
    let version = asked.get("initialClusterVersion").cloned().unwrap_or(VERSION.into());
    let defaults = json!({
        "status": "RUNNING",
        "location": location,
        "locations": [location],
        "endpoint": endpoint,
        "currentMasterVersion": version,
        "currentNodeVersion": version,
        "masterAuth": { "clusterCaCertificate": "Q0E=" },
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
