//! Each real shell loads its completions, by the line that the manual gives for it.

use crate::support::lab;
use crate::support::sandbox::{Run, Sandbox, gkehook_path};

fn line_for(shell: &str) -> String {
    let page = std::fs::read_to_string(lab::repository().join("docs/install.md")).unwrap();
    let row = page.lines().find(|line| line.starts_with(&format!("| {shell} |"))).unwrap();
    row.rsplit('`').nth(1).unwrap().replace("\\|", "|")
}

#[test]
fn every_shell_completes() {
    let mut sandbox = Sandbox::new();
    lab::link(sandbox.add_to_path("/usr/bin"), &gkehook_path());
    let run = |shell: &str, before: &str, after: &str| {
        let script = format!("{before} {}; {after}", line_for(shell));
        Run::of(sandbox.command(format!("/usr/bin/{shell}"), &["-c", &script])).succeeds()
    };
    let words = "COMP_WORDS=(gkehook wait gke --aw); COMP_CWORD=3;";
    run("bash", words, "_gkehook gkehook --aw gke; echo $COMPREPLY").prints("--await-creation");
    run("fish", "", "complete -C 'gkehook wait gke --aw'").prints("--await-creation");
    run("zsh", "autoload compinit; compinit -u;", "echo $_comps[gkehook]").prints("_gkehook");
    let complete = format!(
        "$env:PATH += ':bin'; {}; (TabExpansion2 'gkehook wait gke --aw' 21).CompletionMatches.CompletionText",
        line_for("PowerShell")
    );
    lab::powershell(&sandbox, &complete).succeeds().prints("--await-creation");
}
