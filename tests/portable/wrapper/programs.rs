//! `exec`, `kubectl` and `gcloud`.

use serde_json::json;

use super::{CONFIG, config_seen_by, kubectl, last_call, listing, plugin_actor};
use crate::support::access::*;
use crate::support::gke::{TOKEN, cluster};
use crate::support::sandbox::{Run, Sandbox, gkehook_path};
use crate::support::stand_in::StandIn;

const AWKWARD: &[&str] = &[
    "a b",
    "",
    "foo ' bar",
    r#"{"data":{"a":"b & c"}}"#,
    "a&b|c>d^e",
    "(x)!",
    r"C:\my dir\",
    "é雲",
    "--",
    "--help",
    "--cluster",
    "50%",
    "%PATH%",
];

#[test]
fn the_program_has_a_private_kubeconfig_with_no_secret() {
    let gke = google([cluster("prod", "RUNNING")]);
    let sandbox = gke.sandbox();
    let kubectl = kubectl(&sandbox);
    sandbox.write(CONFIG, "not even YAML: [");
    let flags = format!("--cluster prod -v --impersonate-service-account {ROBOT}");
    for command in [format!("exec {flags} -- kubectl get"), format!("kubectl {flags} -- get")] {
        sandbox.run(&command).succeeds().hides("SECRET");
        let config = config_seen_by(&kubectl);
        assert_eq!(config["current-context"], CONTEXT);
        assert!(!config.to_string().contains("SECRET"));
        assert_eq!(plugin_actor(&sandbox, &config), "robot");
        assert_eq!(last_call(&kubectl)["args"], json!(["get"]));
    }
    assert_eq!(sandbox.read(CONFIG), "not even YAML: [");
    assert!(listing(&sandbox, "tmp").is_empty());
}

#[test]
fn arguments_streams_and_the_exit_code_pass_through() {
    let gke = google([cluster("prod", "RUNNING")]);
    let sandbox = gke.sandbox();
    let code = if cfg!(windows) { 1234 } else { 42 };
    let rule = json!({ "read_stdin": true, "stdout": "out\r\n", "stderr": "err", "exit": code });
    let kubectl = StandIn::new(&sandbox, "bin/kubectl", json!([rule]));
    let wrapper = format!("kubectl-wrapper {SCRIPT_NAMES} false false kubectl");
    for front in ["exec --cluster prod -- kubectl", "kubectl --cluster prod --", &wrapper] {
        let args = [&front.split(' ').collect::<Vec<_>>(), AWKWARD, &["two\nlines"]].concat();
        let run = Run::of(sandbox.command(gkehook_path(), &args).stdin_bytes("in")).exits(code);
        assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("out\r\n", "err"));
        assert_eq!(last_call(&kubectl)["args"], json!([AWKWARD, &["two\nlines"]].concat()));
        assert_eq!(last_call(&kubectl)["stdin"], "in");
    }
    assert!(listing(&sandbox, "tmp").is_empty());
}

#[test]
fn arguments_reach_a_batch_file_in_a_folder_with_a_space() {
    let mut sandbox = google([]).sandbox();
    let gcloud = StandIn::batch(&sandbox, "Cloud SDK/bin/gcloud", json!([{ "exit": 7 }]));
    sandbox.add_to_path(sandbox.path("Cloud SDK/bin"));
    if cfg!(windows) {
        // The SDK for Windows has this too, for Git Bash.
        sandbox.write("Cloud SDK/bin/gcloud", "#!/bin/sh\n");
    }
    // Wine's cmd, unlike Windows', expands the text of `%*` once more, which halves each `%%`.
    let is_wine = cfg!(windows) && std::env::var_os("WINEPREFIX").is_some();
    let args = ["gcloud", "--"].iter().chain(AWKWARD);
    let args: Vec<_> = args.map(|arg| arg.replace('%', if is_wine { "%%" } else { "%" })).collect();
    sandbox.gkehook(&args).exits(7);
    assert_eq!(last_call(&gcloud)["args"], json!(AWKWARD));
}

#[test]
fn gcloud_acts_as_terraforms_identity_with_nothing_on_disk() {
    let gke = google([]);
    let mut sandbox = gke.sandbox();
    let gcloud = StandIn::batch(&sandbox, "bin/gcloud", json!([]));
    sandbox.set("CLOUDSDK_AUTH_ACCESS_TOKEN", "someone-elses");
    sandbox.set("CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT", "gclouds@acme.example");
    let actor_in = |sandbox: &Sandbox| {
        sandbox.run("gcloud -v -- projects list").succeeds().hides("SECRET");
        let call = last_call(&gcloud);
        assert_eq!(call["args"], json!(["projects", "list"]));
        assert_eq!(call["env"]["CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT"], "");
        actor(call["env"]["CLOUDSDK_AUTH_ACCESS_TOKEN"].as_str().unwrap())
    };
    assert_eq!(actor_in(&sandbox), TOKEN);
    sandbox.unset("GOOGLE_OAUTH_ACCESS_TOKEN").set("GOOGLE_CREDENTIALS", sign_in(&gke, "alice"));
    assert_eq!(actor_in(&sandbox), "alice");
    sandbox.set("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT", ROBOT);
    assert_eq!(actor_in(&sandbox), "robot");
    assert_eq!(sandbox.files_holding("SECRET"), [gcloud.path.with_extension("calls")]);
    assert!(listing(&sandbox, "home/.config/gcloud").is_empty());
}

#[test]
fn a_missing_program_is_reported_before_any_request() {
    let gke = google([cluster("prod", "RUNNING")]);
    let sandbox = gke.sandbox();
    let place = sandbox.path("bin").display().to_string();
    for (command, remedy) in [
        ("exec --cluster prod -- helm", "install it"),
        ("kubectl --cluster prod -- get", "kubernetes.io"),
        ("gcloud -- version", "gkehook sdk install"),
        ("kubectl-wrapper prod europe-west1 acme false false kubectl get", "kubernetes.io"),
    ] {
        sandbox.run(command).fails(127, &place).says(remedy);
    }
    assert!(gke.server.requests().is_empty());
}

#[test]
fn nothing_runs_against_a_cluster_that_cannot_be_found() {
    let gke = google([cluster("prod", "RUNNING")]);
    let sandbox = gke.sandbox();
    let kubectl = kubectl(&sandbox);
    sandbox.run("kubectl --cluster prd -v -- delete ns shop").fails(1, "prod").hides("SECRET");
    assert!(kubectl.calls().is_empty());
}

#[test]
fn hooks_in_parallel_each_have_their_own_cluster() {
    let names = ["a", "b", "c", "d"];
    let gke = google(names.map(|name| cluster(name, "RUNNING")));
    let sandbox = gke.sandbox();
    let kubectl = kubectl(&sandbox);
    let runs = names.map(|name| {
        let args =
            ["kubectl-wrapper", name, "europe-west1", "acme", "false", "false", "kubectl", name];
        Run::start(sandbox.command(gkehook_path(), &args))
    });
    runs.iter().for_each(|run| drop(Run::finish(run).succeeds()));
    assert_eq!(kubectl.calls().len(), names.len());
    for call in kubectl.calls() {
        let config = parse_kubeconfig(call["files"]["KUBECONFIG"].as_str().unwrap());
        let name = call["args"][0].as_str().unwrap();
        assert_eq!(config["current-context"], format!("gke_acme_europe-west1_{name}"));
    }
}
