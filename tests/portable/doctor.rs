use serde_json::{Value, json};

use crate::support::gke::Gke;
use crate::support::identity::{serve_tokens, service_account_key};
use crate::support::modules::{Layout, write_manifest};
use crate::support::sandbox::Sandbox;
use crate::support::server::Response;
use crate::support::stand_in::StandIn;

fn start() -> (Gke, Sandbox) {
    let gke = Gke::start([]);
    gke.route(|request| {
        let email =
            format!("{}@example.com", request.token().split(['.', '-']).nth(1).unwrap_or_default());
        (request.path == "/v1/userinfo").then(|| Response::json(200, json!({ "email": email })))
    });
    let mut sandbox = gke.sandbox();
    sandbox.set("CLOUDSDK_API_ENDPOINT_OVERRIDES_OPENIDCONNECT", &gke.server.url);
    (gke, sandbox)
}

#[track_caller]
fn assert_check(sandbox: &Sandbox, name: &str, status: &str, message: &str) {
    let run =
        sandbox.run("doctor --json --verbose").hides("SECRET").exits((status == "error").into());
    let result = run.json();
    let check: &Value =
        result["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap();
    assert!(
        check["status"] == status && check["message"].as_str().unwrap().contains(message),
        "{check}"
    );
    assert_eq!(check["fix"] == "", status == "ok", "{check}");
}

#[test]
fn a_working_machine_fits_one_screen() {
    let (_gke, mut sandbox) = start();
    sandbox.set("HTTPS_PROXY", format!("http://me:SECRET@{}", sandbox.dead_end.address));
    let run = sandbox.run("doctor").succeeds().hides("SECRET");
    assert!(run.stdout.lines().count() <= 24);
    run.prints("from GOOGLE_OAUTH_ACCESS_TOKEN (terraform@example.com)")
        .prints("acme from GOOGLE_PROJECT")
        .prints("from HTTPS_PROXY")
        .prints("allows all that a wait needs");
}

#[test]
fn it_tells_when_terraform_and_gcloud_are_different_people() {
    let (gke, mut sandbox) = start();
    sandbox.set("CLOUDSDK_AUTH_ACCESS_TOKEN", "ya29.terraform-SECRET-other");
    assert_check(&sandbox, "same-identity", "ok", "the same account");
    serve_tokens(&gke, 3600);
    sandbox.unset("GOOGLE_OAUTH_ACCESS_TOKEN");
    assert_check(&sandbox, "same-identity", "warning", "Terraform does not read gcloud's");
    sandbox.set("GOOGLE_CREDENTIALS", service_account_key(&gke, "robot").to_string());
    assert_check(
        &sandbox,
        "identity",
        "ok",
        "robot@acme.iam.gserviceaccount.com from GOOGLE_CREDENTIALS",
    );
    assert_check(&sandbox, "same-identity", "warning", "drop-ins act as someone else");
}

#[test]
fn only_what_would_break_a_hook_exits_1() {
    let (gke, mut sandbox) = start();
    gke.state().denied = vec!["container.operations.list"];
    assert_check(&sandbox, "gke-api", "warning", "container.operations.list");
    gke.state().denied = vec!["container.clusters.get"];
    assert_check(&sandbox, "gke-api", "error", "container.clusters.get");
    assert_check(sandbox.unset("GOOGLE_PROJECT"), "project", "warning", "none is set");
    assert_check(
        sandbox.unset("GOOGLE_OAUTH_ACCESS_TOKEN"),
        "identity",
        "error",
        "found no Google credentials",
    );
    assert_check(
        sandbox.set("CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE", "gone.pem"),
        "settings",
        "error",
        "gone.pem",
    );
}

#[test]
fn an_api_that_does_not_answer_is_an_error() {
    let (gke, sandbox) = start();
    gke.route(|_| Some(Response::Stall));
    sandbox.run("doctor --timeout 2s").exits(1).prints("timed out").prints("check the network");
}

#[test]
fn it_finds_programs_and_knows_wsls_launcher() {
    let (_gke, mut sandbox) = start();
    assert_check(&sandbox, "terraform", "warning", "not on PATH");
    StandIn::new(&sandbox, "bin/tofu", json!([]));
    assert_check(&sandbox, "terraform", "ok", "tofu");
    StandIn::new(&sandbox, "Windows/system32/bash", json!([]));
    sandbox.add_to_path(sandbox.path("Windows/system32"));
    assert_check(&sandbox, "bash", "warning", "WSL's launcher");
}

#[test]
fn it_names_the_modules_that_need_patching() {
    let (_gke, sandbox) = start();
    sandbox.write("main.tf", "module \"cli\" {\n  source = \"acme/cli/google\"\n}\n");
    assert_check(&sandbox, "modules", "warning", "not installed");
    sandbox.write(".terraform/modules/cli/main.tf", Layout::Current.text());
    write_manifest(&sandbox, ".terraform", &[("cli", ".terraform/modules/cli")]);
    assert_check(&sandbox, "modules", "error", "module.cli");
    sandbox.run("patch").succeeds();
    assert_check(&sandbox, "modules", "ok", "none here needs");
}
