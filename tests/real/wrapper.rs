//! Real kubectl and Terraform reach a real API server through gkehook, and real gcloud agrees.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::access::*;
use crate::support::gke::{Gke, TOKEN, cluster};
use crate::support::identity::service_account_key;
use crate::support::lab::{self, ENGINES, Terraform};
use crate::support::real_kubernetes::RealApiServer;
use crate::support::sandbox::{Run, Sandbox, gkehook_path};

const MAPS: &str = "/api/v1/namespaces/default/configmaps";

fn tool(sandbox: &Sandbox, name: &str, args: &str) -> Run {
    Run::of(sandbox.command(lab::tool(name), &shlex::split(args).unwrap()))
}

/// Only kubectl and gkehook are on PATH.
fn clean_runner(gke: &Gke) -> Sandbox {
    let sandbox = gke.sandbox();
    lab::link(&sandbox, &lab::tool("kubectl"));
    lab::link(&sandbox, &gkehook_path());
    sandbox
}

/// One test, as the API server is slow to start.
#[test]
fn a_real_api_server_is_reached_with_no_gcloud() {
    let issued: Vec<_> = (0..50).map(|n| format!("ya29.SECRET.deploy.{n}")).collect();
    let tokens: Vec<_> = issued.iter().map(String::as_str).chain([TOKEN]).collect();
    let api = RealApiServer::with_admin_tokens(&tokens);
    let gke = google([cluster_at("prod", &api.url, &api.ca)]);
    kubectl_uses_the_entry_with_a_key_alone(&gke);
    the_wrappers_run_kubectl(&gke, &api);
    default_resources_are_deleted_by_their_labels(&gke, &api);
    a_late_object_is_awaited_and_then_patched(&gke, &api);
    for engine in ENGINES {
        the_kubernetes_provider_gets_its_token(engine, &api);
    }
}

fn kubectl_uses_the_entry_with_a_key_alone(gke: &Gke) {
    let mut sandbox = clean_runner(gke);
    sandbox.unset("GOOGLE_OAUTH_ACCESS_TOKEN");
    sandbox.set("GOOGLE_CREDENTIALS", service_account_key(gke, "deploy").to_string());
    sandbox.run("wait gke prod --api").succeeds();
    tool(&sandbox, "kubectl", "config set-context no --namespace 007").succeeds();
    sandbox.run("credentials prod").succeeds();
    tool(&sandbox, "kubectl", "auth whoami").succeeds().prints("admin");

    tool(&sandbox, "kubectl", "config set-context --current --namespace yes").succeeds();
    sandbox.run("credentials prod --auth terraform").succeeds();
    let namespaces = "config view -o 'jsonpath={.contexts[*].context.namespace}'";
    assert_eq!(tool(&sandbox, "kubectl", namespaces).succeeds().stdout, "yes 007");

    let path = "home/.kube/config";
    sandbox.write(path, sandbox.read(path).replace("/v1beta1", "/v1"));
    tool(&sandbox, "kubectl", "get namespace default").succeeds();
    assert!(sandbox.files_holding("SECRET").is_empty());
}

fn the_wrappers_run_kubectl(gke: &Gke, api: &RealApiServer) {
    let sandbox = clean_runner(gke);
    let ca = BASE64_STANDARD.encode(&api.ca);
    for (name, front) in [
        ("a", "kubectl --cluster prod --".to_owned()),
        ("b", "exec --cluster prod -- kubectl".to_owned()),
        ("c", format!("kubectl-wrapper {SCRIPT_NAMES} false false kubectl")),
        ("d", format!("kubectl-wrapper {} {TOKEN} {ca} kubectl", api.url)),
    ] {
        let create = format!(r#"{front} create configmap {name} '--from-literal=k="é" & 50%'"#);
        sandbox.run(&create).succeeds();
        assert_eq!(api.admin.get(&format!("{MAPS}/{name}")).unwrap()["data"]["k"], r#""é" & 50%"#);
        sandbox.run(&create).exits(1).says("already exists");
    }
    sandbox.run(&format!("kubectl-wrapper {} expired {ca} kubectl", api.url)).fails(1, "401");
    assert!(sandbox.files_holding("SECRET").is_empty());
}

fn default_resources_are_deleted_by_their_labels(gke: &Gke, api: &RealApiServer) {
    let sandbox = clean_runner(gke);
    sandbox.run("credentials prod").succeeds();
    let create = |metadata: Value| api.admin.create(MAPS, json!({ "metadata": metadata }));
    let delete = |args: &str| sandbox.run(&format!("delete-default-resource {args} --json"));
    let outcome = |args: &str| delete(args).succeeds().json()["outcome"].clone();
    create(json!({ "name": "kube-dns-autoscaler" }));
    assert_eq!(outcome("default configmap kube-dns"), "absent");
    assert_eq!(outcome("nowhere limits kube-dns"), "absent");
    assert_eq!(outcome("default cm kube-dns-autoscaler"), "deleted");
    assert_eq!(api.admin.get(&format!("{MAPS}/kube-dns-autoscaler")), None);
    create(json!({ "name": "ours", "labels": { "maintained_by": "terraform" } }));
    assert_eq!(outcome("default configmaps ours"), "kept");
    create(json!({ "name": "held", "finalizers": ["acme.example/hold"] }));
    delete("default configmap held --timeout 3s").fails(124, "acme.example/hold");
}

fn a_late_object_is_awaited_and_then_patched(gke: &Gke, api: &RealApiServer) {
    let sandbox = clean_runner(gke);
    let wait = "exec --cluster prod -- gkehook wait kube configmap/late --timeout 2m";
    let wait = Run::start(sandbox.command(gkehook_path(), &shlex::split(wait).unwrap()));
    assert!(wait.wait_timeout(Duration::from_millis(500)).unwrap().is_none());
    api.admin.create(MAPS, json!({ "metadata": { "name": "late" } }));
    Run::finish(&wait).succeeds();
    sandbox.run(r#"kubectl --cluster prod -- patch cm late -p '{"data":{"a":"b c"}}'"#).succeeds();
    assert_eq!(api.admin.get(&format!("{MAPS}/late")).unwrap()["data"]["a"], "b c");
}

fn the_kubernetes_provider_gets_its_token(engine: &str, api: &RealApiServer) {
    let gke = Gke::start([]);
    // One of the first requests creates the cluster.
    for requests in 1..5 {
        let real = cluster_at("prod", &api.url, &api.ca);
        gke.after(requests, move |state| {
            for made in &mut state.clusters {
                made["endpoint"] = real["endpoint"].clone();
                made["masterAuth"] = real["masterAuth"].clone();
            }
        });
    }
    let mut sandbox = gke.sandbox();
    sandbox.set("TF_VAR_project", "acme");
    let example = Terraform::example(&sandbox, engine, "kubernetes-provider");
    let terraform = Terraform { has_shell: false, ..example };
    terraform.apply().prints("prod is ready");
    let settings = format!("{MAPS}/settings");
    assert_eq!(api.admin.get(&settings).unwrap()["data"]["region"], "europe-west1");
    gke.state().set_status("prod", "RECONCILING");
    terraform.assert_no_diff();
    gke.state().set_status("prod", "RUNNING");
    assert!(sandbox.files_holding(TOKEN).is_empty());
    terraform.destroy();
    assert_eq!(api.admin.get(&settings), None);
}

#[test]
fn each_entry_has_the_name_server_and_ca_that_gcloud_writes() {
    let gke = google(clusters_of_each_kind());
    let mut sandbox = gke.sandbox();
    add_fleet(&gke, &mut sandbox);
    lab::add_gcloud(sandbox.set("CLOUDSDK_AUTH_ACCESS_TOKEN", TOKEN));
    sandbox.set("CLOUDSDK_CORE_PROJECT", "acme").set("KUBECONFIG", "config");
    let written = |run: &dyn Fn() -> Run| {
        let _ = std::fs::remove_file(sandbox.path("config"));
        (run().code == 0).then(|| {
            let config = parse_kubeconfig(&sandbox.read("config"));
            json!([config["current-context"], config["contexts"], config["clusters"]])
        })
    };
    let clusters = [
        ("public", true),
        ("private --internal-ip", true),
        ("dns --dns-endpoint", true),
        ("dns --dns-endpoint --internal-ip", true),
        ("dns-only", true),
        ("public --internal-ip", false),
        ("private --dns-endpoint", false),
        ("dns-only --internal-ip", false),
    ];
    let clusters = clusters
        .map(|(args, works)| ("clusters", "", format!("{args} --location europe-west1"), works));
    let membership = ("fleet memberships", "--membership", "edge --location global".into(), true);
    for (group, flag, args, works) in clusters.into_iter().chain([membership]) {
        let gcloud = format!("container {group} get-credentials {args}");
        let theirs = written(&|| tool(&sandbox, "gcloud", &gcloud));
        assert_eq!(theirs.is_some(), works, "{args}");
        assert_eq!(
            written(&|| sandbox.run(&format!("credentials {flag} {args}"))),
            theirs,
            "{args}"
        );
    }
}

#[test]
fn real_gcloud_acts_as_terraforms_identity_and_keeps_its_configuration() {
    let gke = google([cluster("prod", "RUNNING")]);
    let mut sandbox = gke.sandbox();
    lab::add_gcloud(sandbox.unset("GOOGLE_OAUTH_ACCESS_TOKEN"));
    sandbox.set("GOOGLE_CREDENTIALS", service_account_key(&gke, "deploy").to_string());
    let path = "home/.config/gcloud/configurations/config_default";
    let settings = format!(
        "[core]\naccount = me@acme.example\n[auth]\nimpersonate_service_account = {ROBOT}\n"
    );
    sandbox.write(path, &settings);
    sandbox.write("home/.config/gcloud/active_config", "default");
    sandbox.run("gcloud -- container clusters list --project acme").succeeds().prints("prod");
    assert_eq!(gke.tokens().iter().map(|token| actor(token)).collect::<Vec<_>>(), ["deploy"]);
    assert_eq!(sandbox.read(path), settings);
    assert!(sandbox.files_holding("SECRET").is_empty());
    assert!(sandbox.files_holding("PRIVATE KEY").is_empty());
}
