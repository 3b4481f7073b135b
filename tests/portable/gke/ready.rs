use serde_json::json;

use super::{assert_waits_it_out, wait_for_prod};
use crate::support::gke::{Gke, cluster, operation, operation_in, pool};

#[test]
fn a_ready_cluster_takes_two_requests_and_no_gcloud() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    let run = wait_for_prod(&gke, "").succeeds();
    assert_eq!(
        (run.stdout.as_str(), run.stderr.as_str()),
        ("acme/europe-west1/prod is ready\n", "")
    );
    assert_eq!(gke.server.requests().len(), 2);
}

#[test]
fn busy_and_unknown_statuses_are_pending() {
    for status in ["PROVISIONING", "RECONCILING", "STATUS_UNSPECIFIED", "HIBERNATING", ""] {
        let gke = Gke::start([cluster("prod", status)]);
        gke.after(5, |state| state.set_status("prod", "RUNNING"));
        assert_waits_it_out(&gke, "").says(&format!("the cluster is {status}"));
    }
}

#[test]
fn a_pool_that_is_being_built_is_pending() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    gke.state().cluster("prod")["nodePools"] =
        json!([pool("a", "RUNNING"), pool("b", "PROVISIONING")]);
    gke.after(5, |state| state.cluster("prod")["nodePools"][1]["status"] = "RUNNING".into());
    assert_waits_it_out(&gke, "").says("pool b is PROVISIONING");
}

#[test]
fn an_unfinished_operation_on_a_running_cluster_is_pending() {
    for (target, status) in [
        ("prod", "PENDING"),
        ("prod/nodePools/default", "ABORTING"),
        ("prod/nodePools/default/node/n1", "NEW"),
    ] {
        let gke = Gke::start([cluster("prod", "RUNNING")]);
        gke.state().operations.push(operation("op-1", "AUTO_REPAIR_NODES", target));
        gke.state().operation("op-1")["status"] = status.into();
        gke.after(5, |state| state.finish("op-1"));
        assert_waits_it_out(&gke, "").says("AUTO_REPAIR_NODES");
    }
}

#[test]
fn an_operation_that_follows_another_is_seen() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    gke.state().operations.push(operation("op-1", "UPGRADE_MASTER", "prod"));
    gke.after(4, |state| {
        state.finish("op-1");
        state.operations.push(operation("op-2", "UPGRADE_NODES", "prod/nodePools/default"));
        let metrics = json!([{ "name": "NODES_TOTAL", "intValue": "3" }, { "name": "NODES_DONE", "intValue": "1" }]);
        state.operation("op-2")["progress"] = json!({ "metrics": metrics });
    });
    gke.after(12, |state| state.finish("op-2"));
    assert_waits_it_out(&gke, "").says("UPGRADE_NODES on pool default is under way (1/3)");
}

#[test]
fn other_clusters_operations_and_old_failures_change_nothing() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    gke.state().operations = vec![
        operation("longer-name", "UPGRADE_MASTER", "prod-2"),
        operation("pool-of-that-name", "UPGRADE_NODES", "other/nodePools/prod"),
        operation_in("europe-west1-b", "elsewhere", "DELETE_CLUSTER", "prod"),
        operation("old", "UPGRADE_MASTER", "prod"),
    ];
    gke.state().fail("old", "last week's failure");
    wait_for_prod(&gke, "--timeout 20s").succeeds();
    super::wait(&gke, "prod --timeout 20s").succeeds();
}

#[test]
fn an_operation_that_fails_gives_its_reason() {
    for field in ["error", "statusMessage"] {
        let gke = Gke::start([cluster("prod", "RUNNING")]);
        gke.state().operations.push(operation("op-1", "UPDATE_CLUSTER", "prod"));
        gke.after(4, move |state| {
            state.finish("op-1");
            state.operation("op-1")[field] = if field == "error" {
                json!({ "message": "the webhook refused" })
            } else {
                json!("the webhook refused")
            };
        });
        wait_for_prod(&gke, "").fails(1, "UPDATE_CLUSTER (op-1) failed: the webhook refused");
    }
}

#[test]
fn final_states_fail_at_once_with_gkes_reason() {
    for status in ["ERROR", "DEGRADED"] {
        let gke = Gke::start([cluster("prod", status)]);
        gke.state().cluster("prod")["conditions"] =
            json!([{ "message": "the KMS key is\ndisabled" }]);
        wait_for_prod(&gke, "")
            .fails(1, &format!("{status}: the KMS key is disabled"))
            .says("hint:");
    }
    wait_for_prod(&Gke::start([cluster("prod", "STOPPING")]), "").fails(1, "being deleted");
}

#[test]
fn a_known_late_error_gets_its_fix_as_the_hint() {
    let gke = Gke::start([cluster("prod", "ERROR")]);
    gke.state().operations.push(operation("op-1", "CREATE_CLUSTER", "prod"));
    let message = "Workload Identity is not supported on Windows nodes";
    gke.state().fail("op-1", message);
    wait_for_prod(&gke, "").fails(1, message).says("GCE_METADATA");
}

#[test]
fn a_broken_pool_fails_unless_an_operation_could_mend_it() {
    let broken = |target: &str| {
        let gke = Gke::start([cluster("prod", "RUNNING")]);
        gke.state().cluster("prod")["nodePools"] =
            json!([pool("web", "RUNNING_WITH_ERROR"), pool("db", "RUNNING")]);
        gke.state().cluster("prod")["nodePools"][0]["statusMessage"] = "2 nodes are down".into();
        gke.state().operations.push(operation("op-1", "AUTO_REPAIR_NODES", target));
        gke
    };
    wait_for_prod(&broken("prod/nodePools/db"), "")
        .fails(1, "pool web is in RUNNING_WITH_ERROR: 2 nodes are down");
    for target in ["prod", "prod/nodePools/web"] {
        let gke = broken(target);
        gke.after(5, |state| {
            state.finish("op-1");
            state.cluster("prod")["nodePools"][0]["status"] = "RUNNING".into();
        });
        assert_waits_it_out(&gke, "");
    }
}

#[test]
fn a_repair_that_ends_between_two_replies_is_no_failure() {
    for moment in 1..6 {
        let gke = Gke::start([cluster("prod", "DEGRADED")]);
        gke.state().operations.push(operation("op-1", "REPAIR_CLUSTER", "prod"));
        gke.after(moment, |state| {
            state.finish("op-1");
            state.set_status("prod", "RUNNING");
        });
        assert_waits_it_out(&gke, "");
    }
}

#[test]
fn stable_starts_again_after_a_relapse() {
    let gke = Gke::start([cluster("prod", "PROVISIONING")]);
    gke.after(2, |state| state.set_status("prod", "RUNNING"));
    gke.after(7, |state| state.set_status("prod", "RECONCILING"));
    gke.after(14, |state| state.set_status("prod", "RUNNING"));
    assert_waits_it_out(&gke, "--stable 3s").says("RECONCILING");
    let requests = gke.server.requests();
    assert!((requests.last().unwrap().at - requests[14].at).as_secs() >= 3);
}

#[test]
fn without_permission_for_operations_statuses_decide_with_one_warning() {
    let gke = Gke::start([cluster("prod", "RECONCILING")]);
    gke.state().denied = vec!["container.operations.list", "container.operations.get"];
    gke.after(20, |state| state.set_status("prod", "RUNNING"));
    let run = assert_waits_it_out(&gke, "").says("container.operations.list");
    assert_eq!(run.stderr.matches("warning:").count(), 1);
    assert_eq!(wait_for_prod(&gke, "--quiet").succeeds().stderr, "");
}

#[test]
fn an_operation_that_can_be_listed_but_not_read_is_still_followed() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    gke.state().denied = vec!["container.operations.get"];
    gke.state().operations.push(operation("op-1", "UPGRADE_MASTER", "prod"));
    gke.after(8, |state| state.finish("op-1"));
    assert_waits_it_out(&gke, "");
}
