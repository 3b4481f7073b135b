//! The program behind `StandIn`. It logs each run, then follows the first rule whose `when` is
//! in its arguments. A rule may have `stdout`, `stderr`, `sleep_ms`, `exit`, `read_stdin`, and
//! `read_files`: variables that name files whose contents are logged.

use std::io::Write;

use serde_json::{Map, Value, json};

fn main() {
    let program = std::env::current_exe().unwrap();
    let args: Vec<String> = std::env::args().skip(1).collect();
    let rules = std::fs::read(program.with_extension("rules")).unwrap();
    let rules: Vec<Value> = serde_json::from_slice(&rules).unwrap();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let rule = rules.iter().find(|rule| args.join(" ").contains(&text(&rule["when"])));
    let rule = rule.unwrap_or(&Value::Null);

    let stdin =
        (rule["read_stdin"] == true).then(|| std::io::read_to_string(std::io::stdin()).unwrap());
    let contents = |name: &str| std::fs::read_to_string(std::env::var_os(name)?).ok();
    let files: Map<String, Value> = (rule["read_files"].as_array().into_iter().flatten())
        .map(|name| (text(name), contents(&text(name)).into()))
        .collect();
    let env: Map<String, Value> =
        std::env::vars().map(|(name, value)| (name, value.into())).collect();
    let cwd = std::env::current_dir().unwrap();
    let call = json!({ "args": args, "env": env, "cwd": cwd, "stdin": stdin, "files": files });
    let log =
        std::fs::File::options().create(true).append(true).open(program.with_extension("calls"));
    log.unwrap().write_all(format!("{call}\n").as_bytes()).unwrap();

    print!("{}", text(&rule["stdout"]));
    eprint!("{}", text(&rule["stderr"]));
    std::io::stdout().flush().unwrap();
    std::thread::sleep(std::time::Duration::from_millis(rule["sleep_ms"].as_u64().unwrap_or(0)));
    std::process::exit(rule["exit"].as_i64().unwrap_or(0) as i32);
}
