//! What a wait for objects survives.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::json;

use super::{node, start, wait, while_watching, with_condition};
use crate::support::kubernetes::{ApiServer, TOKEN, kubeconfig, status};

use crate::support::server::Response;

#[test]
fn an_expired_watch_is_mended_by_a_new_list() {
    let api = ApiServer::start(34);
    let change = || api.behind_expired_watches(|state| state.put(node("a", true)));
    while_watching(&api, "node/a --verbose", 1, change).succeeds().says("too old resource version");
}

#[test]
fn a_watch_that_ends_goes_on_from_its_bookmark_with_no_new_list() {
    let api = ApiServer::start(34);
    api.intercept(|request| {
        let from = request.query.get("resourceVersion")?.clone();
        let mut ready = node("a", true);
        ready["metadata"]["resourceVersion"] = "8".into();
        Some(Response::Stream(Box::new(move |out| match from.as_str() {
            "7" => format!("{}\n", json!({ "type": "ADDED", "object": ready })).as_bytes().chunks(9).try_for_each(|piece| out.write_all(piece)),
            _ => {
                std::thread::sleep(Duration::from_millis(1100));
                writeln!(out, "{}", json!({ "type": "BOOKMARK", "object": { "metadata": { "resourceVersion": "7" } } }))
            }
        })))
    });
    wait(&api.sandbox(), "node/a").succeeds();
    assert_eq!(api.server.requests().iter().filter(|r| r.query.contains_key("limit")).count(), 1);
}

#[test]
fn success_never_rests_on_a_watch_that_has_gone_silent() {
    let api = ApiServer::start(34);
    api.put(node("a", true));
    api.intercept(|request| {
        let is_dead =
            request.query.contains_key("watch") && request.query["fieldSelector"].ends_with("=a");
        is_dead.then_some(Response::Stall)
    });
    let sandbox = api.sandbox();
    let waiting = start(&sandbox, "node/a node/b");
    api.await_watches(1);
    api.put(node("a", false));
    api.put(node("b", true));
    waiting.shows("node/a: Ready is False");
}

#[test]
fn a_moment_of_not_being_ready_restarts_the_hold() {
    let api = ApiServer::start(34);
    api.put(node("a", true));
    let mut relapsed = None;
    let run = while_watching(&api, "nodes --stable 2", 1, || {
        relapsed = Some(std::time::Instant::now());
        api.state().put(node("a", false));
        api.put(node("a", true));
    });
    run.succeeds().says("Ready is False");
    assert!(relapsed.unwrap().elapsed() >= Duration::from_secs(2));
}

#[test]
fn a_renewed_token_is_picked_up() {
    let api = ApiServer::start(34);
    let sandbox = api.sandbox();
    sandbox.write(
        "kube/config",
        kubeconfig(&api.server.url, &api.ca, json!({ "tokenFile": "token" })).to_string(),
    );
    sandbox.write("kube/token", format!("{TOKEN}\r\n"));
    let waiting = start(&sandbox, "node/a --kubeconfig kube/config --verbose");
    api.await_watches(1);
    sandbox.write("kube/token", "MARKER-renewed");
    api.behind_expired_watches(|state| {
        state.tokens = vec!["MARKER-renewed".into()];
        state.put(node("a", true));
    });
    waiting.end().succeeds().hides("MARKER");
}

#[test]
fn a_new_kind_is_found_beside_a_broken_aggregated_api() {
    let api = Arc::new(ApiServer::start(34));
    api.state().broken_apis.push("metrics.k8s.io/v1beta1");
    api.put(with_condition("Widget", "w", "Ready", "True"));
    let (weak, count) = (Arc::downgrade(&api), AtomicUsize::new(0));
    api.intercept(move |request| {
        if request.path == "/apis" && count.fetch_add(1, Ordering::SeqCst) == 2 {
            weak.upgrade()?.state().custom_kinds.push(("example.com/v1", "Widget", "widgets"));
        }
        None
    });
    wait(&api.sandbox(), "widget/w").succeeds().says("no such kind yet");
}

#[test]
fn a_caller_who_may_only_get_or_only_list_is_served_by_polling() {
    for (denied, args) in [("limit", "node/a"), ("watch", "nodes")] {
        let api = Arc::new(ApiServer::start(34));
        let (weak, count) = (Arc::downgrade(&api), AtomicUsize::new(0));
        api.intercept(move |request| {
            if count.fetch_add(1, Ordering::SeqCst) == 6 {
                weak.upgrade()?.put(node("a", true));
            }
            request.query.contains_key(denied).then(|| status(403, "forbidden"))
        });
        wait(&api.sandbox(), args).succeeds().hides("forbidden");
        let requests = api.server.requests();
        assert_eq!(requests.iter().filter(|request| request.query.contains_key(denied)).count(), 1);
    }
}

#[test]
fn a_bad_selector_fails_at_once_with_the_servers_words() {
    let api = ApiServer::start(34);
    api.intercept(|request| {
        request.query.get("labelSelector").map(|text| status(400, &format!("cannot parse {text}")))
    });
    wait(&api.sandbox(), "pods -l 'a&watch=1#'").fails(1, "cannot parse a&watch=1#");
}
