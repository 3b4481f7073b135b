use std::time::Duration;

use super::{assert_waits_it_out, wait};
use crate::support::gke::{Gke, cluster, cluster_in, operation, refusal};

#[test]
fn a_hundred_clusters_take_the_requests_of_one() {
    let names: Vec<String> = (0..100).map(|n| format!("c{n}")).collect();
    let zones = ["us-east1", "europe-west1-b"].iter().cycle();
    let gke =
        Gke::start(names.iter().zip(zones).map(|(name, zone)| cluster_in(zone, name, "RUNNING")));
    let result = wait(&gke, &format!("{} --json", names.join(" "))).succeeds().json();
    assert_eq!(result["clusters"].as_array().unwrap().len(), 100);
    assert_eq!(result["clusters"][99]["name"], "c99");
    assert_eq!(result.as_object().unwrap().keys().collect::<Vec<_>>(), ["ready", "clusters"]);
    assert_eq!(gke.server.requests().len(), 2);
}

#[test]
fn several_clusters_wait_for_the_last_and_fail_with_the_first() {
    let gke =
        Gke::start([cluster("a", "RUNNING"), cluster("b", "PROVISIONING"), cluster("c", "ERROR")]);
    wait(&gke, "a b c").fails(1, "c: the cluster is in ERROR");
    gke.after(10, |state| state.set_status("b", "RUNNING"));
    wait(&gke, "a b").succeeds();
    assert!(gke.has_played_out());
}

#[test]
fn a_caller_who_may_not_list_clusters_reads_each() {
    let gke = Gke::start([cluster("a", "RUNNING"), cluster("b", "RUNNING")]);
    gke.state().denied = vec!["container.clusters.list"];
    wait(&gke, "a b --location europe-west1").succeeds();
    wait(&gke, "a b").fails(1, "container.clusters.list");
}

#[test]
fn it_polls_what_blocks_and_still_notices_the_rest() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    gke.state().operations.push(operation("op-1", "UPGRADE_MASTER", "prod"));
    gke.after(30, |state| state.set_status("prod", "ERROR"));
    super::wait_for_prod(&gke, "").fails(1, "the cluster is in ERROR");
    let requests = gke.server.requests();
    let of_operation = requests[..30].iter().filter(|request| request.path.ends_with("/op-1"));
    assert!(of_operation.count() >= 20);
}

#[test]
fn retry_after_is_honoured() {
    let gke = Gke::start([cluster("prod", "PROVISIONING")]);
    gke.after(2, |state| {
        state
            .faults
            .push_back(refusal(429, "RESOURCE_EXHAUSTED", "").with_header("Retry-After", "2"))
    });
    gke.after(3, |state| state.set_status("prod", "RUNNING"));
    assert_waits_it_out(&gke, "");
    let requests = gke.server.requests();
    assert!(requests[3].at - requests[2].at >= Duration::from_secs(2));
}
