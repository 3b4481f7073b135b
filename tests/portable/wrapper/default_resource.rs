use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Weak};

use serde_json::{Value, json};

use crate::support::access::{SCRIPT_NAMES, prod};
use crate::support::kubernetes::{ApiServer, status};
use crate::support::sandbox::gkehook_path;
use crate::support::server::Response;

const DELETE: &str = "delete-default-resource kube-system configmap kube-dns --json";

fn config_map(name: &str, maintainer: &str) -> Value {
    let labels = json!({ "maintained_by": maintainer });
    let metadata = json!({ "name": name, "namespace": "kube-system", "labels": labels });
    json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata })
}

fn has(api: &ApiServer, name: &str) -> bool {
    api.get("ConfigMap", "kube-system", name).is_some()
}

fn outcome(api: &ApiServer) -> Value {
    api.sandbox().run(DELETE).succeeds().json()["outcome"].clone()
}

/// A server with the default object, where `meddle` runs ahead of request number `at`.
fn meddled(at: usize, meddle: fn(&ApiServer)) -> Arc<ApiServer> {
    let api = Arc::new(ApiServer::start(34));
    api.put(config_map("kube-dns", "gke"));
    let (weak, count): (Weak<_>, _) = (Arc::downgrade(&api), AtomicUsize::new(1));
    api.intercept(move |_| {
        if count.fetch_add(1, SeqCst) == at {
            meddle(&*weak.upgrade()?);
        }
        None
    });
    api
}

#[test]
fn only_an_object_of_exactly_that_name_and_without_the_label_goes() {
    let api = ApiServer::start(34);
    api.put(config_map("kube-dns-autoscaler", "gke"));
    assert_eq!(outcome(&api), "absent");
    assert_eq!(api.server.requests().len(), 1);
    api.put(config_map("kube-dns", "terraform"));
    assert_eq!(outcome(&api), "kept");
    assert!(has(&api, "kube-dns"));
    api.put(config_map("kube-dns", "terraform-ish"));
    assert_eq!(outcome(&api), "deleted");
    assert!(!has(&api, "kube-dns") && has(&api, "kube-dns-autoscaler"));
}

#[test]
fn an_object_that_changes_after_the_check_is_checked_again() {
    let relabelled = meddled(2, |api| api.put(config_map("kube-dns", "terraform")));
    let replaced = meddled(2, |api| {
        api.delete("ConfigMap", "kube-system", "kube-dns");
        api.put(config_map("kube-dns", "terraform"));
    });
    for api in [relabelled, replaced] {
        assert_eq!(outcome(&api), "kept");
        assert!(has(&api, "kube-dns"));
    }
    let gone = meddled(2, |api| api.delete("ConfigMap", "kube-system", "kube-dns"));
    assert_eq!(outcome(&gone), "absent");
}

#[test]
fn an_object_that_the_cluster_makes_again_is_left_alone() {
    let api = meddled(3, |api| api.put(config_map("kube-dns", "gke")));
    assert_eq!(outcome(&api), "deleted");
    assert!(has(&api, "kube-dns"));
}

#[test]
fn a_finalizer_is_waited_for_and_named() {
    let api = ApiServer::start(34);
    let metadata = json!({ "name": "kube-dns", "uid": "1", "finalizers": ["acme/hold"] });
    api.intercept(move |_| Some(Response::json(200, json!({ "metadata": metadata }))));
    api.sandbox().run(&format!("{DELETE} --timeout 3s")).fails(124, "acme/hold");
}

#[test]
fn nothing_but_the_apis_own_word_counts_as_absent() {
    let api = ApiServer::start(34);
    let sandbox = api.sandbox();
    sandbox.run("delete-default-resource kube-system configmop x").fails(1, "nearest kind");
    sandbox.run("delete-default-resource kube-system cm ''").fails(2, "NAME");
    sandbox.run("delete-default-resource kube-system cm ..").fails(2, "not a valid name");
    api.intercept(|_| Some(status(403, "forbidden")));
    sandbox.run(&format!("{DELETE} -v")).fails(1, "forbidden").hides("MARKER");
    for reply in [|| Response::html(404), || Response::json(200, json!({}))] {
        api.intercept(move |_| Some(reply()));
        sandbox.run(&format!("{DELETE} --timeout 500ms")).exits(124);
    }
}

#[test]
fn it_works_inside_the_wrapper_with_no_kubectl() {
    let (gke, api) = prod();
    api.put(config_map("kube-dns", "gke"));
    let wrapper = format!("kubectl-wrapper {SCRIPT_NAMES} false false");
    let own = gkehook_path().display().to_string();
    let args: Vec<_> = wrapper.split(' ').chain([own.as_str()]).chain(DELETE.split(' ')).collect();
    gke.sandbox().gkehook(&args).succeeds();
    assert!(!has(&api, "kube-dns"));
}
