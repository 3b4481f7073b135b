//! Each real shell loads its completion script.

use crate::support::lab;
use crate::support::sandbox::{Run, Sandbox};

#[test]
fn every_shell_completes() {
    let mut sandbox = Sandbox::new();
    sandbox.add_to_path("/usr/bin");
    for (shell, file) in
        [("bash", "c.bash"), ("zsh", "_gkehook"), ("fish", "c.fish"), ("powershell", "c.ps1")]
    {
        sandbox.write(file, sandbox.run(&format!("completions {shell}")).succeeds().stdout);
    }
    let run = |shell: &str, script: &str| {
        Run::of(sandbox.command(format!("/usr/bin/{shell}"), &["-c", script])).succeeds()
    };
    run("bash", ". c.bash; COMP_WORDS=(gkehook wait gke --aw); COMP_CWORD=3; _gkehook gkehook --aw gke; echo $COMPREPLY")
        .prints("--await-creation");
    run("fish", "source c.fish; complete -C 'gkehook wait gke --aw'").prints("--await-creation");
    run("zsh", "zsh -n _gkehook && fpath+=($PWD) && autoload compinit && compinit -u && echo $_comps[gkehook]").prints("_gkehook");
    let complete =
        ". ./c.ps1; (TabExpansion2 'gkehook wait gke --aw' 21).CompletionMatches.CompletionText";
    lab::powershell(&sandbox, complete).succeeds().prints("--await-creation");
}
