//! `preflight` on large plans, beside the time that jq takes only to parse them.

use std::fs::File;
use std::io::{BufWriter, Write};

use gkehook::terraform::plan::address::keyless;
use serde_json::{Value, json};

use crate::harness::{Bench, Job, medians};
use crate::support::plans;
use crate::support::sandbox::Sandbox;

/// Half of these are clusters and pools, which give the rules the most to do.
pub const SITE: [&str; 10] = [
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
        let size = write_plan(&sandbox, "plan.json", addresses, 10_000);
        let work =
            format!("`preflight`, 10,000 {kind} resources ({size:.0} MB), against `jq empty`");
        bench.race(&work, &ours, &peer, Some(1.0));
        let memory = (ours.megabytes(), Some(peer.megabytes()));
        bench.at_most("The same: memory", memory.0, memory.1, 5.0 * size, "MB");
    }
    growth(bench, &sandbox, "Ten times that plan", &SITE, 0);
    let real = plans::json("new");
    let all = real["configuration"]["root_module"]["resources"].as_array().unwrap().iter();
    let all: Vec<&str> = all.map(|block| block["address"].as_str().unwrap()).collect();
    growth(bench, &sandbox, "Ten times a plan full of faults", &all, 1);
}

fn growth(bench: &mut Bench, sandbox: &Sandbox, work: &str, addresses: &[&str], exit_code: i32) {
    let files = [("plan.json", 10_000), ("huge.json", 100_000)];
    let sizes = files.map(|(file, resources)| write_plan(sandbox, file, addresses, resources));
    let jobs = files
        .map(|(file, _)| Job::gkehook(sandbox, &format!("preflight {file}")).exiting(exit_code));
    let times = medians(jobs.each_ref()).map(|time| time.as_secs_f64());
    let most = sizes[1] / sizes[0];
    bench.growth(&format!("{work}: time"), times, None, most);
    bench.growth("The same: memory", jobs.each_ref().map(Job::megabytes), None, most);
}

/// Repeats resources of a real plan, each time in a module and a project of their own. Returns the
/// file's size in MB.
pub fn write_plan(sandbox: &Sandbox, name: &str, addresses: &[&str], resources: usize) -> f64 {
    let real = plans::json("new");
    let picked = |list: &Value| -> Vec<Value> {
        let all = list.as_array().unwrap().iter();
        let is_picked =
            |it: &&Value| addresses.contains(&&*keyless(it["address"].as_str().unwrap()));
        all.filter(is_picked).cloned().collect()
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
    let mut file = BufWriter::new(File::create(sandbox.path(name)).unwrap());
    for (opening, repeated) in parts {
        let copies =
            (0..resources / values.len()).map(|n| repeated.replace("acme", &format!("acme-{n}")));
        write!(file, "{opening}{}", copies.collect::<Vec<_>>().join(",")).unwrap();
    }
    writeln!(file, "}}}}}}}}").unwrap();
    let file = file.into_inner().unwrap();
    // Or the system would be writing it out while the larger plan is timed.
    file.sync_all().unwrap();
    file.metadata().unwrap().len() as f64 / 1e6
}
