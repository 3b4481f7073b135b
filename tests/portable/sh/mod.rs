//! `gkehook sh`, with no shell and no tools on PATH.

#[path = "../../shell/cases.rs"]
mod cases;
mod programs;
mod scripts;
mod tools;

use crate::support::sandbox::{Run, Sandbox};

fn sh(sandbox: &Sandbox, text: &str) -> Run {
    sandbox.gkehook(&["sh", text])
}

#[track_caller]
fn output(sandbox: &Sandbox, text: &str) -> String {
    sh(sandbox, text).succeeds().stdout
}

/// 1 MB, in numbered lines.
fn megabyte() -> String {
    (0..1024).map(|line| format!("{line:04} é {}\n", "x".repeat(1015))).collect()
}

#[test]
fn text_behaves_as_in_dash() {
    cases::check(|case| sh(&Sandbox::new(), &format!("mkdir work; cd work\n{}", case.text)));
}

#[test]
fn crlf_text_behaves_as_lf_text_does() {
    let text = "cat <<EOF |\na\nEOF\ncat\necho b \\\n  c\nif true\nthen echo 'd\ne'\nfi\n";
    assert_eq!(output(&Sandbox::new(), &text.replace('\n', "\r\n")), "a\nb c\nd\ne\n");
}

#[test]
fn dash_c_and_arguments_are_taken_as_sh_takes_them() {
    let run = Sandbox::new().gkehook(&["sh", "-c", r#"echo "$0|$1|$2""#, "name", "--json", "a b"]);
    assert_eq!(run.succeeds().stdout, "name|--json|a b\n");
    assert_eq!(output(&Sandbox::new(), ""), "");
}

#[test]
fn a_megabyte_heredoc_does_not_deadlock() {
    let (sandbox, body) = (Sandbox::new(), megabyte());
    let text = format!(
        "cat <<EOF >plain\n$1{body}EOF\nx=$(cat <<'EOF' | cat\n{body}EOF\n)\necho \"$x\"\n"
    );
    sandbox.write("big.sh", text + "true <<EOF\n$x\nEOF\n");
    assert!(output(&sandbox, "./big.sh") == body);
    assert!(sandbox.read("plain") == body);
}

#[test]
fn a_megabyte_through_piped_loops_does_not_deadlock() {
    let (sandbox, body) = (Sandbox::new(), megabyte());
    let text = r#"for line in $(seq 10000 11023); do echo "${line#1} é $1"; done |
        while IFS= read -r line; do echo "$line"; done | cat"#;
    assert!(sandbox.gkehook(&["sh", text, "sh", &"x".repeat(1015)]).succeeds().stdout == body);
}

#[test]
fn input_reaches_each_command_in_turn() {
    let run = Sandbox::new().run_with_stdin("sh 'read a; echo \"[$a]\"; cat'", "one\ntwo\n");
    assert_eq!(run.succeeds().stdout, "[one]\ntwo\n");
}

#[test]
fn nothing_runs_from_text_that_does_not_parse_and_no_secret_is_shown() {
    let sandbox = Sandbox::new();
    for broken in ["echo 'MARKER", "if MARKER; then", "cat <<EOF\nMARKER", "MARKER )"] {
        let run = sandbox.gkehook(&["--verbose", "sh", &format!("touch ran\n{broken}")]);
        run.fails(2, "cannot parse the shell text").says("hint:").hides("MARKER");
    }
    assert!(!sandbox.path("ran").exists());
    for failing in ["no-such-program MARKER", "echo ${MARKER.x}", "cat missing <<EOF\nMARKER\nEOF"]
    {
        let run = sandbox.gkehook(&["--verbose", "sh", failing]).says("error:").hides("MARKER");
        assert_ne!(run.code, 0);
    }
    assert_eq!(sandbox.files_holding("MARKER"), [] as [std::path::PathBuf; 0]);
}

#[test]
fn endless_recursion_is_an_error() {
    for text in ["f() { if true; then f; fi; }; f", "x='eval \"$x\"'; eval \"$x\""] {
        sh(&Sandbox::new(), text).fails(2, "nested more than");
    }
}

#[test]
fn a_job_that_needs_the_shell_is_finished() {
    let sandbox = Sandbox::new();
    output(&sandbox, "{ sleep 0.2; echo late >file; } &");
    assert_eq!(sandbox.read("file"), "late\n");
}

#[cfg(unix)]
#[test]
fn ctrl_c_runs_the_exit_trap_and_no_further_command() {
    use crate::support::sandbox::{gkehook_path, heed_ctrl_c};
    heed_ctrl_c();
    let sandbox = Sandbox::new();
    let text = "trap 'echo cleaned' EXIT; touch started; sleep 100; echo never";
    let child = Run::start(sandbox.command(gkehook_path(), &["sh", text]));
    while !sandbox.path("started").exists() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    // SAFETY: `kill` takes no pointer.
    unsafe { libc::kill(child.pids()[0].cast_signed(), libc::SIGINT) };
    assert_eq!(Run::finish(&child).exits(130).stdout, "cleaned\n");
}
