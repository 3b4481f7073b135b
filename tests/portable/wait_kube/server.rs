//! With no resource.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::{start, wait};
use crate::support::kubernetes::{ApiServer, kubeconfig, status};
use crate::support::server::Response;

/// Makes `change` just before the third request for `path`.
fn on_third_request(api: &Arc<ApiServer>, path: &'static str, change: fn(&ApiServer)) {
    let (weak, count) = (Arc::downgrade(api), AtomicUsize::new(0));
    api.intercept(move |request| {
        if request.path == path && count.fetch_add(1, Ordering::SeqCst) == 2 {
            change(&*weak.upgrade()?);
        }
        None
    });
}

#[test]
fn a_ready_server_gives_its_version() {
    let api = ApiServer::start(34);
    let sandbox = api.sandbox();
    assert_eq!(
        wait(&sandbox, "--json").succeeds().json(),
        json!({ "ready": true, "server_version": "v1.34.12-gke.2", "count": 0, "objects": [] })
    );
    assert_eq!(
        sandbox.external("wait kube", json!({ "min_version": "1.16" })).succeeds().json(),
        json!({ "ready": "true", "server_version": "v1.34.12-gke.2", "count": "0", "objects": "[]" })
    );
}

#[test]
fn waits_through_resets_and_outages_and_failing_checks() {
    let api = Arc::new(ApiServer::start(34));
    api.state().failing_checks = vec!["etcd", "poststarthook/rbac/bootstrap-roles"];
    let (weak, count) = (Arc::downgrade(&api), AtomicUsize::new(0));
    api.intercept(move |request| match request.path.as_str() {
        "/readyz" => match count.fetch_add(1, Ordering::SeqCst) {
            0 => Some(Response::Reset),
            1 => Some(status(503, "starting")),
            2 => None,
            _ => weak.upgrade().map(|api| api.state().failing_checks.clear()).and(None),
        },
        _ => None,
    });
    let run = wait(&api.sandbox(), "").succeeds().says("starting (503");
    run.says("these checks fail: etcd, poststarthook/rbac/bootstrap-roles");
}

#[test]
fn a_healthy_server_that_does_not_know_us_is_not_ready() {
    let api = ApiServer::start(34);
    let sandbox = api.sandbox();
    sandbox.write("anonymous", kubeconfig(&api.server.url, &api.ca, json!({})).to_string());
    start(&sandbox, "--kubeconfig anonymous").shows("system:anonymous");
}

#[test]
fn a_proxys_page_is_not_a_ready_server() {
    let api = ApiServer::start(34);
    api.intercept(|request| (request.path == "/readyz").then(|| Response::html(200)));
    start(&api.sandbox(), "").shows("a web page");
}

#[test]
fn an_endpoint_that_never_answers_ends_at_the_deadline() {
    let api = ApiServer::start(34);
    api.intercept(|_| Some(Response::Stall));
    let started = std::time::Instant::now();
    wait(&api.sandbox(), "--timeout 1").fails(124, "timed out after 1s").says("got no answer");
    assert!(started.elapsed().as_secs() < 15);
}

#[test]
fn an_old_cluster_is_told_what_it_lacks() {
    let api = ApiServer::start(15);
    let sandbox = api.sandbox();
    wait(&sandbox, "--api apiextensions.k8s.io/v1beta1/CustomResourceDefinition").succeeds();
    wait(&sandbox, "--server-side-apply")
        .fails(1, "this cluster is 1.15; server-side apply needs 1.16");
    wait(&sandbox, "--api apiextensions.k8s.io/v1").fails(1, "this cluster is 1.15; it needs 1.16");
    start(&sandbox, "--min-version 1.16").shows("1.15.12, not yet 1.16");
}

#[test]
fn an_upgrade_is_waited_for_with_all_that_it_brings() {
    let api = Arc::new(ApiServer::start(15));
    on_third_request(&api, "/version", |api| api.state().minor = 16);
    let args = "--min-version 1.16 --server-side-apply --api apiextensions.k8s.io/v1";
    wait(&api.sandbox(), args).succeeds().prints("v1.16.12");
    assert_eq!(api.get("ConfigMap", "default", "gkehook-dry-run"), None);
}

#[test]
fn server_side_apply_is_inferred_for_a_caller_who_may_not_try_it() {
    for (minor, code) in [(15, 1), (16, 0)] {
        let api = ApiServer::start(minor);
        api.intercept(|request| (request.method == "PATCH").then(|| status(403, "forbidden")));
        wait(&api.sandbox(), "--server-side-apply").exits(code).says("inferred from the version");
    }
}

#[test]
fn a_removed_api_names_its_replacement() {
    let api = ApiServer::start(34);
    let sandbox = api.sandbox();
    wait(&sandbox, "--api batch/v1beta1")
        .fails(1, "1.25 removed it")
        .says("use batch/v1 for CronJob");
    wait(&sandbox, "--api extensions/v1beta1/Ingress")
        .fails(1, "use networking.k8s.io/v1 for Ingress");
    wait(&sandbox, "--api extensions/v1beta1/PodSecurityPolicy").fails(1, "Pod Security Admission");
    wait(&sandbox, "--api apps/v1/Deploymnet").fails(1, "no add-on can");
    let manifest = "{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition, metadata: {name: a}}";
    sandbox.write("crd.yaml", manifest);
    wait(&sandbox, "-f crd.yaml")
        .fails(1, "1.22 removed it")
        .says("use apiextensions.k8s.io/v1 for");
}

#[test]
fn an_api_that_a_crd_may_bring_is_waited_for() {
    let api = Arc::new(ApiServer::start(34));
    on_third_request(&api, "/apis/gateway.networking.k8s.io/v1", |api| {
        api.state().custom_kinds.push(("gateway.networking.k8s.io/v1", "Gateway", "gateways"));
    });
    let run = wait(&api.sandbox(), "--api v1/Pod --api gateway.networking.k8s.io/v1/Gateway");
    run.succeeds().says("Gateway: not served yet");
}
