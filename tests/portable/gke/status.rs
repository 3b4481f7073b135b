use serde_json::json;

use crate::support::gke::{Gke, VERSION, cluster, operation, refusal};

#[test]
fn it_shows_the_cluster_its_pools_and_its_operations() {
    let gke = Gke::start([cluster("prod", "RECONCILING")]);
    gke.state().operations.push(operation("op-1", "UPGRADE_MASTER", "prod"));
    assert_eq!(
        gke.sandbox().run("status prod gone").succeeds().stdout,
        format!(
            "acme/europe-west1/prod  RECONCILING  not ready
  reason     the cluster is RECONCILING, UPGRADE_MASTER is under way
  version    {VERSION}
  endpoint   127.0.0.1
  nodes      3
  pool       default  RUNNING       {VERSION}
  operation  UPGRADE_MASTER  RUNNING  op-1

acme/gone  NOT_FOUND  not ready
  reason     the cluster does not exist
"
        )
    );
}

#[test]
fn a_missing_cluster_has_every_key() {
    let mut expected = json!({
        "name": "prod", "project": "acme", "location": "us-east1", "status": "NOT_FOUND",
        "ready": false, "reason": "the cluster does not exist", "endpoint": "", "ca_certificate": "",
        "master_version": "", "node_count": 0, "node_pools": [],
    });
    expected["clusters"] = json!([expected.clone()]);
    assert_eq!(
        Gke::start([]).sandbox().run("status gke_acme_us-east1_prod --json").succeeds().json(),
        expected
    );
}

#[test]
fn a_passing_error_is_retried() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    gke.state().faults.push_back(refusal(503, "UNAVAILABLE", "try again"));
    assert_eq!(gke.sandbox().run("status prod --json").succeeds().json()["ready"], true);
}
