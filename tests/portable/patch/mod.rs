//! `patch` on trees laid out as `init` leaves them. `real/patch` applies the results.

mod choosing;
mod overrides;
mod steps;
mod upkeep;

use crate::support::modules::{Layout, OVERRIDE, write_manifest};
use crate::support::sandbox::Sandbox;
use crate::support::stand_in::StandIn;

const CLI: &str = ".terraform/modules/cli";

/// A root that calls `module` as `cli` with `arguments`, on a machine with a gkehook on PATH.
fn calling(module: &str, arguments: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    StandIn::new(&sandbox, "bin/gkehook", serde_json::json!([]));
    sandbox.write("main.tf", call("cli", arguments));
    sandbox.write(&format!("{CLI}/main.tf"), module);
    write_manifest(&sandbox, ".terraform", &[("cli", CLI)]);
    sandbox
}

fn installed() -> Sandbox {
    calling(&Layout::Current.text(), "")
}

fn call(name: &str, arguments: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"acme/{name}/google\"\n{arguments}\n}}\n")
}

fn override_in(folder: &str) -> String {
    format!("{folder}/{OVERRIDE}")
}

fn is_patched(sandbox: &Sandbox, folder: &str) -> bool {
    sandbox.path(&override_in(folder)).exists()
}

/// Patches, and gives the text of `cli`'s override.
fn patched(sandbox: &Sandbox) -> String {
    sandbox.run("patch").succeeds();
    sandbox.read(&override_in(CLI))
}
