//! Second runs, `--check`, `--undo`, the program, and being killed.

use std::time::{Duration, Instant};

use super::*;
use crate::support::sandbox::{Run, gkehook_path};

#[test]
fn a_second_run_changes_nothing() {
    let sandbox = installed();
    let written = || sandbox.path(&override_in(CLI)).metadata().unwrap().modified().unwrap();
    let first = (patched(&sandbox), written());
    assert_eq!(sandbox.run("patch --json").succeeds().json()["modules"][0]["status"], "current");
    assert_eq!((patched(&sandbox), written()), first);
}

#[test]
fn check_finds_a_missing_or_stale_patch_and_writes_nothing() {
    let sandbox = installed();
    sandbox.run("patch --check").exits(1).prints("missing");
    assert!(!is_patched(&sandbox, CLI));
    let first = patched(&sandbox);
    sandbox.run("patch --check").succeeds();
    sandbox.write(&format!("{CLI}/main.tf"), Layout::Middle.text());
    sandbox.run("patch --check").exits(1).prints("stale");
    assert_eq!(sandbox.read(&override_in(CLI)), first);
    assert_ne!(patched(&sandbox), first);
    sandbox.write(&format!("{CLI}/main.tf"), "");
    sandbox.run("patch").succeeds().prints("removed");
    assert!(!is_patched(&sandbox, CLI));
}

#[test]
fn the_program_is_gkehook_on_path_or_else_this_one_or_the_one_given() {
    let mut sandbox = installed();
    assert!(patched(&sandbox).contains("program = [\"gkehook\", "));
    sandbox.set("PATH", "bin").run("patch --check").exits(1).prints("gkehook is gone");
    let name = gkehook_path().file_name().unwrap().to_str().unwrap().to_owned();
    let text = patched(&sandbox);
    assert!(text.contains(&format!("{name}\", \"sh\"")) && !text.contains("[\"gkehook\""));

    sandbox.run("patch --program tools/none").fails(1, "there is no program tools/none");
    let carried = sandbox.write("my ${tools}/gkehook", "");
    sandbox.gkehook(&["patch", "--program", ".\\my ${tools}\\gkehook"]).succeeds();
    assert!(sandbox.read(&override_in(CLI)).contains("\"${path.root}/my $${tools}/gkehook\""));
    sandbox.run("patch --check").succeeds();
    std::fs::remove_file(carried).unwrap();
    sandbox.run("patch --check").exits(1).prints("is gone");
}

#[test]
fn undo_removes_what_was_written_even_from_a_module_that_is_no_longer_called() {
    let sandbox = installed();
    patched(&sandbox);
    sandbox.gkehook(&["module-step", "sh", "--module", CLI, "true"]).succeeds();
    sandbox.write("main.tf", call("not_installed", ""));
    sandbox.run("patch --undo").succeeds().prints("removed     module.cli");
    let left =
        std::fs::read_dir(sandbox.path(CLI)).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(left.collect::<Vec<_>>(), ["main.tf"]);
    sandbox.run("patch --undo").succeeds().prints("Nothing to undo");
}

#[test]
fn a_kill_at_any_moment_leaves_each_override_whole() {
    let sandbox = installed();
    let folders: Vec<_> = (0..8).map(|n| (format!("m{n}"), format!("{CLI}{n}"))).collect();
    sandbox.write("main.tf", folders.iter().map(|(key, _)| call(key, "")).collect::<String>());
    for (_, folder) in &folders {
        sandbox.write(&format!("{folder}/main.tf"), Layout::Current.text());
    }
    let records: Vec<_> = folders.iter().map(|(key, dir)| (key.as_str(), dir.as_str())).collect();
    write_manifest(&sandbox, ".terraform", &records);
    let read = |folder: &str| sandbox.read(&override_in(folder));
    let runs = [&["patch"][..], &["patch", "--program", "main.tf"]];
    let started = Instant::now();
    let whole = runs.map(|args| (sandbox.gkehook(args).succeeds(), read(&folders[0].1)).1);
    let (longest, mut random) = (started.elapsed() / 2, fastrand::Rng::with_seed(1));
    for args in runs.iter().cycle().take(12) {
        let child = Run::start(sandbox.command(gkehook_path(), args));
        std::thread::sleep(Duration::mul_f64(longest, 0.4 + 0.6 * random.f64()));
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(folders.iter().all(|(_, folder)| whole.contains(&read(folder))));
    }
    sandbox.run("patch").succeeds();
    sandbox.run("patch --check").succeeds();
}
