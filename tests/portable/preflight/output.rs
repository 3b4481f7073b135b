use serde_json::{Value, json};

use super::report;
use crate::support::plans;
use crate::support::sandbox::Sandbox;

fn with_plan(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("plan.json", text);
    sandbox
}

/// `--ignore` for every rule that gives a finding of one of these severities.
fn ignoring(plan: &str, severities: &[&str]) -> String {
    let verdicts = plans::verdicts(&report(plan)).into_iter();
    let rules: Vec<_> =
        verdicts.filter(|it| severities.contains(&&*it.outcome)).map(|it| it.rule).collect();
    format!("--ignore {}", rules.join(","))
}

#[test]
fn errors_exit_1_and_so_do_warnings_when_strict_but_never_notes() {
    let plan = plans::text("provider-3");
    let sandbox = with_plan(&plan);
    let run = |flags: String| sandbox.run(&format!("preflight plan.json {flags}"));
    run(String::new())
        .exits(1)
        .prints("error[windows-image] google_container_node_pool.reported\n");
    let errors = ignoring(&plan, &["error"]);
    run(errors.clone()).succeeds().prints("0 errors, 2 warnings").hides("windows-image");
    run(format!("{errors} --strict")).exits(1);
    run(ignoring(&plan, &["error", "warning"]) + " --strict").succeeds().prints("note[");
    run("--ignore window-image".into()).fails(2, "the nearest is windows-image");
}

#[test]
fn findings_that_differ_only_in_address_share_one_explanation() {
    let plan = plans::text("new");
    let (text, report) = (with_plan(&plan).run("preflight plan.json").stdout, report(&plan));
    let findings = report["findings"].as_array().unwrap();
    for finding in findings {
        let [severity, rule, address, message] =
            ["severity", "rule", "address", "message"].map(|key| finding[key].as_str().unwrap());
        let (_, below) = text.split_once(&format!("{severity}[{rule}] {address}\n")).unwrap();
        assert!(below.lines().any(|line| line.trim() == message), "{address}: {message}");
    }
    assert!(text.matches("\n  fix:\n").count() < findings.len());
}

#[test]
fn annotations_are_one_line_each_whatever_the_plan_holds() {
    let hostile = r#"google_container_node_pool.reported[\"100%\n::error::x\u001b[2J\"]"#;
    let plan = plans::text("provider-3").replace("google_container_node_pool.reported", hostile);
    let run = with_plan(&plan).run("preflight plan.json --format github").exits(1);
    let run =
        run.prints("::error title=windows-image::google_container_node_pool.reported[\"100%25 ");
    let run = run.prints("%0A%0Anode_config {%0A").prints("\n::notice title=").hides("\x1b");
    let annotations = run.stdout.lines().filter(|line| line.contains(" title="));
    assert_eq!(annotations.count(), run.stdout.lines().count() - 1);
}

#[test]
fn as_a_data_source_it_fails_on_errors_and_otherwise_gives_the_findings() {
    let sandbox = with_plan(&plans::text("provider-3"));
    sandbox.external("preflight", json!({ "plan": "plan.json" })).fails(1, "error[windows-image]");
    let plan = plans::text("live");
    let result =
        with_plan(&plan).external("preflight", json!({ "plan": "plan.json" })).succeeds().json();
    let findings: Value = serde_json::from_str(result["findings"].as_str().unwrap()).unwrap();
    assert_eq!(findings, report(&plan)["findings"]);
}
