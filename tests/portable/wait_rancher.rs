use serde_json::json;

use crate::support::as_windows_saves;
use crate::support::rancher::{Cluster, Rancher, TOKEN, error};
use crate::support::server::Response;
use crate::support::waiting::Waiting;

const WAIT: &str = "wait rancher prod --interval 10ms";
const AGENT_ERROR: &str = "Cluster health check failed: cluster agent is not ready";

#[test]
fn reports_a_ready_cluster_by_id_or_by_name() {
    let rancher = Rancher::start(vec![Cluster::ready()]);
    let sandbox = rancher.sandbox();
    let expected = json!({
        "id": "c-m-abcd1234", "name": "prod", "state": "active", "ready": true,
        "kubernetes_version": "v1.31.4+rke2r1", "node_count": 1,
    });
    for cluster in ["prod", "c-m-abcd1234"] {
        let run = sandbox.run(&format!("wait rancher {cluster} --interval 10ms --json --verbose"));
        assert_eq!(run.succeeds().hides("MARKER").json(), expected);
    }
    let run = sandbox.external("wait rancher", json!({ "cluster": "prod", "interval": "10ms" }));
    let result = run.succeeds().json();
    assert_eq!((&result["ready"], &result["node_count"]), (&json!("true"), &json!("1")));
    sandbox.run(WAIT).succeeds().prints("prod (c-m-abcd1234) is ready: Kubernetes v1.31.4+rke2r1");
}

#[test]
fn a_name_may_look_like_an_id() {
    let rancher = Rancher::start(vec![Cluster { name: "c-suite", ..Cluster::ready() }]);
    rancher.sandbox().run("wait rancher c-suite --interval 10ms").succeeds().prints("c-m-abcd1234");
}

#[test]
fn active_is_not_enough() {
    let ready = Cluster::ready;
    for (cluster, why) in [
        (Cluster { version: None, ..ready() }, "with no Kubernetes version yet"),
        (Cluster { version: Some(""), ..ready() }, "with no Kubernetes version yet"),
        (Cluster { conditions: Vec::new(), ..ready() }, "active, but not Ready"),
        (ready().with("Connected", "False", "no tunnel"), "agent is not connected (no tunnel)"),
    ] {
        Waiting::start(&Rancher::start(vec![cluster]).sandbox(), WAIT).shows(why);
    }
}

#[test]
fn outlasts_the_errors_of_provisioning_and_waits_for_the_nodes() {
    let rancher = Rancher::start(Vec::new());
    let with_nodes = |nodes: &[_]| Cluster { nodes: nodes.to_vec(), ..Cluster::ready() };
    let mut steps = vec![
        with_nodes(&[]).with("Provisioned", "Unknown", "waiting for etcd nodes to be registered"),
        with_nodes(&[]).with("Waiting", "False", AGENT_ERROR),
    ];
    steps.extend(vec![with_nodes(&["active", "registering", "unavailable"]); 5]);
    steps.push(with_nodes(&["active"; 3]));
    rancher.play(steps);
    rancher.state().page_size = 2;
    let run = rancher.sandbox().run(&format!("{WAIT} --min-nodes 3 --json")).succeeds();
    let run = run
        .says("provisioning (waiting for etcd")
        .says(AGENT_ERROR)
        .says("1 of 3 nodes are active");
    assert_eq!(run.json()["node_count"], 3);
}

#[test]
fn a_cluster_that_flips_between_active_and_unavailable_is_not_ready() {
    let rancher = Rancher::start(Vec::new());
    let down = Cluster::ready().with("Ready", "False", "Cluster agent is not connected");
    rancher.play([Cluster::ready(), Cluster::ready(), down].into_iter().cycle().take(12).collect());
    let sandbox = rancher.sandbox();
    let waiting = Waiting::start(&sandbox, WAIT);
    while rancher.server.requests().len() <= 12 && waiting.is_running() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    waiting.shows("Cluster agent is not connected");
}

#[test]
fn a_timeout_has_the_last_error_even_when_rancher_has_moved_on() {
    let rancher = Rancher::start(Vec::new());
    let updating = Cluster::ready().with("Updated", "Unknown", "draining a node");
    rancher.play(vec![Cluster::ready().with("Waiting", "False", AGENT_ERROR), updating]);
    let run = rancher.sandbox().run(&format!("{WAIT} --timeout 2 --quiet"));
    run.fails(124, &format!("updating (draining a node); Rancher's last error: {AGENT_ERROR}"));
}

#[test]
fn retries_refusals_and_outages() {
    let rancher = Rancher::start(vec![Cluster::ready()]);
    let mut faults =
        vec![Response::html(502), error(404, "NotFound", "no"), error(403, "Forbidden", "no")];
    rancher.intercept(move |_, _| faults.pop());
    rancher.sandbox().run(WAIT).succeeds().says("403");
}

#[test]
fn fails_at_once_on_what_waiting_cannot_cure() {
    let rancher = Rancher::start(vec![Cluster { removed: true, ..Cluster::ready() }]);
    let mut sandbox = rancher.sandbox();
    sandbox.run(WAIT).fails(1, "prod: it is being removed");
    sandbox.run("wait rancher fleet-default/prod").fails(2, "cluster_v1_id");

    let twin = |id| Cluster { id, ..Cluster::ready() };
    rancher.state().clusters.push(twin("c-new01"));
    sandbox.run(WAIT).succeeds().prints("c-new01");
    rancher.state().clusters.push(twin("c-new02"));
    sandbox.run(WAIT).fails(1, "several clusters have that name: c-new01, c-new02");

    sandbox.set("RANCHER_TOKEN_KEY", "token-old:MARKER-expired");
    sandbox.run(&format!("{WAIT} --verbose")).fails(1, "must authenticate").hides("MARKER");
}

#[test]
fn checks_names_and_nodes_itself_where_rancher_ignores_the_filter() {
    let other =
        Cluster { id: "local", name: "prod-2", nodes: vec!["active"; 5], ..Cluster::ready() };
    let rancher = Rancher::start(vec![other, Cluster::ready()]);
    rancher.state().ignores_filters = true;
    let sandbox = rancher.sandbox();
    Waiting::start(&sandbox, &format!("{WAIT} --min-nodes 2")).shows("1 of 2 nodes are active");
    Waiting::start(&sandbox, "wait rancher 'pro&d'").shows("Rancher shows no such cluster yet");
}

#[test]
fn reads_the_providers_variables() {
    let rancher = Rancher::start(vec![Cluster::ready()]);
    let mut sandbox = rancher.sandbox();
    let (access, secret) = TOKEN.split_once(':').unwrap();
    sandbox.set("RANCHER_URL", format!("{}/v3", rancher.server.url));
    sandbox.set("RANCHER_ACCESS_KEY", access).set("RANCHER_SECRET_KEY", "loses to the token");
    sandbox.run(WAIT).succeeds();
    sandbox.unset("RANCHER_TOKEN_KEY").set("RANCHER_SECRET_KEY", secret).run(WAIT).succeeds();

    sandbox.unset("RANCHER_CA_CERTS").run(WAIT).fails(1, "cannot trust").says("RANCHER_CA_CERTS");
    for saved in as_windows_saves(&rancher.ca) {
        sandbox.write("ca.pem", saved);
        sandbox.run(&format!("{WAIT} --ca-certificate ca.pem")).succeeds();
    }
    sandbox.set("RANCHER_INSECURE", "maybe").run(WAIT).fails(1, "RANCHER_INSECURE");
    sandbox.set("RANCHER_INSECURE", "true").run(WAIT).succeeds();

    sandbox.unset("RANCHER_SECRET_KEY").run(WAIT).fails(1, "RANCHER_SECRET_KEY is not set");
    sandbox.unset("RANCHER_URL").run(WAIT).fails(1, "RANCHER_URL is not set");
}
