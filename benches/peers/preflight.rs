//! `preflight` on large plans, beside the time that jq takes only to parse them.

use std::fs::File;
use std::io::{BufWriter, Write};

use serde_json::{Value, json};

use crate::harness::{Bench, Job};
use crate::support::plans;
use crate::support::sandbox::Sandbox;

/// Half of these are clusters and pools, which give the rules the most to do.
const SITE: [&str; 10] = [
    "google_compute_network.tight",
    "google_compute_subnetwork.tight",
    "google_container_cluster.full",
    "google_container_node_pool.full",
    "google_container_cluster.windows",
    "google_container_node_pool.linux",
    "google_container_node_pool.windows",
    "google_service_account.nodes",
    "google_service_account_iam_member.ordered",
    "null_resource.script",
];

/// These take the most memory for their size.
const SMALL: [&str; 2] = ["google_service_account.nodes", "null_resource.portable"];

pub fn run(bench: &mut Bench) {
    let sandbox = Sandbox::new();
    let ours = Job::gkehook(&sandbox, "preflight plan.json");
    let peer = Job::new(&sandbox, "/usr/bin/jq", "empty plan.json");
    for (kind, addresses) in [("small", &SMALL[..]), ("GKE", &SITE[..])] {
        let size = write_plan(&sandbox, addresses, 10_000);
        let work =
            format!("`preflight`, 10,000 {kind} resources ({size:.0} MB), against `jq empty`");
        bench.race(&work, &ours, &peer, Some(1.0));
        bench.at_most(
            "The same: memory",
            ours.megabytes(),
            Some(peer.megabytes()),
            5.0 * size,
            "MB",
        );
    }
    let (time, memory) = (ours.median(), ours.megabytes());
    write_plan(&sandbox, &SITE, 100_000);
    let growth = ours.median().as_secs_f64() / time.as_secs_f64();
    // The tenth on top allows for the noise in two timings.
    bench.at_most("Ten times that plan: time", growth, None, 11.0, "times");
    bench.at_most("The same: memory", ours.megabytes() / memory, None, 10.0, "times");
}

/// Repeats resources of a real plan, each time in a module and a project of their own. Returns the
/// file's size in MB.
fn write_plan(sandbox: &Sandbox, addresses: &[&str], resources: usize) -> f64 {
    let real = plans::json("new");
    let picked = |list: &Value| -> Vec<Value> {
        let all = list.as_array().unwrap().iter();
        all.filter(|it| addresses.contains(&it["address"].as_str().unwrap())).cloned().collect()
    };
    let in_module = |list: &Value| -> Vec<Value> {
        let moved = picked(list).into_iter().map(|mut it| {
            it["address"] = format!("module.acme.{}", it["address"].as_str().unwrap()).into();
            it["module_address"] = "module.acme".into();
            it
        });
        moved.collect()
    };
    let values = in_module(&real["planned_values"]["root_module"]["resources"]);
    let changes = json!(in_module(&real["resource_changes"])).to_string();
    let blocks = picked(&real["configuration"]["root_module"]["resources"]);
    let providers = &real["configuration"]["provider_config"];
    let parts = [
        (
            r#"{"format_version":"1.2","planned_values":{"root_module":{"child_modules":["#.into(),
            json!({ "address": "module.acme", "resources": values }).to_string(),
        ),
        (r#"]}},"resource_changes":["#.into(), changes[1..changes.len() - 1].to_owned()),
        (
            format!(
                r#"],"configuration":{{"provider_config":{providers},"root_module":{{"module_calls":{{"#
            ),
            format!(r#""acme":{}"#, json!({ "module": { "resources": blocks } })),
        ),
    ];
    let mut file = BufWriter::new(File::create(sandbox.path("plan.json")).unwrap());
    for (opening, repeated) in parts {
        let copies = (0..resources / addresses.len())
            .map(|n| repeated.replace("acme", &format!("acme-{n}")));
        write!(file, "{opening}{}", copies.collect::<Vec<_>>().join(",")).unwrap();
    }
    writeln!(file, "}}}}}}}}").unwrap();
    file.into_inner().unwrap().metadata().unwrap().len() as f64 / 1e6
}
