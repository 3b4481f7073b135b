mod credential_types;
mod network;
mod order;

use crate::support::gke::{Gke, cluster};
use crate::support::identity::{holder, serve_tokens};
use crate::support::sandbox::Sandbox;

/// A ready cluster, and a sandbox with no identity.
fn start() -> (Gke, Sandbox) {
    start_with_tokens_of(3600)
}

fn start_with_tokens_of(seconds: i64) -> (Gke, Sandbox) {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    serve_tokens(&gke, seconds);
    let mut sandbox = gke.sandbox();
    sandbox.unset("GOOGLE_OAUTH_ACCESS_TOKEN");
    (gke, sandbox)
}

/// Who GKE saw when `command` ran.
#[track_caller]
fn caller_of(gke: &Gke, sandbox: &Sandbox, command: &str) -> String {
    sandbox.run(&format!("{command} --verbose")).succeeds().hides("SECRET");
    holder(gke.tokens().last().unwrap()).to_owned()
}

#[track_caller]
fn caller(gke: &Gke, sandbox: &Sandbox) -> String {
    caller_of(gke, sandbox, "status prod")
}
