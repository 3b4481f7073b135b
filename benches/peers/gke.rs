//! `check-env`, `wait gke` and `status`, beside the scripts and gcloud.

use std::path::Path;
use std::time::Duration;

use crate::harness::{Bench, Job, secure_gke};
use crate::support::gke::{cluster, operation};
use crate::support::lab;

const ARGS: &str = "acme prod europe-west1";

pub fn run(bench: &mut Bench) {
    let script = bench.gke_module.join("scripts/wait-for-cluster.sh");
    ready_cluster(bench, &script);
    turning_ready(bench, &script);
    large_project(bench, &script);
}

fn ready_cluster(bench: &mut Bench, script: &Path) {
    let (gke, sandbox) = secure_gke([cluster("prod", "RUNNING")]);
    let check_env = Job::new(&sandbox, bench.gcloud_module.join("scripts/check_env.sh"), "");
    bench.race("`check-env`", &Job::gkehook(&sandbox, "check-env"), &check_env, Some(1.0 / 3.0));

    let ours = Job::gkehook(&sandbox, &format!("wait-for-cluster {ARGS}"));
    let peer = Job::new(&sandbox, script, ARGS);
    bench.race("Wait on a ready cluster", &ours, &peer, Some(50.0));
    bench.at_most("The same: memory", ours.megabytes(), Some(peer.megabytes()), 15.0, "MB");
    let query = sandbox.write("query.json", r#"{"cluster": "prod", "location": "europe-west1"}"#);
    bench.race(
        "The same, under `external`",
        &Job::gkehook(&sandbox, "external wait gke").stdin(query),
        &peer,
        Some(50.0),
    );
    let describe = Job::new(
        &sandbox,
        lab::tool("gcloud"),
        "container clusters describe prod --project acme --region europe-west1",
    );
    bench.race(
        "`status`, against `gcloud … describe`",
        &Job::gkehook(&sandbox, "status prod"),
        &describe,
        None,
    );
    gke.state().delay = Duration::from_millis(50);
    bench.race("Wait on a ready cluster, 50 ms a round trip", &ours, &peer, None);
}

/// Ten moments, spread evenly over one period of each poller. The waits run side by side.
fn turning_ready(bench: &mut Bench, script: &Path) {
    let lag_and_rate = |moment: u64, is_ours: bool| {
        let (gke, sandbox) = secure_gke([cluster("prod", "RECONCILING")]);
        gke.state().operations.push(operation("op-1", "UPGRADE_MASTER", "prod"));
        gke.at(moment, |state| {
            state.set_status("prod", "RUNNING");
            state.finish("op-1");
        });
        let ours = Job::gkehook(&sandbox, &format!("wait-for-cluster {ARGS}"));
        if is_ours { ours } else { Job::new(&sandbox, script, ARGS) }.time();
        let took = gke.state().started.unwrap().elapsed().as_secs_f64();
        (took - moment as f64 / 1e3, gke.server.requests().len() as f64 * 60.0 / took)
    };
    let means = |first: u64, period: u64, is_ours: bool| {
        std::thread::scope(|scope| {
            let start = |n: u64| {
                std::thread::sleep(Duration::from_millis(if is_ours { 50 } else { 1100 }));
                scope.spawn(move || lag_and_rate(first + period * (2 * n + 1) / 20, is_ours))
            };
            let waits: Vec<_> = (0..10).map(start).collect();
            let results = waits.into_iter().map(|wait| wait.join().unwrap());
            results.fold((0.0, 0.0), |sum, (lag, rate)| (sum.0 + lag / 10.0, sum.1 + rate / 10.0))
        })
    };
    let (ours, peer) = (means(60_000, 900, true), means(0, 5700, false));
    bench.at_most("From turning ready to exit, mean", ours.0, Some(peer.0), 0.6, "s");
    bench.at_most("Requests during a wait of one minute", ours.1, None, 75.0, "a minute");
}

fn large_project(bench: &mut Bench, script: &Path) {
    let names: Vec<String> = (1..100).map(|n| format!("c{n}")).chain(["prod".into()]).collect();
    let (gke, sandbox) = secure_gke(names.iter().map(|name| cluster(name, "RUNNING")));
    let requests = |job: &Job| {
        let before = gke.server.requests().len();
        job.time();
        (gke.server.requests().len() - before) as f64
    };
    let all = Job::gkehook(&sandbox, &format!("wait gke {}", names.join(" ")));
    let limit = 2.0 * requests(&Job::gkehook(&sandbox, "wait gke prod"));
    bench.at_most("Wait on 100 clusters", requests(&all), None, limit, "requests");
    bench.race(
        "The same, against the script on just one of them",
        &all,
        &Job::new(&sandbox, script, ARGS),
        None,
    );
}
