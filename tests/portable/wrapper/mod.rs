//! Reaching a cluster with no gcloud, and running programs against it.

mod credentials;
mod default_resource;
mod drop_ins;
mod kubeconfig_file;
mod programs;
mod signals;
mod token;
mod wait_api;

use serde_json::{Value, json};

use crate::support::access::{actor, parse_kubeconfig};
use crate::support::sandbox::{Run, Sandbox};
use crate::support::stand_in::StandIn;

const CONFIG: &str = "home/.kube/config";

fn config(sandbox: &Sandbox) -> Value {
    parse_kubeconfig(&sandbox.read(CONFIG))
}

/// A kubectl on PATH that logs the kubeconfig which it is given.
fn kubectl(sandbox: &Sandbox) -> StandIn {
    StandIn::new(sandbox, "bin/kubectl", json!([{ "read_files": ["KUBECONFIG"] }]))
}

fn last_call(program: &StandIn) -> Value {
    program.calls().pop().expect("the program was not run")
}

fn config_seen_by(program: &StandIn) -> Value {
    parse_kubeconfig(last_call(program)["files"]["KUBECONFIG"].as_str().unwrap())
}

/// Whom kubectl would act as, with the first user's plugin.
fn plugin_actor(sandbox: &Sandbox, config: &Value) -> String {
    let exec = &config["users"][0]["user"]["exec"];
    let args: Vec<String> = serde_json::from_value(exec["args"].clone()).unwrap();
    let command = sandbox.command(exec["command"].as_str().unwrap(), &args);
    actor(Run::of(command).succeeds().json()["status"]["token"].as_str().unwrap())
}

fn listing(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path(folder)).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}
