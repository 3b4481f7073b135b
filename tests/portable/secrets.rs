//! Every command, succeeding and failing with `--verbose`, keeps every kind of secret to itself.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::support::gke::{Gke, refusal};
use crate::support::identity::{authorized_user, external_account, service_account_key};
use crate::support::kubernetes::ApiServer;
use crate::support::rancher::{Cluster, Rancher};
use crate::support::sandbox::{Run, Sandbox, gkehook_path};
use crate::support::server::{Request, Response};
use crate::support::stand_in::StandIn;
use crate::support::{access, plans};

/// One of these is in every token, password and key of the simulators.
const MARKERS: [&str; 3] = ["SECRET", "MARKER", "PRIVATE KEY"];

/// The commands that ask a server. `--timeout` goes where the `?` is.
fn commands(api: &ApiServer) -> Vec<String> {
    let server = format!("--server {} --ca-certificate ca.pem", api.server.url);
    [
        "status PROD ?",
        "wait gke PROD --api ?",
        "wait-for-cluster acme prod ?",
        "external wait gke PROD ?",
        "versions --location europe-west1 ?",
        "credentials PROD ?",
        "delete-default-resource ? kube-system configmap kube-dns",
        "exec --cluster PROD ? -- kubectl",
        "kubectl --cluster PROD ? -- get nodes",
        "kubectl-wrapper ? prod europe-west1 acme false false kubectl",
        "kubectl-fleet-wrapper ? edge global acme false kubectl",
        "wait kube --cluster PROD ?",
        &format!("wait kube {server} ?"),
        "wait rancher prod --interval 10ms ?",
        "doctor ?",
    ]
    .map(|command| command.replace("PROD", access::CONTEXT))
    .into()
}

/// A refusal that repeats the credentials, as a careless proxy might.
fn echo(request: &Request) -> Response {
    refusal(400, "INVALID_ARGUMENT", &format!("refused {}", request.token()))
}

fn run(sandbox: &Sandbox, command: &str) -> Run {
    MARKERS.iter().fold(sandbox.run(&format!("-v {command}")), |run, marker| run.hides(marker))
}

fn assert_nothing_leaks(identity: impl Fn(&Gke, &mut Sandbox)) {
    let ((gke, api), rancher) = (access::prod(), Rancher::start(vec![Cluster::ready()]));
    let is_refusing = Arc::new(AtomicBool::new(false));
    let refuses = is_refusing.clone();
    gke.route(move |request| {
        (refuses.load(Ordering::SeqCst) && !request.token().is_empty()).then(|| echo(request))
    });
    gke.route(|request| {
        request.path.ends_with("/serverConfig").then(|| Response::json(200, plans::server_config()))
    });
    api.state().tokens.extend((0..100).map(|n| format!("ya29.SECRET.me.{n}")));
    let mut sandbox = gke.sandbox();
    access::add_fleet(&gke, &mut sandbox);
    rancher.serve(&mut sandbox);
    sandbox.set("HTTPS_PROXY", format!("http://me:proxy-SECRET@{}", sandbox.dead_end.address));
    sandbox.set("CLOUDSDK_API_ENDPOINT_OVERRIDES_OPENIDCONNECT", &gke.server.url);
    sandbox.set("KUBE_TOKEN", crate::support::kubernetes::TOKEN).write("ca.pem", &api.ca);
    identity(&gke, &mut sandbox);
    // The kubeconfig's plugin.
    sandbox.add_to_path(gkehook_path().parent().unwrap());
    let children =
        ["bin/kubectl", "sdk/gcloud"].map(|path| StandIn::new(&sandbox, path, json!([])));

    for command in commands(&api) {
        run(&sandbox, &command.replace('?', "--timeout 1m")).succeeds();
    }
    is_refusing.store(true, Ordering::SeqCst);
    api.intercept(|request| Some(echo(request)));
    rancher.intercept(|request, _| Some(echo(request)));
    for command in commands(&api) {
        assert_ne!(run(&sandbox, &command.replace('?', "--timeout 1s")).code, 0, "{command}");
    }
    sandbox.add_to_path(sandbox.path("sdk"));
    run(&sandbox, "gcloud -- version").succeeds();

    for child in children {
        let arguments =
            json!(child.calls().iter().map(|call| &call["args"]).collect::<Vec<_>>()).to_string();
        assert!(
            arguments != "[]" && MARKERS.iter().all(|marker| !arguments.contains(marker)),
            "{arguments}"
        );
        // It has logged the environment that it inherited.
        std::fs::remove_file(child.path.with_extension("calls")).unwrap();
    }
    for marker in MARKERS {
        assert!(sandbox.files_holding(marker).is_empty(), "{:?}", sandbox.files_holding(marker));
    }
}

#[test]
fn while_a_wait_rides_out_each_kind_of_fault() {
    let faults: [fn(&Request) -> Response; 6] = [
        |request| refusal(429, "RESOURCE_EXHAUSTED", request.token()),
        |request| refusal(500, "INTERNAL", request.token()),
        |request| Response::new(503, "text/html", format!("<p>{}", request.token())),
        |request| Response::json(200, json!({ "message": request.token() })),
        |_| Response::Reset,
        |_| Response::cut_off(),
    ];
    for fault in faults {
        let ((gke, api), rancher) = (access::prod(), Rancher::start(vec![Cluster::ready()]));
        let due = [(); 3].map(|()| Arc::new(Mutex::new(Some(fault))));
        let [at_gke, at_api, at_rancher] = due.clone().map(|due| {
            move |request: &Request| due.lock().unwrap().take().map(|fault| fault(request))
        });
        gke.route(at_gke);
        api.intercept(at_api);
        rancher.intercept(move |request, _| at_rancher(request));
        let mut sandbox = gke.sandbox();
        rancher.serve(&mut sandbox);
        for wait in [format!("gke {} --api", access::CONTEXT), "rancher prod".into()] {
            run(&sandbox, &format!("wait {wait} --interval 10ms --timeout 1m")).succeeds();
        }
        assert!(due.iter().all(|due| due.lock().unwrap().is_none()));
    }
}

fn use_credentials(sandbox: &mut Sandbox, file: serde_json::Value) {
    sandbox.unset("GOOGLE_OAUTH_ACCESS_TOKEN").set("GOOGLE_CREDENTIALS", file.to_string());
}

#[test]
fn with_an_access_token() {
    assert_nothing_leaks(|_, _| {});
}

#[test]
fn with_a_key() {
    assert_nothing_leaks(|gke, sandbox| use_credentials(sandbox, service_account_key(gke, "me")));
}

#[test]
fn with_a_refresh_token() {
    assert_nothing_leaks(|gke, sandbox| use_credentials(sandbox, authorized_user(gke, "me")));
}

#[test]
fn with_a_federated_token() {
    assert_nothing_leaks(|gke, sandbox| {
        gke.route(|request| {
            (request.path == "/subject")
                .then(|| Response::new(200, "text/plain", "subject-SECRET-me"))
        });
        use_credentials(
            sandbox,
            external_account(gke, json!({ "url": format!("{}/subject", gke.server.url) })),
        );
    });
}
