mod arithmetic;
mod input;
mod live;
mod output;
mod rules;

use gkehook::preflight;
use gkehook::terraform::plan::Plan;
use serde_json::Value;

/// What `preflight --json` prints, without the cost of a process.
fn report(plan: &str) -> Value {
    let plan = Plan::parse(plan, preflight::reads_values_of).unwrap();
    serde_json::to_value(preflight::check(&plan, &[])).unwrap()
}

fn change<'a>(plan: &'a mut Value, address: &str) -> &'a mut Value {
    let mut changes = plan["resource_changes"].as_array_mut().unwrap().iter_mut();
    &mut changes.find(|entry| entry["address"] == address).unwrap()["change"]
}

fn finding<'a>(report: &'a Value, address: &str, rule: &str) -> Option<&'a Value> {
    let mut findings = report["findings"].as_array().unwrap().iter();
    findings.find(|finding| finding["address"] == address && finding["rule"] == rule)
}
