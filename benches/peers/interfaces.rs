//! Each command through each way that it is called, on small and large inputs.

use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Bench, Job, median_of};
use crate::scene::{LARGE, SMALL, Scene, Size};
use crate::support::access::{CONTEXT, SCRIPT_NAMES};
use crate::support::lab::{self, Terraform};
use crate::support::sandbox::Sandbox;

const COLUMNS: [&str; 5] =
    ["Terminal", "50 ms a round trip", "`external`", "`local-exec`", "Windows build"];
const DATA_SOURCES: [&str; 6] =
    ["check-env", "status", "wait", "wait-for-cluster", "versions", "preflight"];
/// Their work is the same whatever the size of the scene.
const OF_ONE_SIZE: [&str; 9] = [
    "check-env",
    "token",
    "exec",
    "kubectl",
    "gcloud",
    "kubectl-wrapper",
    "kubectl-fleet-wrapper",
    "check-components",
    "completions",
];

pub fn run(bench: &mut Bench) {
    for (title, size) in [("Small input", SMALL), ("Large input", LARGE)] {
        let scene = Scene::new(bench, &size);
        let sandbox = &scene.sandbox;
        // Wine takes seconds to start, so one program keeps it running until its input closes.
        let (input, keep_open) = std::io::pipe().unwrap();
        let idle = [lab::windows_build().into_os_string(), "sh".into(), "read line".into()];
        let idle = sandbox.command(lab::repository().join("scripts/wine"), &idle).stdin_file(input);
        let idle = idle.stdout_null().stderr_null().unchecked().start().unwrap();

        bench.heading(&[&[title][..], &COLUMNS].concat());
        let is_small = size.clusters == 1;
        if is_small {
            let (plan, apply) = (external(sandbox, "/bin/echo {}"), local_exec(sandbox, "true"));
            bench.times("Terraform alone", &[None, None, Some(plan), Some(apply), None]);
        }
        for (command, arguments) in commands(&scene, &size) {
            if is_small || !OF_ONE_SIZE.contains(&command) {
                bench.times(
                    &format!("`{command}`"),
                    &times(&scene, &format!("{command} {arguments}")),
                );
            }
        }
        drop(keep_open);
        idle.wait().unwrap();
    }
}

fn commands(scene: &Scene, size: &Size) -> Vec<(&'static str, String)> {
    let others: String = (1..size.clusters).map(|number| format!(" c{number}")).collect();
    let clusters = format!("--location europe-west1 prod{others}");
    let piped = format!("seq {} | while read -r n; do echo $n; done", size.resources);
    vec![
        ("check-env", String::new()),
        ("status", clusters.clone()),
        ("wait gke", clusters),
        ("wait gke --api", CONTEXT.into()),
        ("wait-for-cluster", "acme prod".into()),
        ("wait kube", format!("--cluster {CONTEXT}")),
        ("wait kube configmaps", format!("--cluster {CONTEXT}")),
        ("wait rancher", format!("prod --min-nodes {}", size.items)),
        ("versions", "--location europe-west1".into()),
        ("preflight", "plan.json".into()),
        ("credentials", CONTEXT.into()),
        ("token", String::new()),
        ("exec", format!("--cluster {CONTEXT} -- kubectl check-env")),
        ("kubectl", format!("--cluster {CONTEXT} -- check-env")),
        ("gcloud", "-- check-env".into()),
        ("kubectl-wrapper", format!("{SCRIPT_NAMES} false false kubectl check-env")),
        ("kubectl-fleet-wrapper", "edge global acme false kubectl check-env".into()),
        ("delete-default-resource", "kube-system configmap kube-dns".into()),
        ("check-components", "gcloud kubectl".into()),
        ("sdk install", format!("--dir sdk --url {}", scene.sdk_url)),
        ("sh", format!("'{piped}'")),
        ("patch", String::new()),
        ("doctor", String::new()),
        ("completions", "bash".into()),
    ]
}

fn times(scene: &Scene, line: &str) -> [Option<Duration>; 5] {
    let sandbox = &scene.sandbox;
    let direct = Job::gkehook(sandbox, line);
    let on_windows = format!("{:?} {line}", lab::windows_build());
    let on_windows = Job::new(sandbox, lab::repository().join("scripts/wine"), &on_windows);
    let is_data_source = DATA_SOURCES.iter().any(|name| line.split(' ').next() == Some(name));
    [
        Some(quick(direct.clone())),
        Some(scene.slowed(50, || quick(direct))),
        is_data_source.then(|| external(sandbox, &format!("gkehook external {line}"))),
        Some(local_exec(sandbox, &format!("gkehook {line}"))),
        Some(quick(on_windows)),
    ]
}

/// A whole `terraform plan` of one data source.
fn external(sandbox: &Sandbox, line: &str) -> Duration {
    let source = json!({ "program": shlex::split(line), "working_dir": sandbox.root() });
    in_terraform(sandbox, "plan", json!({ "data": { "external": { "hook": source } } }))
}

/// A whole `terraform apply` of one provisioner.
fn local_exec(sandbox: &Sandbox, command: &str) -> Duration {
    let hook = json!({
        "triggers": { "always": "${uuid()}" },
        "provisioner": { "local-exec": { "command": command, "working_dir": sandbox.root() } },
    });
    let root = json!({ "resource": { "null_resource": { "hook": hook } } });
    in_terraform(sandbox, "apply -auto-approve", root)
}

fn in_terraform(sandbox: &Sandbox, args: &str, root: Value) -> Duration {
    let terraform = Terraform::new(sandbox, "terraform", &args.replace(' ', ""));
    std::fs::create_dir_all(&terraform.folder).unwrap();
    std::fs::write(terraform.folder.join("main.tf.json"), root.to_string()).unwrap();
    terraform.init();
    quick(Job::new(sandbox, lab::tool("terraform"), args).in_folder(&terraform.folder))
}

/// The median of seven runs, or of three where one takes over a second.
fn quick(job: Job) -> Duration {
    let job = job.making("sdk");
    let first = job.time();
    let more = if first.as_secs() == 0 { 6 } else { 2 };
    median_of((0..more).map(|_| job.time()).chain([first]))
}
