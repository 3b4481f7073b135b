//! `wait kube` beside `kubectl wait`, on a real kube-apiserver.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::{Bench, Job, median_of};
use crate::support::kubernetes::TOKEN;
use crate::support::lab;
use crate::support::real_kubernetes::{Admin, RealApiServer};
use crate::support::sandbox::Sandbox;

const NODES: &str = "/api/v1/nodes";
/// For the server to finish with a burst of writes.
const SETTLING_TIME: Duration = Duration::from_secs(5);

pub fn run(bench: &mut Bench) {
    let server = RealApiServer::start();
    let sandbox = server.sandbox();
    let kubectl = |what| {
        let args = format!("wait --for=condition=Ready --timeout=5m {what}");
        Job::new(&sandbox, lab::tool("kubectl"), &args)
    };
    let (one, peer) = (Job::gkehook(&sandbox, "wait kube node/node-0"), kubectl("node/node-0"));
    add_nodes(&server, 0..1);
    bench.race("Wait on one ready object", &one, &peer, Some(8.0));
    bench.at_most("The same: memory", one.megabytes(), Some(peer.megabytes()), 20.0, "MB");
    let [ours, theirs] = [&one, &peer].map(|job| lag(&server, job));
    bench.compare("From a node turning ready to exit", ours, theirs, Some(0.8));

    let all = Job::gkehook(&sandbox, "wait kube nodes --all");
    add_nodes(&server, 1..200);
    bench.race("Wait on 200 ready nodes", &all, &kubectl("nodes --all"), Some(300.0));

    let list = bare_list(&server, &sandbox);
    let mut at_size = |name: &str, added: Range<usize>, goal: Option<f64>| {
        add_nodes(&server, added);
        std::thread::sleep(SETTLING_TIME);
        let [ours, bare] = [&all, &list].map(mean_alone);
        bench.compare(&format!("{name} ready nodes, against a bare list"), ours, bare, goal);
        (ours.as_secs_f64(), bare.as_secs_f64(), all.megabytes())
    };
    let few = at_size("5,000", 200..5_000, Some(0.5));
    let many = at_size("50,000", 5_000..50_000, None);
    bench.growth("From 5,000 to 50,000: time", [few.0, many.0], Some([few.1, many.1]), 10.0);
    bench.growth("The same: memory", [few.2, many.2], None, 10.0);
}

/// The server collects garbage during about every other list. Taking turns with a peer can leave
/// all of that to one side, and a median counts all of it or none.
fn mean_alone(job: &Job) -> Duration {
    job.time();
    let (mut total, mut runs) = (Duration::ZERO, 0);
    while runs < 10 || total < Duration::from_secs(10) {
        total += job.time();
        runs += 1;
    }
    total / runs
}

/// One request for the same compressed bytes, which are thrown away.
fn bare_list<'a>(server: &RealApiServer, sandbox: &'a Sandbox) -> Job<'a> {
    sandbox.write("ca.pem", &server.ca);
    let args =
        format!("-sSf --compressed --cacert ca.pem --oauth2-bearer {TOKEN} {}{NODES}", server.url);
    Job::new(sandbox, "/usr/bin/curl", &args)
}

/// From sending the change to the wait's exit, so both figures include the server's write.
fn lag(server: &RealApiServer, job: &Job) -> Duration {
    let node = format!("{NODES}/node-0");
    let once = |_| {
        server.admin.set_status(&node, status("False"));
        std::thread::scope(|scope| {
            let exited = scope.spawn(|| (job.time(), Instant::now()).1);
            std::thread::sleep(Duration::from_millis(700));
            let sent = Instant::now();
            server.admin.set_status(&node, status("True"));
            exited.join().unwrap() - sent
        })
    };
    median_of((0..11).map(once))
}

/// Roughly what a kubelet reports.
fn status(ready: &str) -> Value {
    let condition = |name, status| json!({ "type": name, "status": status, "reason": "KubeletReported", "message": "the kubelet posted its status" });
    let pressures =
        ["MemoryPressure", "DiskPressure", "PIDPressure"].map(|name| condition(name, "False"));
    let images = (0..10).map(|n| json!({ "names": [format!("registry.example/app-{n}@sha256:{n:064}")], "sizeBytes": n }));
    json!({
        "conditions": pressures.into_iter().chain([condition("Ready", ready)]).collect::<Value>(),
        "capacity": { "cpu": "4", "memory": "16Gi", "pods": "110" },
        "images": images.collect::<Value>(),
    })
}

fn add_nodes(server: &RealApiServer, numbers: Range<usize>) {
    const WRITERS: usize = 16;
    let (url, ca) = (&server.url, &server.ca);
    std::thread::scope(|scope| {
        for writer in 0..WRITERS {
            let share = numbers.clone().skip(writer).step_by(WRITERS);
            scope.spawn(move || {
                let admin = Admin::new(url, ca);
                for number in share {
                    admin.create(NODES, json!({ "metadata": { "name": format!("node-{number}") }, "status": status("True") }));
                }
            });
        }
    });
}
