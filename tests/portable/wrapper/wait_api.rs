//! `wait gke --api`.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::json;

use crate::support::access::{cluster_at, google, prod};
use crate::support::certificates::Authority;
use crate::support::gke::{TOKEN, cluster};
use crate::support::kubernetes::status;
use crate::support::server::{Response, Server};

const WAIT: &str = "wait gke prod --location europe-west1 --api --interval 20ms";

fn fault(kind: usize) -> Response {
    match kind {
        0 => Response::Reset,
        1 => Response::new(503, "text/plain", "starting"),
        2 => Response::html(200),
        3 => Response::cut_off(),
        4 => status(429, "slow down"),
        5 => status(403, "the rules have not loaded"),
        6 => status(401, "Unauthorized"),
        _ => Response::Stall,
    }
}

#[test]
fn it_outlasts_an_api_server_that_is_starting_and_ignores_other_apis() {
    let (gke, api) = prod();
    api.state().broken_apis.push("metrics.k8s.io/v1beta1");
    let probes = AtomicUsize::new(0);
    api.intercept(move |request| {
        let probe = (request.path == "/readyz").then(|| probes.fetch_add(1, SeqCst))?;
        (probe < 2).then(|| fault(probe))
    });
    let run = gke.sandbox().run(&format!("{WAIT} --json -v")).succeeds().hides("SECRET");
    assert_eq!(run.json()["ready"], true);
    let requests = api.server.requests();
    assert_eq!(requests.iter().filter(|request| request.path == "/readyz").count(), 3);
    assert!(requests.iter().all(|request| request.token() == TOKEN));
}

#[test]
fn the_server_is_verified_against_the_clusters_ca() {
    let (_, api) = prod();
    let gke = google([cluster_at("prod", &api.server.url, &Authority::generate().pem())]);
    gke.sandbox().run(WAIT).fails(1, "cannot trust the certificate");
    assert!(api.server.requests().is_empty());
}

#[test]
fn a_timeout_names_the_address_and_the_other_routes() {
    let (gke, api) = prod();
    api.intercept(|_| Some(Response::Reset));
    let run = gke.sandbox().run(&format!("{WAIT} --timeout 2s"));
    run.fails(124, &api.server.url).says("--internal-ip");
}

#[test]
fn a_private_endpoint_and_a_proxy_can_be_chosen() {
    let (gke, api) = prod();
    let private = json!({ "privateEndpoint": api.server.address.to_string() });
    gke.state().cluster("prod")["privateClusterConfig"] = private;
    gke.state().cluster("prod")["endpoint"] = "public.invalid".into();
    let sandbox = gke.sandbox();
    let query = json!({ "cluster": "prod", "api": "true", "internal_ip": "true" });
    assert_eq!(sandbox.external("wait gke", query).succeeds().json()["ready"], "true");

    let proxy = Server::http(|_| Response::html(407));
    sandbox.run(&format!("{WAIT} --proxy-url {}", proxy.url)).fails(1, "public.invalid");
    assert_eq!(proxy.requests()[0].path, "public.invalid:443");
}

#[test]
fn a_cluster_that_breaks_while_its_server_is_awaited_fails_at_once() {
    let (gke, api) = prod();
    api.state().failing_checks.push("etcd");
    gke.after(6, |state| state.set_status("prod", "ERROR"));
    gke.sandbox().run(WAIT).fails(1, "ERROR").says("these checks fail: etcd");
}

#[test]
fn flags_that_would_do_nothing_are_refused() {
    let gke = google([cluster("prod", "RUNNING")]);
    let sandbox = gke.sandbox();
    sandbox.run(&format!("{WAIT} --until deleted")).fails(2, "--api");
    sandbox.run("wait gke prod --internal-ip").fails(2, "--api");
}
