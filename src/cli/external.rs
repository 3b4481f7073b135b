//! Terraform's external data protocol, as an adapter on the ordinary parser.

use std::io::IsTerminal;

use anyhow::{Context, Result, bail};
use clap::{Arg, ArgAction, CommandFactory};
use serde_json::{Map, Value};

use super::{Cli, Entry, parse, print};
use crate::commands::Outcome;
use crate::system::log::{self, Level};
use crate::system::problem::{Kind, Problem};
use crate::system::text::{self, MIB};

const QUERY_LIMIT: u64 = 4 * MIB;
const READ_ONLY: [&str; 6] =
    ["check-env", "status", "wait", "wait-for-cluster", "versions", "preflight"];
const WAY_OUT: &str = "this data source blocks plan and destroy while it fails; `terraform destroy \
    -refresh=false` gets past it, and so does -target on what needs mending";
const WAY_OUT_FOR_GKE: &str =
    "until = \"usable\" does not wait for upgrades, and `external status` does not wait at all";

/// Run a command as a Terraform external data source
///
/// Reads the query on stdin, where each key is a long flag or an argument of the command, and
/// prints the result as a flat map of strings.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    echo '{\"cluster\": \"prod\", \"project\": \"acme\"}' | gkehook external wait gke")]
pub struct Args {
    /// check-env, status, wait, wait-for-cluster, versions or preflight, with any arguments
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<String>,
}

pub fn run(args: Args, level: Level) -> Result<i32> {
    let root = Cli::command();
    let command = read_only_command(&root, &args.command)?;
    let mut words = vec!["gkehook".to_owned()];
    words.extend(args.command.iter().cloned());
    let wants_help = words.iter().any(|word| word == "--help" || word == "-h");
    if !wants_help && !command.has_subcommands() {
        words.extend(arguments(&root, &command, read_query()?)?);
    }
    let cli = parse(&words);
    log::set_level(if level == Level::Normal { cli.level() } else { level });
    let Entry::Command(command) = cli.entry else { bail!("external cannot run itself") };
    let outcome =
        command.run().map_err(|error| with_way_out(Problem::of(&error), &args.command))?;
    match outcome {
        Outcome::Exited(code) => Ok(code),
        Outcome::Report(report) if report.exit_code != 0 => {
            bail!(Problem::failed(report.text.trim_end()))
        }
        Outcome::Report(report) => print(&format!("{}\n", flattened((report.json)()?))).map(|()| 0),
    }
}

fn with_way_out(problem: Problem, words: &[String]) -> Problem {
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    match words[..] {
        _ if !matches!(problem.kind, Kind::Failed | Kind::TimedOut) => problem,
        ["wait", "gke", ..] | ["wait-for-cluster", ..] => {
            problem.hint(WAY_OUT_FOR_GKE).hint(WAY_OUT)
        }
        ["wait", ..] => problem.hint(WAY_OUT),
        _ => problem,
    }
}

fn read_only_command(root: &clap::Command, words: &[String]) -> Result<clap::Command> {
    let name = words[0].as_str();
    let Some(command) = root.find_subcommand(name).filter(|_| READ_ONLY.contains(&name)) else {
        let hint = match name {
            "token" => {
                "run `gkehook token` from the `exec` block of the kubernetes or helm provider"
                    .to_owned()
            }
            _ => format!("it runs {}; use a provisioner for the rest", READ_ONLY.join(", ")),
        };
        let why = "a data source runs at every plan, and its result is stored in the state";
        bail!(Problem::usage(format!("external does not run `{name}`: {why}")).hint(hint));
    };
    let mut command = command.clone().disable_help_flag(true);
    command.build();
    Ok(words.get(1).and_then(|word| command.find_subcommand(word)).cloned().unwrap_or(command))
}

fn read_query() -> Result<Map<String, Value>> {
    let stdin = std::io::stdin();
    if stdin.is_terminal() {
        return Ok(Map::new());
    }
    let parsed = text::read(stdin, QUERY_LIMIT).and_then(|query| match query.trim() {
        "" => Ok(Map::new()),
        query => match serde_json::from_str(query).context("it is not valid JSON")? {
            Value::Object(query) => Ok(query),
            _ => bail!("it is not a JSON object"),
        },
    });
    parsed.map_err(|error| {
        let problem = Problem::usage(format!("cannot use the query on stdin: {error:#}"));
        problem.hint(r#"send one JSON object, such as {"cluster": "prod"}"#).into()
    })
}

/// The query as arguments: `--flag=value`, then positional values after `--`, so that no value
/// can be taken for a flag.
fn arguments(
    root: &clap::Command,
    command: &clap::Command,
    query: Map<String, Value>,
) -> Result<Vec<String>> {
    let known: Vec<&Arg> = command.get_arguments().chain(root.get_arguments()).collect();
    let mut flags = Vec::new();
    let mut positionals: Vec<_> = command.get_positionals().map(|arg| (arg, Vec::new())).collect();
    for (key, value) in query {
        let arg = argument_named(&known, &key)?;
        let values = values_of(arg, value).map_err(|error| {
            Problem::usage(format!("cannot use the query key `{key}`: {error:#}"))
        })?;
        match arg.get_long() {
            Some(long) if arg.get_action().takes_values() => {
                flags.extend(values.iter().map(|value| format!("--{long}={value}")));
            }
            Some(long) => flags.extend(values.iter().map(|_| format!("--{long}"))),
            None => positionals
                .iter_mut()
                .filter(|(positional, _)| *positional == arg)
                .for_each(|(_, given)| given.extend(values.iter().cloned())),
        }
    }
    while positionals.pop_if(|(_, values)| values.is_empty()).is_some() {}
    flags.push("--".into());
    for (_, values) in positionals {
        // An empty value holds the place of one that was left out.
        flags.extend(if values.is_empty() { vec![String::new()] } else { values });
    }
    Ok(flags)
}

fn argument_named<'a>(known: &[&'a Arg], key: &str) -> Result<&'a Arg> {
    let names = |arg: &Arg| -> Vec<String> {
        let name = arg.get_long().unwrap_or(arg.get_id().as_str());
        let names = arg.get_all_aliases().unwrap_or_default().into_iter().chain([name]);
        names.map(|name| name.replace('-', "_")).collect()
    };
    let wanted = key.replace('-', "_");
    known.iter().copied().find(|arg| names(arg).contains(&wanted)).ok_or_else(|| {
        let valid: Vec<String> = known.iter().flat_map(|arg| names(arg)).collect();
        let nearest = text::nearest(&wanted, valid.iter().map(String::as_str)).unwrap_or_default();
        Problem::usage(format!("unknown query key {key:?}; the nearest valid one is {nearest:?}"))
            .hint(format!("the keys are {}", valid.join(", ")))
            .into()
    })
}

/// The values that a key gives. A switch that is on has one, and one that is off has none.
fn values_of(arg: &Arg, value: Value) -> Result<Vec<String>> {
    // A value from `file()` or a heredoc ends in a line break.
    let text = as_text(value).trim().to_owned();
    let values = match arg.get_action() {
        _ if text.is_empty() => Vec::new(),
        ArgAction::Append if text.starts_with('[') => {
            let list: Vec<Value> = serde_json::from_str(&text).context("it is not a JSON list")?;
            list.into_iter().map(as_text).collect()
        }
        action if action.takes_values() => vec![text],
        _ if text.eq_ignore_ascii_case("true") => vec![text],
        _ if text.eq_ignore_ascii_case("false") => Vec::new(),
        _ => bail!("it is a switch, so its value is \"true\" or \"false\""),
    };
    Ok(values)
}

fn flattened(result: Value) -> Value {
    let Value::Object(result) = result else { return result };
    result.into_iter().map(|(key, value)| (key, Value::from(as_text(value)))).collect()
}

fn as_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_value_never_becomes_a_flag(value in r#"(--json|-q|--|[-aé="\\]){1,4}"#, other in "-{0,2}[a-z]{1,5}") {
            let root = Cli::command();
            let status = read_only_command(&root, &["status".into()]).unwrap();
            let query = json!({ "cluster": json!([value, other]).to_string(), "project": value });
            let words = arguments(&root, &status, serde_json::from_value(query).unwrap()).unwrap();
            let parsed = status.no_binary_name(true).try_get_matches_from(words).unwrap();
            let given = |id| parsed.get_many::<String>(id).unwrap().collect::<Vec<_>>();
            prop_assert_eq!((given("cluster"), given("project")), (vec![&value, &other], vec![&value]));
        }
    }
}
