//! `sh`, beside bash.

use crate::harness::{Bench, Job, secure_gke};
use crate::support::gke::cluster;

pub fn run(bench: &mut Bench) {
    let (_gke, sandbox) = secure_gke([cluster("prod", "RUNNING")]);
    let script = bench.gke_module.join("scripts/wait-for-cluster.sh");
    let wait = format!("{} acme prod europe-west1", script.display());
    let piped = "seq 10000 | while read -r line; do echo \"$line\"; done | cat";
    for (work, text, goal) in [
        ("`sh true`, against `bash -c true`", "true", Some(1.0 / 3.0)),
        ("`sh`: 10,000 lines through a piped loop", piped, None),
        ("`sh`: the released wait-for-cluster.sh", &wait, None),
    ] {
        let ours = Job::gkehook(&sandbox, &format!("sh '{text}'"));
        bench.race(work, &ours, &Job::new(&sandbox, "/bin/bash", &format!("-c '{text}'")), goal);
    }
}
