use super::{output, sh};
use crate::support::as_windows_saves;
use crate::support::sandbox::Sandbox;

const ECHO: &str = "#!/bin/bash\nset -e\ncat <<EOF\n$1 é\nEOF\n";

#[test]
fn a_script_runs_however_windows_saved_it() {
    let sandbox = Sandbox::new();
    for saved in as_windows_saves(ECHO) {
        sandbox.write("hook.sh", saved);
        assert_eq!(output(&sandbox, "./hook.sh a; sh hook.sh b; . ./hook.sh c"), "a é\nb é\nc é\n");
    }
}

#[test]
fn a_module_path_works_with_either_slash_and_crlf_continuations() {
    let sandbox = Sandbox::new();
    let script = sandbox.write(".terraform/modules/gke/scripts/hook.sh", ECHO);
    for path in [
        ".terraform/modules/gke/scripts/hook.sh",
        r".terraform\modules\gke/scripts/hook.sh",
        r#"".terraform\modules\gke\scripts\hook.sh""#,
        script.to_str().unwrap(),
    ] {
        assert_eq!(output(&sandbox, &format!("{path} \\\r\n  a\r\n")), "a é\n");
    }
    let text = r"echo --file=.terraform\modules\new a\b tmp\.x \echo > .terraform\modules\out";
    output(&sandbox, text);
    assert_eq!(
        sandbox.read(".terraform/modules/out"),
        "--file=.terraform/modules/new ab tmp.x echo\n"
    );
}

#[test]
fn a_script_with_a_released_name_and_other_content_is_interpreted() {
    let sandbox = Sandbox::new();
    sandbox.write("bin/wait-for-cluster.sh", "#!/bin/bash\necho \"edited $*\"; exit 4\n");
    assert_eq!(sh(&sandbox, "wait-for-cluster.sh acme prod").exits(4).stdout, "edited acme prod\n");
}

#[test]
fn a_script_has_a_shell_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "s.sh",
        "#!/bin/sh -e\ntrap 'echo end' EXIT; echo \"$0 [$a] [$b]\"; cd tmp; b=2; false; echo never",
    );
    let text = "a=1; export b=1; ./s.sh; echo $? $b; test -f s.sh";
    assert_eq!(output(&sandbox, text), "./s.sh [] [1]\nend\n1 1\n");
}

#[test]
fn a_bash_script_has_bashs_features() {
    let sandbox = Sandbox::new();
    let script = r#"#!/usr/bin/env bash
        set -euo pipefail
        trap 'echo failed' ERR
        function list() { local -a all=("$@" $(echo c d)); all+=(e); echo "${#all[@]} ${all[*]}"; }
        list 'a b'
        declare -A map=([k]=v); text=one; text+=two
        [[ $text =~ ^one(.*)$ && $(echo x) == x* ]] && echo "${BASH_REMATCH[1]} ${map[k]} ${text^^} ${text:1:2}"
        for ((i = 0; i < 2; i++)); do echo -en "$i\t"; done; echo {a,b}c 'x\n' $'y\tz'
        while read -r line; do echo "$line"; done < <(cat <<<"$(dirname "${BASH_SOURCE[0]}")")
        IFS=, read -ra parts <<<'p,q'; echo "${parts[1]}" &>file; echo "$(<file)"
        odd() { return ""; }; odd 2>/dev/null || echo $?
        false | true
        echo never"#;
    sandbox.write("dir/s.sh", script);
    let expected = "4 a b c d e\ntwo v ONETWO ne\n0\t1\tac bc x\\n y\tz\ndir\nq\n2\nfailed\n";
    assert_eq!(sh(&sandbox, "dir/s.sh").exits(1).stdout, expected);
    assert_eq!(sandbox.run("sh --bash 'echo -e {a,b}'").succeeds().stdout, "a b\n");
}

#[test]
fn a_script_that_is_too_large_is_refused() {
    let sandbox = Sandbox::new();
    let script = std::fs::File::create(sandbox.path("huge.sh")).unwrap();
    script.set_len(65 << 20).unwrap();
    sh(&sandbox, "./huge.sh").fails(126, "over the limit of 64 MiB");
}
