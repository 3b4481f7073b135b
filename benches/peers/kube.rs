//! `wait kube` beside `kubectl wait`, on a real kube-apiserver.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::{Bench, Job, median_of, medians};
use crate::support::kubernetes::TOKEN;
use crate::support::lab;
use crate::support::real_kubernetes::{Admin, RealApiServer};
use crate::support::sandbox::Sandbox;

const NODES: &str = "/api/v1/nodes";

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

    add_nodes(&server, 200..5_000);
    let list = bare_list(&server, &sandbox);
    bench.race("5,000 ready nodes, against a bare list", &all, &list, Some(0.5));

    // A server of its own, so that both sizes are timed in turn under the same conditions.
    let crowded = RealApiServer::start();
    add_nodes(&crowded, 0..50_000);
    let sandbox = crowded.sandbox();
    let (more, longer) =
        (Job::gkehook(&sandbox, "wait kube nodes --all"), bare_list(&crowded, &sandbox));
    let [few, many, short, long] = medians([&all, &more, &list, &longer]);
    bench.compare("50,000 ready nodes, against a bare list", many, long, None);
    let [ours, bare] = [[few, many], [short, long]].map(|pair| pair.map(|time| time.as_secs_f64()));
    bench.growth("From 5,000 to 50,000: time", ours, Some(bare), 10.0);
    bench.growth("The same: memory", [all.megabytes(), more.megabytes()], None, 10.0);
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
