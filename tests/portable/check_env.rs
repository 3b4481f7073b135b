use serde_json::json;

use crate::support::sandbox::{Run, Sandbox, gkehook_path};

#[test]
fn an_unset_variable_gives_an_empty_download() {
    assert_eq!(Sandbox::new().run("check-env").succeeds().stdout, "{\"download\":\"\"}\n");
}

#[test]
fn any_value_gives_valid_json() {
    let mut sandbox = Sandbox::new();
    for value in ["always", "a\"b", "C:\\new", "two\nlines", "%s $HOME é 雲", "\x1b[31m\x7f"] {
        sandbox.set("GCLOUD_TF_DOWNLOAD", value);
        for command in ["check-env", "check-env --json", "external check-env"] {
            assert_eq!(sandbox.run(command).succeeds().json(), json!({ "download": value }));
        }
    }
}

#[test]
fn it_does_not_wait_for_input() {
    let (reader, _open_writer) = std::io::pipe().unwrap();
    let sandbox = Sandbox::new();
    let command = sandbox.command(gkehook_path(), &["check-env"]).stdin_file(reader);
    Run::of(command).succeeds().prints("download");
}

#[test]
fn a_closed_stdout_is_not_an_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::new();
    let command = sandbox.command(gkehook_path(), &["check-env"]).stdout_file(writer);
    assert_eq!(Run::of(command).succeeds().stderr, "");
}
