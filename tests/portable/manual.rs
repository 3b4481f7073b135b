//! The help, and the manual's commands and links. Real tools check its other snippets.

use clap::error::ErrorKind;
use clap::{Command, CommandFactory, Parser};
use gkehook::cli::Cli;

use crate::support::docs;

/// Every command that users see, with its full name.
fn commands() -> Vec<(String, Command)> {
    fn walk(name: String, command: &Command, all: &mut Vec<(String, Command)>) {
        all.push((name.clone(), command.clone()));
        for inner in
            command.get_subcommands().filter(|c| !c.is_hide_set() && c.get_name() != "help")
        {
            walk(format!("{name} {}", inner.get_name()), inner, all);
        }
    }
    let (mut root, mut all) = (Cli::command(), Vec::new());
    root.build();
    walk("gkehook".into(), &root, &mut all);
    all
}

/// Checks each gkehook command in some shell text, and counts them.
fn assert_parses(script: &str) -> usize {
    let script = script.replace("\\\n", " ");
    let Some(words) = shlex::split(&script.replace('\n', "\n; ")) else { panic!("{script}") };
    let calls = words.split(|word| ["|", "||", "&&", ";", ">", "<"].contains(&word.as_str()));
    let calls = calls.filter(|call| call.first().is_some_and(|program| program == "gkehook"));
    let check = |call: &[String]| match Cli::try_parse_from(call) {
        Err(error)
            if !matches!(error.kind(), ErrorKind::DisplayHelp | ErrorKind::DisplayVersion) =>
        {
            panic!("{call:?}: {error}")
        }
        _ => 1,
    };
    calls.map(check).sum()
}

#[test]
fn every_help_ends_with_an_example_that_parses() {
    for (name, mut command) in commands() {
        let help = command.render_long_help().to_string();
        let example =
            help.rsplit_once("\nExample").unwrap_or_else(|| panic!("{name} has no example")).1;
        assert!(assert_parses(example) > 0, "{name}: {example}");
    }
}

#[test]
fn the_manuals_commands_parse() {
    let scripts = [docs::snippets("sh"), docs::snippets("powershell")].concat();
    assert!(scripts.iter().map(|script| assert_parses(script)).sum::<usize>() > 10);
}

#[test]
fn every_snippet_is_in_a_language_that_a_test_checks() {
    for (language, text) in docs::all_snippets() {
        assert!(
            ["sh", "powershell", "hcl", "terraform", "yaml", "text"].contains(&language.as_str()),
            "{language}: {text}"
        );
    }
}

#[test]
fn links_lead_somewhere() {
    for (path, page) in docs::pages() {
        let targets = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(path.parent().unwrap().join(target).exists(), "{target} in {}", path.display());
        }
    }
}

#[test]
fn the_command_reference_is_current() {
    let mut page =
        "# Commands\n\n<!-- Generated from the help. To refresh: UPDATE_DOCS=1 cargo test -->\n\n\
        The options `--json`, `--quiet` and `--verbose` go with every command.\n"
            .to_owned();
    for (name, command) in commands() {
        let is_shared =
            |arg: &clap::Arg| name != "gkehook" && (arg.is_global_set() || arg.get_id() == "help");
        let mut command = command.term_width(100).mut_args(|arg| {
            let is_hidden = arg.is_hide_set() || is_shared(&arg);
            arg.hide(is_hidden)
        });
        let help = command.render_long_help().to_string();
        let lines = help.lines().map(str::trim_end).filter(|line| !line.is_empty());
        page += &format!("\n## {name}\n\n```text\n{}\n```\n", lines.collect::<Vec<_>>().join("\n"));
    }
    docs::assert_current("docs/commands.md", &page);
}
