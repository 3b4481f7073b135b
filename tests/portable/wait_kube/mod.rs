mod connection;
mod objects;
mod pages;
mod parsers;
mod readiness;
mod resilience;
mod server;

use serde_json::{Value, json};

use crate::support::kubernetes::ApiServer;
use crate::support::sandbox::{Run, Sandbox};
use crate::support::waiting::Waiting;

fn object(kind: &str, name: &str, status: Value) -> Value {
    json!({ "kind": kind, "metadata": { "name": name }, "status": status })
}

fn with_condition(kind: &str, name: &str, condition: &str, status: &str) -> Value {
    object(kind, name, json!({ "conditions": [{ "type": condition, "status": status }] }))
}

pub fn node(name: &str, is_ready: bool) -> Value {
    with_condition("Node", name, "Ready", if is_ready { "True" } else { "False" })
}

/// Runs `wait kube ARGS`, and `change` once that has `watches` watches open.
fn while_watching(api: &ApiServer, args: &str, watches: usize, change: impl FnOnce()) -> Run {
    let sandbox = api.sandbox();
    let waiting = start(&sandbox, args);
    api.await_watches(watches);
    change();
    waiting.end()
}

fn wait(sandbox: &Sandbox, args: &str) -> Run {
    start(sandbox, args).end()
}

/// With quick polls, and a timeout that ends a failing test before the default would.
fn start(sandbox: &Sandbox, args: &str) -> Waiting {
    let timeout = if args.contains("--timeout") { "" } else { "--timeout 60" };
    Waiting::start(sandbox, &format!("wait kube --interval 20ms {timeout} {args}"))
}
