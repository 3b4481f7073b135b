use serde_json::json;

use super::{output, sh};
use crate::support::sandbox::Sandbox;
use crate::support::stand_in::StandIn;

#[test]
fn an_unsupported_option_is_an_error_and_nothing_is_done() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "kept");
    for text in [
        "rm -fi file",
        "rm file --dry-run",
        "mkdir -m 700 new",
        "cp -n file new",
        "mv -n file new",
        "cat -n file",
        "sh --login -c 'rm file'",
    ] {
        sh(&sandbox, text).fails(2, "is not supported");
    }
    sh(&sandbox, "chmod u+s file").fails(1, "is not supported");
    sh(&sandbox, "sleep soon").fails(1, "is not a time");
    assert_eq!(sandbox.read("file"), "kept");
    assert!(!sandbox.path("new").exists());
}

#[test]
fn the_systems_tool_comes_before_ours() {
    let sandbox = Sandbox::new();
    let cat = StandIn::new(&sandbox, "bin/cat", json!([]));
    output(&sandbox, "cat -n file");
    assert_eq!(cat.calls()[0]["args"], json!(["-n", "file"]));
}

#[test]
fn no_tool_loses_or_multiplies_a_file() {
    let sandbox = Sandbox::new();
    sandbox.write("a/file", "kept");
    for text in [
        "cp a/file a",
        "cp -r a a/inner",
        "mv a a/inner",
        "rm -rf a/..",
        "rm -rf a/./",
        "cp a/file a/file b",
    ] {
        sh(&sandbox, text).fails(1, "error:");
    }
    std::fs::hard_link(sandbox.path("a/file"), sandbox.path("link")).unwrap();
    output(&sandbox, "cd a; rm -rf \"$unset\"; cp file ../link; cat file >> file");
    assert_eq!(sandbox.read("a/file"), "keptkept");
}

#[test]
fn chmod_makes_a_file_read_only_and_rm_still_removes_it() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("a/file", "text");
    output(&sandbox, "chmod 400 a/file");
    assert!(file.metadata().unwrap().permissions().readonly());
    assert_eq!(output(&sandbox, "cat a/file; rm -rf a"), "text");
    assert!(!sandbox.path("a").exists());
}

#[cfg(unix)]
#[test]
fn modes_and_links_are_respected() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    sandbox.write("outside/file", "kept");
    sandbox.write("a/key", "secret");
    symlink("../outside", sandbox.path("a/link")).unwrap();
    output(&sandbox, "chmod 600 a/key; cp -R a b; cp outside/file a/key; chmod u+x,g+r a/key");
    let mode = |name| sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("a/key"), mode("b/key")), (0o740, 0o600));
    assert!(sandbox.path("b/link").is_symlink());
    output(&sandbox, "rm -r a b");
    assert_eq!(sandbox.read("outside/file"), "kept");
}
