//! `credentials` and the kubectl drop-ins, beside gcloud and the scripts.

use crate::harness::{Bench, Job, median_of, secure_gke};
use crate::support::access::{SCRIPT_NAMES, crowded_kubeconfig};
use crate::support::gke::cluster;
use crate::support::lab;
use crate::support::real_kubernetes::RealApiServer;

const NAMES: &str = "prod --project acme --region europe-west1";

pub fn run(bench: &mut Bench) {
    credentials(bench);
    wrapper(bench);
    default_resource(bench);
}

/// Each run starts from the same file, or ours would find nothing to write.
fn credentials(bench: &mut Bench) {
    let (_gke, sandbox) = secure_gke([cluster("prod", "RUNNING")]);
    let ours = Job::gkehook(&sandbox, &format!("credentials {NAMES}"));
    let gcloud = format!("container clusters get-credentials {NAMES}");
    let peer = Job::new(&sandbox, lab::tool("gcloud"), &gcloud);
    for (work, contexts, goal) in
        [("`credentials`", 1, 50.0), ("`credentials`, among 1,000 contexts", 1000, 10.0)]
    {
        let before = crowded_kubeconfig(contexts);
        let median = |job: &Job, runs: usize| {
            let time = |_| {
                sandbox.write("home/.kube/config", &before);
                job.time()
            };
            median_of((0..runs).map(time))
        };
        bench.compare(work, median(&ours, 21), median(&peer, 5), Some(goal));
    }
}

fn wrapper(bench: &mut Bench) {
    let (_gke, sandbox) = secure_gke([cluster("prod", "RUNNING")]);
    let script = bench.gcloud_module.join("modules/kubectl-wrapper/scripts/kubectl_wrapper.sh");
    // The script takes a bare `true` for its impersonation switch.
    let args = format!("{SCRIPT_NAMES} false false /usr/bin/true");
    let ours = Job::gkehook(&sandbox, &format!("kubectl-wrapper {args}"));
    bench.race("`kubectl-wrapper … true`", &ours, &Job::new(&sandbox, script, &args), Some(50.0));
}

fn default_resource(bench: &mut Bench) {
    let api = RealApiServer::start();
    let mut sandbox = api.sandbox();
    sandbox.add_to_path(lab::tools().join("env/bin")).add_to_path("/usr/bin");
    let args = "kube-system configmap kube-dns";
    let ours = Job::gkehook(&sandbox, &format!("delete-default-resource {args}"));
    let script = bench.gke_module.join("scripts/delete-default-resource.sh");
    let peer = Job::new(&sandbox, script, args);
    bench.race("`delete-default-resource`, absent", &ours, &peer, Some(3.0));
}
