//! `kubectl-wrapper` and `kubectl-fleet-wrapper`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{config_seen_by, kubectl, last_call, listing, plugin_actor};
use crate::support::access::*;
use crate::support::certificates::Authority;
use crate::support::gke::TOKEN;
use crate::support::kubernetes;
use crate::support::server::Response;

#[test]
fn every_released_form_runs_its_whole_command_as_its_identity() {
    let gke = google(clusters_of_each_kind());
    let mut sandbox = gke.sandbox();
    add_fleet(&gke, &mut sandbox);
    let kubectl = kubectl(&sandbox);
    let (cluster, robot) = ("private europe-west1 acme", "robot");
    let (public, private, edge) =
        ("https://127.0.0.1", "https://127.0.0.2", gateway("global", "edge"));
    for (command, args, server, token) in [
        ("wrapper", format!("{cluster} false false"), public, TOKEN),
        ("wrapper", format!("--form cluster -- {cluster} true false"), private, TOKEN),
        ("wrapper", format!("{cluster} false false true {ROBOT}"), public, robot),
        ("wrapper", format!("{cluster} true false clusters"), private, TOKEN),
        ("wrapper", format!("{cluster} false false clusters true {ROBOT}"), public, robot),
        ("wrapper", "edge global acme false false fleet memberships".into(), &edge, TOKEN),
        (
            "wrapper",
            format!("edge global acme false false 'fleet memberships' true {ROBOT}"),
            &edge,
            robot,
        ),
        ("fleet-wrapper", "edge global acme false".into(), &edge, TOKEN),
        ("fleet-wrapper", format!("edge global acme {ROBOT}"), &edge, robot),
    ] {
        sandbox
            .run(&format!("kubectl-{command} -v {args} kubectl get pods -A"))
            .succeeds()
            .hides("SECRET");
        assert_eq!(last_call(&kubectl)["args"], json!(["get", "pods", "-A"]), "{args}");
        let config = config_seen_by(&kubectl);
        assert_eq!(config["clusters"][0]["cluster"]["server"], server, "{args}");
        assert_eq!(plugin_actor(&sandbox, &config), token, "{args}");
        assert_eq!(actor(gke.tokens().last().unwrap()), token, "{args}");
    }
    assert_eq!(kubectl.calls().len(), 9);
    assert!(listing(&sandbox, "tmp").is_empty());
}

#[test]
fn a_drop_in_keeps_gclouds_identity_and_gets_its_token_when_it_runs() {
    let (gke, _api) = prod();
    let mut sandbox = gke.sandbox();
    let kubectl = kubectl(&sandbox);
    sandbox.set("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT", ROBOT);
    for token in ["at-create", "at-destroy"] {
        sandbox.set("CLOUDSDK_AUTH_ACCESS_TOKEN", token);
        sandbox.run(&format!("kubectl-wrapper {SCRIPT_NAMES} false false kubectl")).succeeds();
        assert_eq!(plugin_actor(&sandbox, &config_seen_by(&kubectl)), token);
    }
    assert_eq!(gke.tokens(), ["at-create", "at-destroy"]);
}

#[test]
fn an_existing_context_with_impersonation_still_runs_the_command() {
    let gke = google([]);
    let mut sandbox = gke.sandbox();
    let kubectl = kubectl(sandbox.set("KUBECONFIG", "mine"));
    let run = sandbox.run("kubectl-wrapper c us-east1 p false true true sa@x kubectl apply");
    run.succeeds().says("not impersonating sa@x");
    sandbox.run("kubectl-wrapper '' '' '' false true kubectl apply").succeeds();
    assert_eq!(kubectl.calls().len(), 2);
    assert_eq!(last_call(&kubectl)["env"]["KUBECONFIG"], "mine");
    assert!(gke.server.requests().is_empty());
}

#[test]
fn an_empty_command_succeeds() {
    let (gke, _api) = prod();
    for rest in ["false", "true", &format!("false true {ROBOT}")] {
        gke.sandbox().run(&format!("kubectl-wrapper {SCRIPT_NAMES} false {rest}")).succeeds();
    }
}

#[test]
fn empty_values_are_refused_by_name_and_nothing_runs() {
    let sandbox = google([]).sandbox();
    let kubectl = kubectl(&sandbox);
    for (args, cause) in [
        ("wrapper acme false false kubectl annotate sa", "INTERNAL_IP is not true or false"),
        ("wrapper '' europe-west1 acme false false kubectl", "NAME is empty"),
        ("wrapper prod '' acme false false kubectl", "LOCATION is empty"),
        ("wrapper prod europe-west1 acme false", "USE_EXISTING_CONTEXT is missing"),
        ("wrapper prod europe-west1 acme false false true kubectl get", "SERVICE_ACCOUNT"),
        ("wrapper --form connect prod europe-west1 acme false false kubectl", "sixth argument"),
        ("wrapper https://127.0.0.1:1 '' CA kubectl", "TOKEN is empty"),
        ("wrapper https:// SECRET CA kubectl", "HOST is not"),
        ("wrapper http://127.0.0.1:1 SECRET CA kubectl", "HOST is not"),
        ("wrapper 127.0.0.1:1 SECRET CA false false kubectl", "not a valid Google Cloud name"),
        ("fleet-wrapper edge acme false kubectl get", "SERVICE_ACCOUNT"),
    ] {
        sandbox.run(&format!("kubectl-{args}")).fails(2, cause).says("hint:").hides("SECRET");
    }
    assert!(kubectl.calls().is_empty());
}

#[test]
fn a_given_token_is_used_and_never_written_down() {
    let (gke, api) = prod();
    let mut sandbox = gke.sandbox();
    let kubectl = kubectl(sandbox.set("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT", ROBOT));
    let wrap = |token: &str, ca: &str| {
        let ca = BASE64_STANDARD.encode(ca);
        sandbox.gkehook(&["kubectl-wrapper", "-v", &api.server.url, token, &ca, "kubectl", "get"])
    };
    wrap("MARKER-expired", &api.ca).fails(1, "401").hides("MARKER");
    wrap(kubernetes::TOKEN, &Authority::generate().pem()).fails(1, "cannot trust").hides("MARKER");
    wrap(kubernetes::TOKEN, "no PEM").fails(1, "CA certificate");
    assert!(kubectl.calls().is_empty());

    let is_starting = std::sync::atomic::AtomicBool::new(true);
    api.intercept(move |_| {
        is_starting.swap(false, std::sync::atomic::Ordering::SeqCst).then(|| Response::html(503))
    });
    wrap(kubernetes::TOKEN, &api.ca).succeeds().hides("MARKER");
    let config = config_seen_by(&kubectl);
    assert!(!config.to_string().contains("MARKER"));
    assert_eq!(config["contexts"][0]["context"]["namespace"], "default");
    let variable = "GKEHOOK_WRAPPER_TOKEN";
    sandbox.set(variable, last_call(&kubectl)["env"][variable].as_str().unwrap());
    assert_eq!(plugin_actor(&sandbox, &config), kubernetes::TOKEN);
    assert!(gke.server.requests().is_empty());
}

#[test]
fn a_command_that_needs_a_shell_runs_on_the_embedded_one() {
    let (gke, _api) = prod();
    let sandbox = gke.sandbox();
    let kubectl = kubectl(&sandbox);
    sandbox.write("my scripts/apply.sh", "#!/bin/bash\r\nkubectl apply \"$@\"\r\nexit 3\r\n");
    let wrap = |command: &str| {
        sandbox.run(&format!("kubectl-wrapper {SCRIPT_NAMES} false false {command}"))
    };
    wrap("'my scripts/apply.sh' -f '$a b;'").exits(3);
    assert_eq!(last_call(&kubectl)["args"], json!(["apply", "-f", "$a b;"]));
    wrap("/bin/sh -c 'for n in 1 2; do kubectl get $n; done'").succeeds();
    assert_eq!(last_call(&kubectl)["args"], json!(["get", "2"]));
    assert_eq!(config_seen_by(&kubectl)["current-context"], CONTEXT);
    wrap("true").succeeds();
    wrap("echo --help").succeeds().prints("--help");
}
