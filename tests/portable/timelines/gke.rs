use std::collections::HashMap;
use std::sync::Mutex;

use fastrand::Rng;
use gkehook::google::api::Google;
use gkehook::google::config::Config;
use gkehook::google::endpoint::Route;
use gkehook::google::gke::{self, ClusterName, Goal, Until};
use gkehook::google::identity::Options;
use gkehook::google::reachable::Reachable;
use gkehook::wait::until_ready;
use tempfile::NamedTempFile;

use super::{Timeline, empty_object, for_200_seeds};
use crate::support::access::{self, cluster_at, sign_in};
use crate::support::gke::{Gke, PROJECT, REGION, State, cluster, operation, refusal};
use crate::support::kubernetes::{ApiServer, status};
use crate::support::sandbox::rerun_in_sandbox;
use crate::support::server::Response;

/// More than one look makes, so that a token is never refused when it is new.
const USES_OF_A_TOKEN: usize = 12;

fn busy(code: u16, message: &str) -> Response {
    refusal(code, "UNAVAILABLE", message)
}

/// Puts the storm and expiring tokens before the simulator, and signs in there.
fn stormy_google(timeline: &Timeline, gke: &Gke) -> (Google, NamedTempFile) {
    let uses = Mutex::new(HashMap::<String, usize>::new());
    gke.route(timeline.storm(busy, || Response::html(404))).route(move |request| {
        let mut uses = uses.lock().unwrap();
        let used = uses.entry(request.token().into()).or_default();
        *used += 1;
        (*used > USES_OF_A_TOKEN).then(|| refusal(401, "UNAUTHENTICATED", "it has expired"))
    });
    let credentials = NamedTempFile::new().unwrap();
    std::fs::write(&credentials, sign_in(gke, "me")).unwrap();
    let options = Options { credentials: Some(credentials.path().into()), ..Options::default() };
    let config = format!("[api_endpoint_overrides]\ncontainer = {}/", gke.server.url);
    (Google::with_config(options, Config::parse(&config).unwrap()).unwrap(), credentials)
}

fn prod(timeline: &Timeline) -> [ClusterName; 1] {
    let location = Some(REGION).filter(|_| timeline.seed % 4 < 2);
    [ClusterName::new(PROJECT, location, "prod").unwrap()]
}

fn goal(until: Until) -> Goal {
    Goal { until, await_creation: false }
}

/// The statuses change, and each operation that ends is followed by another.
fn flap_behind_operations(state: &mut State, rng: &mut Rng) {
    state.set_status(
        "prod",
        rng.choice(["RUNNING", "RUNNING", "RECONCILING", "UNHEARD_OF"]).unwrap(),
    );
    finish_operations(state);
    let name = format!("op-{}", state.operations.len());
    state.operations.push(operation(&name, "UPGRADE_NODES", "prod/nodePools/default"));
}

/// The cluster and its pool are never both RUNNING.
fn flap_statuses(state: &mut State, rng: &mut Rng) {
    let status = rng.choice(["RUNNING", "RECONCILING", "PROVISIONING", "UNHEARD_OF"]).unwrap();
    state.set_status("prod", status);
    let pool = if status == "RUNNING" { "RECONCILING" } else { "RUNNING" };
    state.cluster("prod")["nodePools"][0]["status"] = pool.into();
}

fn finish_operations(state: &mut State) {
    state.operations.iter_mut().for_each(|operation| operation["status"] = "DONE".into());
}

#[test]
fn clusters() {
    rerun_in_sandbox(|| {
        for_200_seeds(async |timeline| {
            let gke = access::google([cluster("prod", "PROVISIONING")]);
            let (google, _credentials) = stormy_google(&timeline, &gke);
            let (until, flap): (_, fn(&mut State, &mut Rng)) = match timeline.seed / 4 % 5 {
                0 => (Until::Ready, flap_statuses),
                1 => (Until::Ready, flap_behind_operations),
                2 => (Until::Idle, flap_behind_operations),
                3 => (Until::Deleted, flap_behind_operations),
                _ => (Until::Usable, |state, rng| {
                    state.set_status("prod", rng.choice(["PROVISIONING", "UNHEARD_OF"]).unwrap());
                }),
            };
            flap(&mut gke.state(), &mut Rng::with_seed(timeline.seed));
            let settle = || {
                let mut state = gke.state();
                finish_operations(&mut state);
                let remains = until != Until::Deleted;
                state.clusters = Vec::from_iter(remains.then(|| cluster("prod", "RUNNING")));
            };
            let names = prod(&timeline);
            let wait = gke::wait(&google, &names, goal(until), timeline.settings());
            timeline.check(wait, |rng| flap(&mut gke.state(), rng), settle).await;
        });
    });
}

#[test]
fn clusters_and_their_api_servers() {
    rerun_in_sandbox(|| {
        for_200_seeds(async |timeline| {
            let api = ApiServer::start(34);
            api.intercept(timeline.storm(status, empty_object));
            api.state().tokens = (0..1000).map(|n| format!("ya29.SECRET.me.{n}")).collect();
            let gke = access::google([cluster_at("prod", &api.server.url, &api.ca)]);
            let (google, _credentials) = stormy_google(&timeline, &gke);
            // One of the two blocks throughout, while the other comes and goes.
            let is_gkes_fault = timeline.seed % 16 >= 12;
            let set = |is_well: bool, is_gkes: bool| match is_gkes {
                true => {
                    gke.state().set_status("prod", if is_well { "RUNNING" } else { "RECONCILING" })
                }
                false => api.state().failing_checks = Vec::from_iter((!is_well).then_some("etcd")),
            };
            set(false, is_gkes_fault);
            let source = Reachable::new(&google, &prod(&timeline), Goal::READY, Route::default());
            let wait = until_ready(source, timeline.settings());
            let flap = |rng: &mut Rng| set(rng.bool(), !is_gkes_fault);
            timeline.check(wait, flap, || _ = [true, false].map(|side| set(true, side))).await;
        });
    });
}
