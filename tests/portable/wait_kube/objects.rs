//! Naming objects, and what counts as done.

use serde_json::{Value, json};

use super::{node, object, start, wait, while_watching, with_condition};
use crate::support::as_windows_saves;
use crate::support::kubernetes::{ApiServer, status};
use crate::support::server::Response;

fn pod(name: &str, namespace: &str, app: &str, phase: &str) -> Value {
    let mut pod = object("Pod", name, json!({ "phase": phase }));
    pod["metadata"]["namespace"] = namespace.into();
    pod["metadata"]["labels"] = json!({ "app": app });
    pod
}

fn failed_job() -> Value {
    let failed = json!({ "type": "Failed", "status": "True", "reason": "BackoffLimitExceeded", "message": "3 tries" });
    object("Job", "migrate", json!({ "conditions": [failed] }))
}

#[test]
fn takes_kubectls_spellings() {
    let api = ApiServer::start(34);
    for (name, namespace, app) in
        [("a", "default", "web"), ("b", "default", "db"), ("c", "shop", "web")]
    {
        api.put(pod(name, namespace, app, "Succeeded"));
    }
    api.put(with_condition("Job", "a", "Complete", "True"));
    api.put(object("PersistentVolume", "disk", json!({ "phase": "Available" })));
    api.put(with_condition("CustomResourceDefinition", "x.example.com", "Established", "True"));
    let sandbox = api.sandbox();
    for (args, names) in [
        ("pod/a", "a"),
        ("Pod a b", "a b"),
        ("po/a pods.v1./a pod/b", "a b"),
        ("pods", "a b"),
        ("pods --all -n shop", "c"),
        ("pods -A -l app=web", "a c"),
        ("pods -A --field-selector metadata.namespace=shop", "c"),
        ("jobs.batch,pods a", "a a"),
        ("jobs,pods -l app=db", "b"),
        ("jobs.v1.batch/a", "a"),
        ("pv/disk -n shop", "disk"),
        ("crd/x.example.com", "x.example.com"),
    ] {
        let result = wait(&sandbox, &format!("{args} --json")).succeeds().json();
        let found =
            result["objects"].as_array().unwrap().iter().map(|each| each["name"].as_str().unwrap());
        assert_eq!(found.collect::<Vec<_>>().join(" "), names, "{args}");
    }
}

#[test]
fn one_ready_object_takes_one_round_of_requests() {
    let api = ApiServer::start(34);
    api.put(node("a", true));
    assert_eq!(wait(&api.sandbox(), "node/a").succeeds().stdout, "node/a is ready\n");
    let mut paths: Vec<_> = api.server.requests().into_iter().map(|request| request.path).collect();
    paths.sort();
    assert_eq!(paths, ["/api/v1/nodes", "/version"]);
}

#[test]
fn reads_every_page_and_shares_one_list_among_many_names() {
    let api = ApiServer::start(34);
    (0..1200).for_each(|number| api.put(node(&format!("n{number:04}"), number != 1199)));
    let names: String = (1100..1150).map(|number| format!(" n{number}")).collect();
    assert_eq!(
        wait(&api.sandbox(), &format!("nodes {names} --json")).succeeds().json()["count"],
        50
    );
    assert_eq!(api.server.requests().len(), 3);
    let run = while_watching(&api, "nodes --json", 1, || api.put(node("n1199", true)));
    assert_eq!(run.succeeds().says("node/n1199: Ready is False").json()["count"], 1200);
}

#[test]
fn refuses_what_cannot_be_meant() {
    let api = ApiServer::start(34);
    let sandbox = api.sandbox();
    for (args, cause) in [
        ("--for delete", "no resource"),
        ("''", "no resource"),
        ("-l app=web", "no resource"),
        ("deploy/", "cannot be the name"),
        ("deploy/../secrets", "cannot be the name"),
        ("deploy/web nodes", "KIND/NAME"),
        ("'a?b'", "not a kind"),
        ("pod/a -A", "cannot be combined"),
        ("pods -n Shop --for delete", "name of a namespace"),
        ("pods --for delete --for create", "cannot be combined"),
        ("pods --for ready", "condition=NAME"),
        ("pods --for jsonpath={.status[", "needs an index"),
        ("pods --min 0", "--min"),
        ("--api apps", "GROUP/VERSION"),
        ("--min-version new", "not a Kubernetes version"),
    ] {
        wait(&sandbox, args).fails(2, cause);
    }
    assert_eq!(api.server.requests().len(), 0);
}

#[test]
fn no_match_is_waited_for_and_newcomers_count() {
    let api = ApiServer::start(34);
    let run = while_watching(&api, "nodes --min 2 --json", 1, || {
        api.put(node("a", true));
        api.put(node("b", false));
        api.put(node("c", true));
        api.put(node("b", true));
    });
    assert_eq!(run.succeeds().says("only 0 of at least 2 exist").json()["count"], 3);
    start(&api.sandbox(), "pods -n later").shows("pods in later: nothing matches yet");
}

#[test]
fn a_timeout_lists_what_is_not_ready_and_why() {
    let api = ApiServer::start(34);
    let waiting =
        json!({ "name": "app", "state": { "waiting": { "reason": "CrashLoopBackOff" } } });
    api.put(object("Pod", "a", json!({ "phase": "Running", "containerStatuses": [waiting] })));
    api.put(node("fine", true));
    api.state().custom_kinds.push(("example.com/v1", "Widget", "widgets"));
    api.put(with_condition("Widget", "w", "Synced", "True"));
    api.state().broken_apis.push("metrics.k8s.io/v1beta1");
    wait(&api.sandbox(), "pod/a pod/b node/fine widget/w deplyo/x --timeout 3 --quiet")
        .fails(124, "pod/a in default: container app: CrashLoopBackOff")
        .says("pod/b in default: does not exist yet")
        .says("none of its conditions (Synced)")
        .says("hint: say what ready means with --for")
        .says("the nearest kind is deploy; these APIs do not answer: metrics.k8s.io/v1beta1")
        .hides("node/fine:");
}

#[test]
fn a_failed_job_fails_at_once_unless_that_is_what_was_asked_for() {
    let api = ApiServer::start(34);
    let run = while_watching(&api, "job/migrate --for condition=Complete", 1, || {
        api.put(failed_job());
        api.delete("Job", "default", "migrate");
    });
    run.fails(1, "job.batch/migrate in default: BackoffLimitExceeded: 3 tries");
    api.put(failed_job());
    let sandbox = api.sandbox();
    wait(&sandbox, "job/migrate --for condition=failed").succeeds();
    wait(&sandbox, "job/migrate --for create").succeeds();
    api.intercept(|request| request.path.ends_with("pods").then(|| status(503, "down")));
    wait(&sandbox, "pod/a job/migrate").fails(1, "BackoffLimitExceeded");
}

#[test]
fn a_job_that_is_cleaned_up_as_it_completes_has_completed() {
    let api = ApiServer::start(34);
    let run = while_watching(&api, "job/a", 1, || {
        let mut state = api.state();
        state.put(with_condition("Job", "a", "Complete", "True"));
        state.delete(&["Job", "default", "a"].map(Into::into));
        drop(state);
        api.put(node("wakes-the-watch", true));
    });
    run.succeeds();
}

#[test]
fn a_failed_pod_that_is_being_replaced_neither_fails_nor_counts() {
    let api = ApiServer::start(34);
    let mut evicted = pod("old", "default", "web", "Failed");
    evicted["metadata"]["ownerReferences"] = json!([{ "kind": "ReplicaSet", "controller": true }]);
    api.put(evicted);
    let run = while_watching(&api, "pods --json", 1, || {
        api.put(pod("new", "default", "web", "Succeeded"))
    });
    assert_eq!(run.succeeds().says("its ReplicaSet is to replace it").json()["count"], 1);
    api.put(pod("bare", "default", "web", "Failed"));
    wait(&api.sandbox(), "pods").fails(1, "pod/bare in default: its phase is Failed");
}

#[test]
fn a_load_balancers_address_is_waited_for_and_returned() {
    for (point, address) in [
        (json!({ "ip": "192.0.2.7" }), "192.0.2.7"),
        (json!({ "hostname": "lb.example" }), "lb.example"),
    ] {
        let api = ApiServer::start(34);
        let mut service = object("Service", "web", json!({ "loadBalancer": {} }));
        service["spec"] = json!({ "type": "LoadBalancer", "clusterIP": "10.0.0.1" });
        api.put(service.clone());
        service["status"]["loadBalancer"]["ingress"] = json!([point]);
        while_watching(&api, "svc/web", 1, || api.put(service)).succeeds().prints(address);
        assert_eq!(
            api.sandbox().external("wait kube", json!({ "resource": "svc/web" })).succeeds().json(),
            json!({
                "ready": "true", "server_version": "v1.34.12-gke.2", "count": "1", "address": address,
                "objects": r#"[{"kind":"Service","namespace":"default","name":"web"}]"#,
            })
        );
    }
}

#[test]
fn an_old_cluster_is_asked_where_it_serves_a_kind() {
    let api = ApiServer::start(15);
    api.put(object(
        "Ingress",
        "web",
        json!({ "loadBalancer": { "ingress": [{ "ip": "192.0.2.7" }] } }),
    ));
    wait(&api.sandbox(), "ing/web")
        .succeeds()
        .prints("ingress.extensions/web in default is ready at 192.0.2.7");
}

#[test]
fn a_secrets_data_is_never_shown() {
    let api = ApiServer::start(34);
    api.put(json!({ "kind": "Secret", "metadata": { "name": "tls" }, "data": { "tls.key": "MARKER-data" } }));
    let sandbox = api.sandbox();
    wait(&sandbox, "secret/tls --json --verbose").succeeds().hides("MARKER");
    let path = r"'--for=jsonpath={.data.tls\.key}";
    wait(&sandbox, &format!("secret/tls {path}' --json --verbose")).succeeds().hides("MARKER");
    let waiting = start(&sandbox, &format!("secret/tls {path}=MARKER-other' --verbose"));
    assert!(!waiting.shows("has another value").stderr().contains("MARKER"));
    sandbox.write("bad.yaml", "kind: Secret\nstringData: {key: MARKER-data\n  oops: [");
    wait(&sandbox, "-f bad.yaml").fails(1, "not valid YAML").hides("MARKER");
}

#[test]
fn a_deletion_ignores_final_states_and_sees_through_a_recreation() {
    let api = ApiServer::start(34);
    api.put(failed_job());
    let run = while_watching(&api, "job/migrate --for delete --json", 1, || {
        api.behind_expired_watches(|state| {
            state.delete(&["Job", "default", "migrate"].map(Into::into));
            state.put(failed_job());
        });
    });
    assert_eq!(run.succeeds().says("it still exists").json()["count"], 0);
    wait(&api.sandbox(), "pods -l app=gone --for delete").succeeds();
}

#[test]
fn only_the_apis_own_empty_list_proves_a_deletion() {
    let faults: [fn() -> Response; 4] = [
        || Response::html(404),
        || Response::json(200, json!({ "kind": "Status", "metadata": {} })),
        || Response::new(404, "text/plain", "404 page not found"),
        || status(503, "down"),
    ];
    let api = ApiServer::start(34);
    let sandbox = api.sandbox();
    for fault in faults {
        api.intercept(move |request| (request.path != "/version").then(fault));
        start(&sandbox, "pod/a --for delete").shows("retrying");
    }
    api.intercept(|_| None);
    api.state().broken_apis.push("example.com/v1");
    start(&sandbox, "widget/w --for delete").shows("proves no deletion");
}

#[test]
fn reads_manifests_however_they_were_saved() {
    let api = ApiServer::start(34);
    api.put(pod("a", "shop", "web", "Succeeded"));
    api.put(pod("2024", "own", "web", "Succeeded"));
    api.put(node("no", true));
    let manifest = "# Comment\n---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n---\n---\nkind: List\nitems:\n\
        - {apiVersion: v1, kind: Pod, metadata: {name: 2024, namespace: own}}\n\
        - {apiVersion: v1, kind: Node, metadata: {name: no}}\n";
    let sandbox = api.sandbox();
    for saved in as_windows_saves(manifest) {
        sandbox.write("my app/all.YAML", saved);
        assert_eq!(wait(&sandbox, "-f 'my app' -n shop --json").succeeds().json()["count"], 3);
    }
    sandbox.run_with_stdin("wait kube -f - -n shop", manifest).succeeds().prints("pod/2024 in own");
    for (contents, cause) in [
        ("", "no object"),
        ("kind: Pod\napiVersion: v1", "no metadata.name"),
        ("text", "no kind"),
        ("{apiVersion: v1., kind: Pod, metadata: {name: a}}", "cannot be an apiVersion"),
        ("{apiVersion: v1, kind: Ｐod, metadata: {name: a}}", "cannot be a kind"),
    ] {
        sandbox.write("bad.yaml", contents);
        wait(&sandbox, "-f bad.yaml").fails(1, cause);
    }
}

#[test]
fn a_manifest_that_spans_many_namespaces_opens_a_bounded_number_of_watches() {
    let api = ApiServer::start(34);
    let pods = || (0..70).map(|number| pod("a", &format!("ns-{number:02}"), "web", "Succeeded"));
    let manifest = pods().map(|mut pod| {
        pod["apiVersion"] = "v1".into();
        pod.to_string()
    });
    let sandbox = api.sandbox();
    sandbox.write("pods.json", manifest.collect::<String>());
    let waiting = start(&sandbox, "-f pods.json --json");
    api.await_watches(64);
    pods().for_each(|pod| api.put(pod));
    assert_eq!(waiting.end().succeeds().json()["count"], 70);
    let requests = api.server.requests();
    let mut watches = requests.iter().filter(|request| request.query.contains_key("watch"));
    assert!(!watches.any(|watch| watch.path.contains("ns-69")));
}
