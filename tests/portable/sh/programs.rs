use serde_json::json;

use super::{megabyte, output, sh};
use crate::support::sandbox::Sandbox;
use crate::support::stand_in::StandIn;

#[test]
fn path_puts_a_folder_with_a_space_first_and_gcloud_cmd_is_found_there() {
    let sandbox = Sandbox::new();
    let system = StandIn::new(&sandbox, "bin/gcloud", json!([]));
    let sdk =
        StandIn::batch(&sandbox, "Cloud SDK/bin/gcloud", json!([{ "stdout": "588", "exit": 3 }]));
    if cfg!(windows) {
        sandbox.write("Cloud SDK/bin/gcloud", "#!/bin/sh\necho the launcher for Cygwin\n");
    }
    let folder = sandbox.path("Cloud SDK/bin");
    for folder in [folder.to_str().unwrap(), "Cloud SDK/bin"] {
        let run = sandbox.gkehook(&[
            "sh",
            "--path",
            "absent",
            "--path",
            folder,
            "cd tmp; gcloud version",
        ]);
        assert_eq!(run.exits(3).stdout, "588");
    }
    sh(&sandbox, "'Cloud SDK/bin/gcloud' version").exits(3);
    assert_eq!(sdk.calls()[0]["args"], json!(["version"]));
    let path = sdk.calls()[0]["env"]["PATH"].as_str().unwrap().to_owned();
    assert_eq!(
        std::env::split_paths(&path).skip(1).collect::<Vec<_>>(),
        [folder, sandbox.path("bin")]
    );
    assert_eq!((sdk.calls().len(), system.calls().len()), (3, 0));
}

#[test]
fn a_modules_own_path_line_works_with_a_drive_letter() {
    let sandbox = Sandbox::new();
    StandIn::new(&sandbox, "bin/kubectl", json!([{ "stdout": "kubectl" }]));
    let gcloud = StandIn::new(&sandbox, "sdk/gcloud", json!([{ "stdout": "gcloud " }]));
    assert_eq!(output(&sandbox, "PATH=$PWD/sdk:$PATH\r\ngcloud && kubectl\r\n"), "gcloud kubectl");
    let path = gcloud.calls()[0]["env"]["PATH"].as_str().unwrap().to_owned();
    assert_eq!(std::env::split_paths(&path).count(), 2);
}

#[test]
fn quotes_json_and_apostrophes_reach_a_program_intact() {
    let sandbox = Sandbox::new();
    let kubectl = StandIn::new(&sandbox, "bin/kubectl", json!([]));
    output(&sandbox, r#"A='x y' kubectl "a b" '{"a":"b & c"}' "foo ' bar" '' 50% é 'end\'"#);
    let call = &kubectl.calls()[0];
    assert_eq!(
        call["args"],
        json!(["a b", r#"{"a":"b & c"}"#, "foo ' bar", "", "50%", "é", "end\\"])
    );
    assert_eq!(call["env"]["A"], "x y");
}

#[test]
fn a_programs_streams_follow_the_redirections() {
    let sandbox = Sandbox::new();
    StandIn::new(&sandbox, "bin/p", json!([{ "stdout": "out\n", "stderr": "err\n" }]));
    let run = sh(
        &sandbox,
        "p >&2 2>/dev/null; p 2>&1 >file; exec 3>>file; p >&3 2>&-; echo $(p 2>&1 >/dev/null)",
    );
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("err\nerr\n", "out\n"));
    assert_eq!(sandbox.read("file"), "out\nout\n");
}

#[test]
fn a_megabyte_passes_into_and_out_of_a_program() {
    let (sandbox, body) = (Sandbox::new(), megabyte());
    let kubectl = StandIn::new(
        &sandbox,
        "bin/kubectl",
        json!([{ "when": "get", "stdout": body }, { "read_stdin": true }]),
    );
    output(&sandbox, "kubectl apply <<EOF\n$(kubectl get)\nEOF");
    assert!(kubectl.calls()[1]["stdin"] == body);
}

#[test]
fn a_missing_program_is_127_with_the_remedy() {
    sh(&Sandbox::new(), "gcloud version")
        .fails(127, "cannot find the program gcloud")
        .says("sdk install");
}

#[test]
fn gkehook_is_found_even_off_path() {
    assert_eq!(output(&Sandbox::new(), "gkehook check-env"), "{\"download\":\"\"}\n");
}

#[test]
fn kill_ends_a_background_program() {
    let sandbox = Sandbox::new();
    StandIn::new(&sandbox, "bin/proxy", json!([{ "sleep_ms": 600_000 }]));
    let text = "proxy & until [ -e bin/proxy.calls ]; do sleep 0.05; done; kill $!; wait $!";
    sh(&sandbox, text).exits(143);
}

#[test]
fn a_background_program_outlives_the_shell() {
    let sandbox = Sandbox::new();
    let daemon = StandIn::new(&sandbox, "bin/daemon", json!([]));
    output(&sandbox, "daemon >/dev/null 2>&1 &");
    let started = (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        !daemon.calls().is_empty()
    });
    assert!(started);
}

#[cfg(windows)]
#[test]
fn wide_exit_codes_and_crlf_output_are_understood() {
    let sandbox = Sandbox::new();
    StandIn::new(&sandbox, "bin/p", json!([{ "stdout": "a\r\nb\r\n", "exit": 256 }]));
    let run = sh(
        &sandbox,
        r#"printf '[%s]' $(p); p | while read x; do printf "<$x>"; done; p >/dev/null && echo no"#,
    );
    assert_eq!(run.exits(256).stdout, "[a][b]<a><b>");
}
