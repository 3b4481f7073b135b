//! Stopping a command while its program runs.

use std::time::Duration;

use serde_json::json;

use crate::support::access::google;
use crate::support::gke::cluster;
use crate::support::sandbox::{Run, Sandbox, gkehook_path};
use crate::support::stand_in::StandIn;

const EXEC: &[&str] = &["exec", "--cluster", "prod", "slow"];

/// A command, once its program has started on a long sleep.
fn sleeping(args: &[&str]) -> (Sandbox, duct::Handle) {
    let gke = google([cluster("prod", "RUNNING")]);
    let sandbox = gke.sandbox();
    let program = StandIn::new(&sandbox, "bin/slow", json!([{ "sleep_ms": 120_000 }]));
    let run = Run::start(sandbox.command(gkehook_path(), args));
    while !program.path.with_extension("calls").exists() {
        assert!(run.wait_timeout(Duration::from_millis(10)).unwrap().is_none());
    }
    (sandbox, run)
}

#[cfg(unix)]
#[test]
fn a_signal_reaches_the_program_and_the_kubeconfig_is_removed() {
    crate::support::sandbox::heed_ctrl_c();
    for signal in [libc::SIGTERM, libc::SIGINT] {
        let (sandbox, run) = sleeping(EXEC);
        // SAFETY: `kill` takes plain integers, and the process is this test's own child.
        unsafe { libc::kill(run.pids()[0].cast_signed(), signal) };
        Run::finish(&run).exits(128 + signal);
        assert!(super::listing(&sandbox, "tmp").is_empty());
    }
}

/// macOS has no way to tie a child's life to its parent's.
#[cfg(not(target_os = "macos"))]
#[test]
fn being_killed_outright_leaves_no_program_and_no_secret() {
    for args in [EXEC, &["sh", "slow; true"]] {
        let (sandbox, run) = sleeping(args);
        run.kill().unwrap();
        // The output ends only when the program, which shares our pipes, has ended too.
        assert!(run.wait_timeout(Duration::from_secs(60)).unwrap().is_some());
        assert_eq!(sandbox.files_holding("SECRET"), [sandbox.path("bin/slow.calls")]);
    }
}
