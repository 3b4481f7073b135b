//! Each command through each way that it is called, and over a slow network.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde_json::json;

use crate::harness::{Bench, Job, median_of};
use crate::support::rancher::{Cluster, Rancher};
use crate::support::sandbox::{Sandbox, gkehook_path};
use crate::support::server::{Request, Response};
use crate::support::{access, lab, plans};

const PROD: &str = "gke_acme_europe-west1_prod";

pub fn run(bench: &mut Bench) {
    let ((gke, api), rancher) = (access::prod(), Rancher::start(vec![Cluster::ready()]));
    let delay = Arc::new(AtomicU64::new(0));
    let millis = delay.clone();
    let slow = move |_: &Request| {
        std::thread::sleep(Duration::from_millis(millis.load(Ordering::SeqCst)));
        None
    };
    gke.route(slow.clone()).route(|request| {
        request.path.ends_with("/serverConfig").then(|| Response::json(200, plans::server_config()))
    });
    api.intercept(slow.clone());
    rancher.intercept(move |request, _| slow(request));
    api.put(json!({ "apiVersion": "v1", "kind": "ConfigMap", "metadata": { "name": "web", "namespace": "default" } }));

    let mut sandbox = gke.sandbox();
    let rancher_settings =
        rancher.sandbox().env.into_iter().filter(|(name, _)| name.starts_with("RANCHER"));
    sandbox.env.extend(rancher_settings);
    sandbox
        .set("GKEHOOK_TOOLS", lab::tools())
        .set("CLOUDSDK_API_ENDPOINT_OVERRIDES_OPENIDCONNECT", &gke.server.url);
    sandbox.write("plan.json", plans::text("new"));
    sandbox.write("main.tf", "");
    sandbox.run(&format!("credentials {PROD}")).succeeds();
    lab::link(&sandbox, &gkehook_path());

    // Wine takes seconds to start, so one program keeps it running until its input closes.
    let (input, _keep_open) = std::io::pipe().unwrap();
    let idle = [lab::windows_build().into_os_string(), "sh".into(), "read line".into()];
    let idle = sandbox.command(lab::repository().join("scripts/wine"), &idle).stdin_file(input);
    idle.stdout_null().stderr_null().start().unwrap();

    bench.heading(&[
        "Command",
        "Direct",
        "`external`",
        "`local-exec`",
        "50 ms a round trip",
        "Windows build",
    ]);
    let ignore_errors: String = plans::expected("new")
        .iter()
        .map(|verdict| format!(" --ignore {}", verdict.rule))
        .collect();
    for (command, arguments, is_data_source) in [
        ("check-env", String::new(), true),
        ("status", PROD.into(), true),
        ("wait gke", PROD.into(), true),
        ("wait gke --api", PROD.into(), true),
        ("wait-for-cluster", "acme prod".into(), true),
        ("wait kube", format!("--cluster {PROD}"), true),
        ("wait kube configmap/web", format!("--cluster {PROD}"), true),
        ("wait rancher", "prod".into(), true),
        ("versions", "--location europe-west1".into(), true),
        ("preflight", format!("plan.json {ignore_errors}"), true),
        ("credentials", PROD.into(), false),
        ("token", String::new(), false),
        ("exec", format!("--cluster {PROD} -- PROGRAM"), false),
        ("kubectl-wrapper", format!("{} false false PROGRAM", access::SCRIPT_NAMES), false),
        ("delete-default-resource", "kube-system configmap kube-dns".into(), false),
        ("sh", "true".into(), false),
        ("patch", String::new(), false),
        ("doctor", String::new(), false),
    ] {
        let line = format!("{command} {arguments}");
        let native = line.replace("PROGRAM", "/usr/bin/true");
        let direct = Job::gkehook(&sandbox, &native);
        let query = sandbox.write("query.json", "{}");
        let external = is_data_source
            .then(|| Job::gkehook(&sandbox, &format!("external {native}")).stdin(query));
        // As Terraform runs a provisioner's command.
        let local_exec = Job::new(&sandbox, "/bin/sh", &format!("-c 'gkehook {native}'"));
        let mut times =
            vec![Some(quick(&direct)), external.as_ref().map(quick), Some(quick(&local_exec))];
        delay.store(50, Ordering::SeqCst);
        times.push(Some(quick(&direct)));
        delay.store(0, Ordering::SeqCst);
        times.push(Some(quick(&under_wine(&sandbox, &line))));
        bench.times(&format!("`{command}`"), &times);
    }
}

fn quick(job: &Job) -> Duration {
    median_of((0..7).map(|_| job.time()))
}

fn under_wine<'a>(sandbox: &'a Sandbox, line: &str) -> Job<'a> {
    let program = lab::windows_build();
    let line = line.replace("PROGRAM", &format!("{program:?} check-env"));
    Job::new(sandbox, lab::repository().join("scripts/wine"), &format!("{program:?} {line}"))
}
