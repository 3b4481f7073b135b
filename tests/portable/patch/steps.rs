//! The steps that an override runs, given the commands that the gcloud module stores.

use serde_json::json;

use super::*;
use crate::support::modules::sdk_archive;
use crate::support::sandbox::Run;
use crate::support::server::{Response, Server};

const KEY: &str = r#"{"private_key": "SECRET-marker"}"#;
const SHOW_IDENTITY: &str = "printf %s \"$GKEHOOK_CREDENTIALS\"";
const USE_KEY_FILE: &str = "gcloud auth activate-service-account --key-file ";

fn step(sandbox: &Sandbox, options: &str, command: &str) -> Run {
    let words = ["--verbose", "module-step", "--module", CLI].into_iter().chain(options.split(' '));
    sandbox.gkehook(&words.chain([command]).collect::<Vec<_>>())
}

fn copy_key(then: &str) -> String {
    format!("printf \"%s\" \"$GOOGLE_CREDENTIALS\" > {CLI}/key.json && \\\n{then}\n")
}

fn mirror() -> Server {
    Server::http(|request| match request.path.as_str() {
        "/sdk.tar.gz" => Response::new(200, "application/gzip", sdk_archive()),
        "/jq" => Response::new(200, "application/octet-stream", "a program"),
        _ => Response::html(404),
    })
}

#[test]
fn google_credentials_reach_gcloud_on_stdin_and_no_copy_stays() {
    let mut sandbox = installed();
    let command = copy_key(&format!("{USE_KEY_FILE}{CLI}/key.json"));
    step(&sandbox, "sign-in", &command).fails(1, "GOOGLE_CREDENTIALS, which is not set");
    sandbox.set("GOOGLE_CREDENTIALS", KEY).write(&format!("{CLI}/key.json"), KEY);
    step(&sandbox, "sign-in", &command).succeeds().says("no gcloud").hides("SECRET");
    step(&sandbox, "sh --identity=variable", "true").succeeds().hides("SECRET");
    assert_eq!(sandbox.files_holding("SECRET").len(), 0);
    assert_eq!(step(&sandbox, "sh --destroy --identity=unknown", SHOW_IDENTITY).stdout, KEY);

    let gcloud = StandIn::batch(&sandbox, "bin/gcloud", json!([{"read_stdin": true, "exit": 3}]));
    step(&sandbox, "sign-in", &command).exits(3).hides("SECRET");
    let call = &gcloud.calls()[0];
    assert_eq!(call["args"], json!(["auth", "activate-service-account", "--key-file=-"]));
    assert_eq!(call["stdin"], KEY);
}

#[test]
fn a_copy_that_the_caller_asked_for_is_private() {
    let mut sandbox = installed();
    let copy = sandbox.set("GOOGLE_CREDENTIALS", KEY).write(&format!("{CLI}/key.json"), "old");
    step(&sandbox, "sign-in", &copy_key("true")).succeeds().hides("SECRET");
    assert_eq!(std::fs::read_to_string(&copy).unwrap(), KEY);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&copy.metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn a_destroy_hook_acts_as_the_key_that_was_last_signed_in_with() {
    let mut sandbox = installed();
    sandbox.set("KEYS", "my keys");
    step(&sandbox, "sign-in", &format!("{USE_KEY_FILE}$KEYS/a.json")).fails(1, "a.json");
    sandbox.write("my keys/a.json", KEY);
    step(&sandbox, "sign-in --destroy", &format!("{USE_KEY_FILE}$KEYS/a.json")).succeeds();
    let shown = step(&sandbox, "sh --destroy --identity=none", SHOW_IDENTITY).succeeds().stdout;
    assert_eq!(std::fs::read_to_string(shown).unwrap(), KEY);
}

#[test]
fn a_hook_whose_identity_is_not_known_gets_no_other() {
    let mut sandbox = installed();
    sandbox.write("a.json", KEY);
    step(&sandbox, "sh --shared --identity=file:a.json", "true").succeeds();
    step(&sandbox, "sh --shared --identity=none", "true").succeeds();
    let (unknown, needs_one) =
        ("sh --shared --destroy --identity=unknown", "cat \"$GKEHOOK_CREDENTIALS\"");
    step(&sandbox, unknown, "echo needs none").succeeds();
    step(&sandbox, unknown, needs_one).exits(1).says("cannot tell which").says("set GKEHOOK_CRED");
    step(&sandbox, "sh --identity=file:gone.json", needs_one).exits(1).says("gone.json is missing");
    sandbox.set("GKEHOOK_CREDENTIALS", "a.json");
    step(&sandbox, unknown, needs_one).succeeds().prints(KEY);
}

#[test]
fn a_stored_tar_command_installs_the_sdk_on_a_fresh_runner_and_only_once() {
    let (sandbox, mirror, cache) = (installed(), mirror(), format!("{CLI}/cache/ab12"));
    let unpack = format!("tar -xzf {cache}/google-cloud-sdk.tar.gz -C {cache} && cp {cache}/jq x/");
    step(&sandbox, "download", &unpack).fails(1, "gkehook sdk install --dir");
    let missing = format!("download --sdk-url={}/none.tar.gz", mirror.url);
    step(&sandbox, &missing, &unpack).fails(1, "cannot install the Cloud SDK");
    let options =
        format!("download --destroy --sdk-url={0}/sdk.tar.gz --jq-url={0}/jq", mirror.url);
    step(&sandbox, &options, &unpack).succeeds();
    let jq = format!("{cache}/google-cloud-sdk/bin/jq{}", std::env::consts::EXE_SUFFIX);
    assert_eq!(sandbox.read(&jq), "a program");
    let requests = mirror.requests().len();
    step(&sandbox, &options, &unpack).succeeds();
    assert_eq!(mirror.requests().len(), requests);
}

#[test]
fn another_machines_path_leads_to_this_machines_sdk_not_the_systems_gcloud() {
    let (sandbox, mirror) = (installed(), mirror());
    StandIn::batch(&sandbox, "bin/gcloud", json!([{"stdout": "system"}]));
    let stored = "--path=C:/cache/work/cli/cache/ab12/google-cloud-sdk/bin --cache=cache";
    let options = format!("sh {stored} --sdk-url={0}/sdk.tar.gz --jq-url={0}/none", mirror.url);
    step(&sandbox, &options, "gcloud").succeeds().prints("downloaded").says("cannot download jq");
    let from_before_download = "sh --path=/google-cloud-sdk/bin --cache=cache";
    step(&sandbox, from_before_download, "gcloud").succeeds().prints("system");
    let options = format!("{from_before_download} --sdk-url={}/sdk.tar.gz", mirror.url);
    step(&sandbox, &options, "gcloud").succeeds().prints("downloaded");
}

#[test]
fn a_forks_command_is_run_as_it_stands() {
    for kind in ["download", "sign-in", "components"] {
        step(&installed(), kind, "echo forked && exit 5").exits(5).prints("forked");
    }
}

#[test]
fn a_component_on_path_needs_no_gcloud() {
    let (sandbox, install) = (installed(), "gcloud components install kubectl --quiet");
    step(&sandbox, "components", install).exits(127);
    StandIn::new(&sandbox, "bin/kubectl", json!([]));
    step(&sandbox, "components", install).succeeds();
}
