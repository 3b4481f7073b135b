use gkehook::preflight;
use gkehook::terraform::plan::{Plan, address};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::report;
use crate::support::sandbox::Sandbox;
use crate::support::stand_in::StandIn;
use crate::support::{as_windows_saves, plans, seeded};

#[test]
fn a_plan_reads_the_same_however_windows_saved_it_and_asks_no_server() {
    let (sandbox, plan) = (Sandbox::new(), plans::text("provider-3"));
    for bytes in as_windows_saves(&plan) {
        sandbox.write("plan.json", &bytes);
        assert_eq!(sandbox.run("preflight plan.json --json").exits(1).json(), report(&plan));
        assert_eq!(
            sandbox.run_with_stdin("preflight - --json", bytes).exits(1).json(),
            report(&plan)
        );
    }
    assert!(sandbox.dead_end.requests().is_empty());
}

#[test]
fn a_file_that_is_large_enough_to_be_mapped_reads_the_same() {
    let (sandbox, plan) = (Sandbox::new(), plans::text("provider-3"));
    let padded = " ".repeat(5 << 20) + &plan;
    for bytes in as_windows_saves(&padded) {
        sandbox.write("plan.json", bytes);
        assert_eq!(sandbox.run("preflight plan.json --json").exits(1).json(), report(&plan));
    }
    sandbox.write("plan.json", &padded[..padded.len() - 100]);
    sandbox.run("preflight plan.json").fails(1, "it is truncated");
}

#[test]
fn what_is_not_a_plan_is_named_and_not_quoted() {
    let (sandbox, plan) = (Sandbox::new(), plans::text("live"));
    for (text, cause) in [
        ("\r\n", "it is empty"),
        (&plan[..plan.len() / 2], "it is truncated"),
        (r#"{"version": 4, "lineage": "SECRET", "resources": []}"#, "it is a state file"),
        (r#"{"format_version": "1.0", "values": {"root_module": {}}}"#, "it is a state"),
        ("Terraform will perform the following actions:\n SECRET", "human-readable text"),
        (r#"{"format_version": "1.2", "errored": true}"#, "the planning failed"),
        (r#"{"format_version": "2.0", "planned_values": {}}"#, "newer than 1.x"),
        (r#"{"format_version": "1.2", "resource_changes": "SECRET"}"#, "a plan's shape at line 1"),
        (r#"{"name": "SECRET"}"#, "no format_version"),
        ("{SECRET}", "malformed at line 1, column 2"),
        ("resource \"SECRET\" {}", "neither a saved plan nor the JSON"),
        ("PK\x03\x04", "converts only from a file"),
    ] {
        sandbox.run_with_stdin("preflight -", text).fails(1, cause).says("hint:").hides("SECRET");
    }
    sandbox.run("preflight missing.json").fails(1, "cannot read the plan missing.json");
    sandbox.run("preflight home").fails(1, "it is a folder");
}

#[test]
fn a_plan_over_one_gibibyte_is_refused() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path("huge.json")).unwrap().set_len((1 << 30) + 1).unwrap();
    sandbox.run("preflight huge.json").fails(1, "over the limit of 1").says(" GiB");
}

#[test]
fn a_saved_plan_needs_a_program_to_convert_it() {
    let sandbox = Sandbox::new();
    sandbox.write("tfplan", "PK\x03\x04");
    sandbox.run("preflight tfplan").fails(127, "neither terraform nor tofu is on PATH");
}

#[test]
fn a_saved_plan_goes_to_opentofu_when_terraform_cannot_read_it() {
    let (sandbox, plan) = (Sandbox::new(), plans::text("provider-3"));
    sandbox.write("my root/-tf plan", "PK\x03\x04");
    sandbox.write("my root/.terraform/marker", "");
    StandIn::new(&sandbox, "bin/terraform", json!([{ "stderr": "Wrong version.", "exit": 1 }]));
    let check = "preflight 'my root/-tf plan' --json";
    sandbox.run(check).fails(1, "Wrong version.").says("hint: in the plan's own folder");

    let tofu = StandIn::new(&sandbox, "bin/tofu", json!([{ "stdout": plan }]));
    assert_eq!(sandbox.run(check).exits(1).json(), report(&plan));
    let call = &tofu.calls()[0];
    assert!(call["cwd"].as_str().unwrap().ends_with("my root"), "{call}");
    assert!(std::path::Path::new(call["args"][3].as_str().unwrap()).is_file(), "{call}");
    sandbox.run(&format!("{check} --terraform terraform")).fails(1, "Wrong version.");
}

#[test]
fn numbers_and_switches_may_be_strings() {
    let plan = plans::text("provider-3");
    let quoted = plan
        .replace(r#""initial_node_count":1"#, r#""initial_node_count":"1""#)
        .replace(r#""enable_private_endpoint":true"#, r#""enable_private_endpoint":"true""#);
    assert_ne!(quoted, plan);
    assert_eq!(report(&quoted), report(&plan));
}

#[test]
fn a_plan_with_no_changes_passes() {
    let plan = r#"{"format_version": "1.2", "planned_values": {"root_module": {}}}"#;
    assert_eq!(report(plan), json!({ "findings": [], "unchecked": [] }));
}

/// Replaces the node at the end of a walk that `turns` steers.
fn damage(node: &mut Value, turns: &[usize], with: Value) {
    let mut children: Vec<&mut Value> = match (node, turns) {
        (Value::Array(items), [_, ..]) if !items.is_empty() => items.iter_mut().collect(),
        (Value::Object(map), [_, ..]) if !map.is_empty() => map.values_mut().collect(),
        (node, _) => return *node = with,
    };
    let child = children.swap_remove(turns[0] % children.len());
    damage(child, &turns[1..], with);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..seeded() })]

    #[test]
    fn a_damaged_plan_is_checked_or_refused_but_never_a_panic(
        edits in prop::collection::vec((prop::collection::vec(0..1000usize, 2..8), 0..7usize), 1..40),
    ) {
        let mut plan = plans::json("provider-3");
        let values = json!(["", "module.é[\"", "0.0.0.0/0", -1e300, true, [], { "a": [null] }]);
        for (turns, value) in edits {
            let part = ["resource_changes", "configuration"][turns[0] % 2];
            let mut next = plan[part].clone();
            damage(&mut next, &turns[1..], values[value].clone());
            let alone = json!({ "format_version": "1.2", "planned_values": {}, part: next });
            match Plan::parse(&alone.to_string(), |_| false) {
                Ok(_) => plan[part] = next,
                Err(error) => {
                    prop_assert!(error.to_string().contains("a plan's shape"));
                    break;
                }
            }
        }
        let plan = Plan::parse(&plan.to_string(), preflight::reads_values_of).unwrap();
        prop_assert!(preflight::check(&plan, &[]).findings.iter().all(|it| !it.fix.is_empty()));
    }

    #[test]
    fn an_address_splits_only_outside_its_keys(keys in prop::collection::vec(r#"[a.\[\]"\\é]{0,6}"#, 1..4)) {
        let calls: Vec<_> = keys.iter().map(|key| format!("module.m[{}]", json!(key))).collect();
        let whole = calls.join(".");
        prop_assert_eq!(address::keyless(&whole), vec!["module.m"; keys.len()].join("."));
        let (parent, own) = address::parent(&whole).unwrap();
        prop_assert_eq!(parent, calls[..keys.len() - 1].join("."));
        prop_assert_eq!(&format!("module.{}{}", own.name, own.key), calls.last().unwrap());
    }
}
