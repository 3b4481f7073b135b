use super::{assert_waits_it_out, wait_for_prod};
use crate::support::gke::{Gke, cluster, operation};

#[test]
fn usable_does_not_wait_for_an_upgrade_and_says_that_it_is_not_ready() {
    for status in ["RUNNING", "RECONCILING", "DEGRADED"] {
        let gke = Gke::start([cluster("prod", status)]);
        gke.state().operations.push(operation("op-1", "UPGRADE_MASTER", "prod"));
        let result = wait_for_prod(&gke, "--until usable --json").succeeds().json();
        assert_eq!((&result["status"], &result["ready"]), (&status.into(), &false.into()));
    }
}

#[test]
fn usable_waits_for_provisioning_and_fails_on_ruin() {
    let gke = Gke::start([cluster("prod", "PROVISIONING")]);
    gke.after(5, |state| state.set_status("prod", "RECONCILING"));
    assert_waits_it_out(&gke, "--until usable");
    for status in ["ERROR", "STOPPING"] {
        wait_for_prod(&Gke::start([cluster("prod", status)]), "--until usable").fails(1, status);
    }
    wait_for_prod(&Gke::start([]), "--until usable").fails(1, "does not exist");
}

#[test]
fn idle_accepts_a_broken_or_missing_cluster() {
    for clusters in [vec![cluster("prod", "ERROR")], vec![cluster("prod", "DEGRADED")], vec![]] {
        wait_for_prod(&Gke::start(clusters), "--until idle").succeeds().prints("is idle");
    }
}

#[test]
fn idle_waits_for_operations_even_if_they_fail() {
    let gke = Gke::start([cluster("prod", "ERROR")]);
    gke.state().operations.push(operation("op-1", "REPAIR_CLUSTER", "prod"));
    gke.after(5, |state| state.fail("op-1", "beyond repair"));
    assert_waits_it_out(&gke, "--until idle");
}

#[test]
fn idle_waits_for_a_status_that_is_not_at_rest() {
    let gke = Gke::start([cluster("prod", "STOPPING")]);
    gke.after(5, |state| state.clusters.clear());
    assert_waits_it_out(&gke, "--until idle");
}

#[test]
fn deleted_waits_until_the_cluster_is_gone() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    gke.after(4, |state| state.set_status("prod", "STOPPING"));
    gke.after(8, |state| state.clusters.clear());
    assert_eq!(assert_waits_it_out(&gke, "--until deleted --json").json()["status"], "NOT_FOUND");
}

#[test]
fn deleted_fails_with_the_deletion() {
    let gke = Gke::start([cluster("prod", "STOPPING")]);
    gke.state().operations.push(operation("op-1", "DELETE_CLUSTER", "prod"));
    gke.after(5, |state| state.fail("op-1", "the network is in use"));
    wait_for_prod(&gke, "--until deleted").fails(1, "the network is in use");
}

#[test]
fn await_creation_waits_through_a_replacement() {
    for location in ["--location europe-west1", ""] {
        let gke = Gke::start([cluster("prod", "STOPPING")]);
        gke.after(4, |state| state.clusters.clear());
        gke.after(8, |state| state.clusters.push(cluster("prod", "PROVISIONING")));
        gke.after(12, |state| state.set_status("prod", "RUNNING"));
        super::wait(&gke, &format!("prod --await-creation {location}"))
            .succeeds()
            .says("does not exist yet");
        assert!(gke.has_played_out());
    }
}
