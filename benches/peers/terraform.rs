//! A whole plan and apply of 20 hooks: the upstream module and script, unpatched and patched.

use std::time::Duration;

use crate::harness::{Bench, Job, secure_gke};
use crate::support::gke::cluster;
use crate::support::lab::{self, Terraform};

const HOOKS: usize = 20;

pub fn run(bench: &mut Bench) {
    let (gke, sandbox) = secure_gke((0..HOOKS).map(|n| cluster(&format!("c{n}"), "RUNNING")));
    gke.state().delay = Duration::from_millis(50);
    let source = bench.gcloud_module_source(&sandbox);
    let script = bench.gke_module.join("scripts/wait-for-cluster.sh");
    let call = |n| {
        format!(
            "module \"wait_{n}\" {{
              source                = {source:?}
              create_cmd_entrypoint = {script:?}
              create_cmd_body       = \"acme c{n} europe-west1\"
            }}\n"
        )
    };
    let [ours, peer] = ["patched", "upstream"].map(|folder| {
        sandbox.write(&format!("{folder}/main.tf"), (0..HOOKS).map(call).collect::<String>());
        let terraform = Terraform::new(&sandbox, "terraform", folder);
        terraform.init();
        terraform.folder
    });
    sandbox.run("patch patched").succeeds();
    let job = |args: &str| Job::new(&sandbox, lab::tool("terraform"), args);
    let plan = [&ours, &peer].map(|folder| job("plan").in_folder(folder));
    bench.race("`terraform plan` of 20 hooks", &plan[0], &plan[1], None);
    let apply = [&ours, &peer].map(|folder| {
        let before = gke.server.requests().len();
        let time = job("apply -auto-approve").in_folder(folder).time();
        assert!(gke.server.requests().len() - before >= HOOKS, "a hook did not run");
        time
    });
    bench.compare("`terraform apply` of 20 hooks, 50 ms a round trip", apply[0], apply[1], None);
}
