//! `patch` on 200 installed copies of the gcloud module.

use std::time::Duration;

use crate::harness::{Bench, Job, median_of};
use crate::support::lab::{self, Terraform};
use crate::support::sandbox::Sandbox;

const MODULES: usize = 200;

/// Makes the sandbox a root that has that many copies of the gcloud module installed.
pub fn install_modules(bench: &Bench, sandbox: &Sandbox, count: usize) {
    let source = bench.gcloud_module_source(sandbox);
    let call = |n| format!("module \"m{n}\" {{\n  source = {source:?}\n}}\n");
    sandbox.write("main.tf", (0..count).map(call).collect::<String>());
    Terraform::new(sandbox, "terraform", ".").init();
}

pub fn run(bench: &mut Bench) {
    let sandbox = Sandbox::new();
    install_modules(bench, &sandbox, MODULES);
    let validate = Job::new(&sandbox, lab::tool("terraform"), "validate").time();

    let first_patch = || -> Duration {
        median_of((0..5).map(|_| {
            sandbox.run("patch --undo").succeeds();
            Job::gkehook(&sandbox, "patch").time()
        }))
    };
    let work = "`patch` on 200 modules, against `terraform validate`";
    bench.compare(work, first_patch(), validate, Some(10.0));
    for n in 0..MODULES {
        let main = format!(".terraform/modules/m{n}/main.tf");
        sandbox.write(&main, format!("{}# Fork {n}\n", sandbox.read(&main)));
    }
    bench.compare("The same, with no two alike", first_patch(), validate, Some(10.0));
}
