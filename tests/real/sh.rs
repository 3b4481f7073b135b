//! `gkehook sh` beside dash, and as Terraform's interpreter.

#[path = "../shell/cases.rs"]
mod cases;

use crate::support::lab::{ENGINES, Terraform};
use crate::support::sandbox::{Run, Sandbox, gkehook_path};

fn with_coreutils(program: impl AsRef<std::path::Path>, flag: &str, text: &str) -> Run {
    let mut sandbox = Sandbox::new();
    sandbox.add_to_path("/usr/bin");
    Run::of(sandbox.command(program, &[flag, &format!("mkdir work; cd work\n{text}")]))
}

#[test]
fn the_cases_hold_for_dash() {
    cases::check(|case| with_coreutils("/bin/dash", "-c", case.text));
}

#[test]
fn the_cases_hold_with_the_systems_tools() {
    cases::check(|case| with_coreutils(gkehook_path(), "sh", case.text));
}

#[test]
fn a_provisioner_runs_on_a_machine_with_no_shell() {
    for engine in ENGINES {
        let sandbox = Sandbox::new();
        let mut terraform = Terraform::example(&sandbox, engine, "portable-hook");
        terraform.has_shell = false;
        terraform.apply();
        let written = terraform.folder.join("out/labels.json");
        assert_eq!(std::fs::read_to_string(&written).unwrap(), "{\"team\":\"it's ours\"}\n");
        terraform.assert_no_diff();
        terraform.destroy();
        assert!(!written.exists());
    }
}
