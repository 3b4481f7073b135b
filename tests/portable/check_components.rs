use serde_json::{Value, json};

use crate::support::sandbox::Sandbox;
use crate::support::stand_in::StandIn;

const GCLOUD: &str = "Cloud SDK/bin/gcloud";

fn gcloud(sandbox: &Sandbox, installed: &[&str], install: Value) -> StandIn {
    let listing: Value = installed.iter().map(|id| json!({ "id": id })).collect();
    let rules = json!([
        { "when": "components list", "stdout": listing.to_string(), "stderr": "Your version is…" },
        { "when": "copy-bundled-python", "stdout": "copy-of-python\r\n" },
        install,
    ]);
    StandIn::batch(sandbox, GCLOUD, rules)
}

#[test]
fn a_component_on_path_needs_no_gcloud_and_no_shell() {
    let sandbox = Sandbox::new();
    StandIn::new(&sandbox, "bin/kubectl", json!([]));
    sandbox.run("check-components gcloud kubectl").succeeds().says("found kubectl");
    sandbox.run("check-components gcloud ''").succeeds();
}

#[test]
fn a_missing_gcloud_is_named_with_its_place_and_the_remedy() {
    let sandbox = Sandbox::new();
    sandbox
        .run("check-components /no/such/file kubectl")
        .fails(127, "/no/such/file")
        .says("kubectl");
    let run =
        sandbox.run("check-components gcloud beta").fails(127, "cannot find the program gcloud");
    run.says(&sandbox.path("bin").display().to_string()).says("gkehook sdk install");
}

#[test]
fn ids_match_exactly_and_only_what_is_absent_is_installed() {
    let sandbox = Sandbox::new();
    StandIn::new(&sandbox, "bin/kpt", json!([]));
    let gcloud = gcloud(&sandbox, &["kubectl-oidc", "beta"], json!({}));
    sandbox.gkehook(&["check-components", GCLOUD, "beta,kpt"]).succeeds();
    assert_eq!(gcloud.calls().len(), 1);
    sandbox.gkehook(&["check-components", GCLOUD, "kubectl,beta, kpt,alpha"]).succeeds();
    let expected = json!(["components", "install", "kubectl", "alpha", "--quiet"]);
    assert_eq!(gcloud.calls()[2]["args"], expected);
}

#[test]
fn a_disabled_component_manager_speaks_for_itself() {
    let sandbox = Sandbox::new();
    gcloud(&sandbox, &[], json!({ "stderr": "Run: sudo apt-get install kubectl\n", "exit": 3 }));
    sandbox.gkehook(&["check-components", GCLOUD, "kubectl"]).fails(3, "apt-get install kubectl");
}

#[test]
fn a_failed_listing_is_not_taken_for_an_empty_one() {
    let sandbox = Sandbox::new();
    let gcloud = StandIn::batch(&sandbox, GCLOUD, json!([{ "stderr": "no Python", "exit": 1 }]));
    sandbox.gkehook(&["check-components", GCLOUD, "beta"]).fails(1, "no Python");
    assert_eq!(gcloud.calls().len(), 1);
}

#[test]
fn bundled_windows_python_is_copied_before_an_install() {
    let sandbox = Sandbox::new();
    sandbox.write("Cloud SDK/platform/bundledpython/python.exe", "");
    let gcloud = gcloud(&sandbox, &[], json!({}));
    sandbox.gkehook(&["check-components", GCLOUD, "beta"]).succeeds();
    assert_eq!(gcloud.calls()[2]["env"]["CLOUDSDK_PYTHON"], "copy-of-python");
}

#[test]
fn an_id_cannot_be_a_flag_or_a_path() {
    for id in ["--help", "bin/kubectl", "a&b"] {
        Sandbox::new()
            .gkehook(&["check-components", "--", "gcloud", id])
            .fails(2, "not a component");
    }
}
