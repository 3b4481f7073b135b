//! `wait kube` against a real kube-apiserver. One server serves all the scenarios, as it is slow
//! to start.

use serde_json::{Value, json};

use crate::support::kubernetes::TOKEN;
use crate::support::lab::{ENGINES, Terraform};
use crate::support::real_kubernetes::{NOBODYS_TOKEN, RealApiServer};
use crate::support::sandbox::Sandbox;
use crate::support::stand_in::StandIn;
use crate::support::waiting::Waiting;

const NODES: &str = "/api/v1/nodes";
const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

#[test]
fn against_a_real_api_server() {
    let mut server = RealApiServer::start();
    checks_the_servers_requirements(&server);
    connects_in_each_way(&server);
    waits_for_nodes_that_have_not_registered(&server);
    a_deployment_is_judged_by_its_current_generation(&server);
    a_failed_job_fails_at_once(&server);
    waits_for_a_crd_and_its_objects_beside_a_broken_api(&server);
    serves_a_user_whose_permission_to_get_arrives_late(&server);
    the_example_returns_a_load_balancers_address(&server);
    survives_a_restart(&mut server);
}

fn start(sandbox: &Sandbox, args: &str) -> Waiting {
    Waiting::start(sandbox, &format!("wait kube --interval 100ms --timeout 4m {args}"))
}

fn named(name: &str, spec: Value) -> Value {
    json!({ "metadata": { "name": name }, "spec": spec })
}

fn condition(name: &str, status: &str, reason: &str) -> Value {
    json!({ "type": name, "status": status, "reason": reason })
}

fn ready() -> Value {
    json!({ "conditions": [condition("Ready", "True", "Up")] })
}

fn template(restart: &str) -> Value {
    let spec =
        json!({ "restartPolicy": restart, "containers": [{ "name": "app", "image": "app" }] });
    json!({ "metadata": { "labels": { "app": "web" } }, "spec": spec })
}

fn checks_the_servers_requirements(server: &RealApiServer) {
    let sandbox = server.sandbox();
    let run =
        sandbox.run("wait kube --min-version 1.16 --api apps/v1/Deployment --server-side-apply");
    run.succeeds().prints("Kubernetes v1.").hides("inferred");
    assert_eq!(server.admin.get("/api/v1/namespaces/default/configmaps/gkehook-dry-run"), None);
    sandbox.run("wait kube --api batch/v1beta1/CronJob").fails(1, "use batch/v1");
    sandbox.run("wait kube pods -l 'a b'").fails(1, "unable to parse requirement");
    // These come from discovery, and each has a status subresource but no condition.
    sandbox.run("wait kube priorityclasses,flowschemas,clusterroles").succeeds();
    sandbox.run("wait kube clusterrole/system:node ns/default svc/kubernetes").succeeds();
    sandbox.run("wait kube all").succeeds().prints("service/kubernetes");
}

fn connects_in_each_way(server: &RealApiServer) {
    let mut sandbox = Sandbox::new();
    sandbox.set("KUBE_TOKEN", TOKEN);
    sandbox
        .gkehook(&["wait", "kube", "--server", &server.url, "--ca-certificate", &server.ca])
        .succeeds();

    let issued = server.authority.issue("certified");
    let sandbox =
        server.sandbox_as(json!({ "client-certificate": "me.pem", "client-key": "me.key" }));
    sandbox.write("home/.kube/me.pem", &issued.certificate);
    sandbox.write("home/.kube/me.key", &issued.key);
    sandbox.run("wait kube --timeout 30").succeeds();

    let exec = json!({ "apiVersion": "client.authentication.k8s.io/v1", "command": "login" });
    let sandbox = server.sandbox_as(json!({ "exec": exec }));
    let status =
        json!({ "clientCertificateData": issued.certificate, "clientKeyData": issued.key });
    StandIn::new(
        &sandbox,
        "bin/login",
        json!([{ "stdout": json!({ "status": status }).to_string() }]),
    );
    sandbox.run("wait kube --timeout 30").succeeds();

    start(&server.sandbox_as(json!({})), "").shows("system:anonymous");
    start(&server.sandbox_as(json!({ "token": "wrong" })), "").shows("401");
    start(&server.sandbox_as(json!({ "token": TOKEN, "as": "guest" })), "nodes")
        .shows("User \"guest\"");
}

fn waits_for_nodes_that_have_not_registered(server: &RealApiServer) {
    let sandbox = server.sandbox();
    let waiting = start(&sandbox, "nodes --min 2 --json");
    waiting.shows("only 0 of at least 2");
    for name in ["a", "b"] {
        server.admin.create(NODES, named(name, json!({})));
        waiting.shows(&format!("node/{name}: no Ready condition"));
        server.admin.set_status(&format!("{NODES}/{name}"), ready());
    }
    assert_eq!(waiting.end().succeeds().json()["count"], 2);
}

fn a_deployment_is_judged_by_its_current_generation(server: &RealApiServer) {
    let sandbox = server.sandbox();
    let deployments = "/apis/apps/v1/namespaces/default/deployments";
    let web = format!("{deployments}/web");
    let spec =
        json!({ "selector": { "matchLabels": { "app": "web" } }, "template": template("Always") });
    server.admin.create(deployments, named("web", spec));
    let status = |generation: u32, progress| {
        json!({
            "observedGeneration": generation, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1,
            "availableReplicas": 1, "conditions": [condition("Available", "True", "Up"), progress],
        })
    };
    server
        .admin
        .set_status(&web, status(1, condition("Progressing", "True", "NewReplicaSetAvailable")));
    sandbox.run("wait kube deploy/web").succeeds();
    server.admin.patch(&web, json!({ "spec": { "minReadySeconds": 1 } }));
    let goals = ["", "--for condition=Available", "--for jsonpath={.status.readyReplicas}=1"];
    let waits = goals.map(|goal| start(&sandbox, &format!("deploy/web {goal}")));
    waits.iter().for_each(|waiting| _ = waiting.shows("from generation 1, not yet 2"));
    server
        .admin
        .set_status(&web, status(2, condition("Progressing", "False", "ProgressDeadlineExceeded")));
    assert_eq!(waits.map(|waiting| waiting.end().code), [1, 0, 0]);
}

fn a_failed_job_fails_at_once(server: &RealApiServer) {
    let sandbox = server.sandbox();
    let jobs = "/apis/batch/v1/namespaces/default/jobs";
    server.admin.create(jobs, named("migrate", json!({ "template": template("Never") })));
    let waiting = start(&sandbox, "job/migrate --for condition=Complete");
    waiting.shows("no Complete condition yet");
    let conditions =
        ["FailureTarget", "Failed"].map(|name| condition(name, "True", "BackoffLimitExceeded"));
    let status = json!({ "startTime": "2026-01-01T00:00:00Z", "conditions": conditions });
    server.admin.set_status(&format!("{jobs}/migrate"), status);
    waiting.end().fails(1, "BackoffLimitExceeded");
}

fn waits_for_a_crd_and_its_objects_beside_a_broken_api(server: &RealApiServer) {
    let sandbox = server.sandbox();
    // Its Service does not exist, so the server has no address to try.
    let metrics = json!({
        "group": "metrics.k8s.io", "version": "v1beta1", "groupPriorityMinimum": 2000, "versionPriority": 100,
        "service": { "namespace": "kube-system", "name": "absent" },
    });
    server.admin.create(
        "/apis/apiregistration.k8s.io/v1/apiservices",
        named("v1beta1.metrics.k8s.io", metrics),
    );
    start(&sandbox, "apiservice/v1beta1.metrics.k8s.io").shows("Available is False");

    let definition = start(&sandbox, "crd/widgets.example.com");
    let api = start(&sandbox, "--api example.com/v1/Widget");
    let widget = start(&sandbox, "wd/first");
    definition.shows("does not exist yet");
    api.shows("not served yet");
    widget.shows("no such kind yet");
    let schema = json!({ "openAPIV3Schema": { "type": "object", "x-kubernetes-preserve-unknown-fields": true } });
    let version = json!({ "name": "v1", "served": true, "storage": true, "schema": schema, "subresources": { "status": {} } });
    let names = json!({ "kind": "Widget", "plural": "widgets", "shortNames": ["wd"] });
    let spec = json!({ "group": "example.com", "scope": "Namespaced", "names": names, "versions": [version] });
    server.admin.create(CRDS, named("widgets.example.com", spec));
    definition.end().succeeds();
    api.end().succeeds();

    let widgets = "/apis/example.com/v1/namespaces/default/widgets";
    let first = json!({ "apiVersion": "example.com/v1", "kind": "Widget", "metadata": { "name": "first" } });
    server.admin.create(widgets, first.clone());
    widget.shows("it has no condition yet");
    server.admin.set_status(&format!("{widgets}/first"), ready());
    widget.end().succeeds();

    let crd = json!({ "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": { "name": "widgets.example.com" } });
    sandbox.write("all.json", format!("{crd}\n{first}"));
    let deletion = start(&sandbox, "-f all.json --for delete");
    deletion.shows("it still exists");
    server.admin.delete(&format!("{CRDS}/widgets.example.com"));
    deletion.end().succeeds();
}

fn serves_a_user_whose_permission_to_get_arrives_late(server: &RealApiServer) {
    let sandbox = server.sandbox();
    let nobody = server.sandbox_as(json!({ "token": NOBODYS_TOKEN }));
    let waiting = start(&nobody, "secret/tls --verbose --json");
    let watching = start(&sandbox, "secret/tls --verbose");
    waiting.shows("cannot get resource");
    let rbac = "/apis/rbac.authorization.k8s.io/v1/namespaces/default";
    let rule = json!({ "apiGroups": [""], "resources": ["secrets"], "resourceNames": ["tls"], "verbs": ["get"] });
    server.admin.create(
        &format!("{rbac}/roles"),
        json!({ "metadata": { "name": "get" }, "rules": [rule] }),
    );
    let (role, user) =
        (json!({ "kind": "Role", "name": "get" }), json!({ "kind": "User", "name": "nobody" }));
    let binding = json!({ "metadata": { "name": "get" }, "roleRef": role, "subjects": [user] });
    server.admin.create(&format!("{rbac}/rolebindings"), binding);
    waiting.shows("does not exist yet");
    watching.shows("does not exist yet");
    let secrets = "/api/v1/namespaces/default/secrets";
    server.admin.create(
        secrets,
        json!({ "metadata": { "name": "tls" }, "stringData": { "key": "MARKER" } }),
    );
    waiting.end().succeeds().hides("MARKER").hides("TUFSS0VS");
    watching.end().succeeds().hides("is over");

    let deletion = start(&nobody, "secret/tls --for delete");
    deletion.shows("it still exists");
    server.admin.delete(&format!("{secrets}/tls"));
    deletion.end().succeeds();
}

fn the_example_returns_a_load_balancers_address(server: &RealApiServer) {
    let sandbox = server.sandbox();
    let waiting = start(&sandbox, "svc -n ingress-nginx");
    waiting.shows("nothing matches yet");
    server.admin.create("/api/v1/namespaces", named("ingress-nginx", json!({})));
    let services = "/api/v1/namespaces/ingress-nginx/services";
    let spec = json!({ "type": "LoadBalancer", "ports": [{ "port": 80 }] });
    server.admin.create(services, named("ingress-nginx-controller", spec));
    waiting.shows("has no address yet");
    let status = json!({ "loadBalancer": { "ingress": [{ "ip": "192.0.2.7" }] } });
    server.admin.set_status(&format!("{services}/ingress-nginx-controller"), status);
    waiting.end().succeeds().prints("ready at 192.0.2.7");
    for engine in ENGINES {
        let sandbox = server.sandbox();
        let terraform = Terraform::example(&sandbox, engine, "load-balancer-address");
        terraform.apply();
        assert_eq!(terraform.output("address"), "192.0.2.7");
        terraform.assert_no_diff();
        assert_eq!(sandbox.files_holding(TOKEN), [sandbox.path("home/.kube/config")]);
    }
}

fn survives_a_restart(server: &mut RealApiServer) {
    let sandbox = server.sandbox();
    server.admin.create(NODES, named("late", json!({})));
    let node = start(&sandbox, "node/late");
    let deletion = start(&sandbox, "node/a --for delete");
    node.shows("no Ready condition");
    deletion.shows("it still exists");
    server.stop();
    let api = start(&sandbox, "");
    for waiting in [&node, &deletion, &api] {
        waiting.shows("retrying: no answer");
    }
    server.resume();
    server.admin.set_status(&format!("{NODES}/late"), ready());
    api.end().succeeds();
    node.end().succeeds();
    assert!(deletion.is_running(), "an outage is not a deletion");
    server.admin.delete(&format!("{NODES}/a"));
    deletion.end().succeeds();
}
