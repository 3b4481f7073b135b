use gkehook::google::late_errors;
use gkehook::preflight;
use gkehook::terraform::plan::address;
use serde_json::{Value, json};

use super::{change, finding, report};
use crate::support::plans;

#[test]
fn new_resources_give_the_findings_that_their_comments_name() {
    plans::assert_as_expected("new", &report(&plans::text("new")));
}

#[test]
fn updates_and_deletions_give_the_findings_that_their_comments_name() {
    plans::assert_as_expected("changes", &report(&plans::text("changes")));
}

#[test]
fn provider_3_gives_the_findings_that_its_comments_name() {
    plans::assert_as_expected("provider-3", &report(&plans::text("provider-3")));
}

#[test]
fn every_rule_has_a_plan_that_trips_it_and_a_near_miss() {
    let expected = plans::FIXTURES.map(plans::expected).concat();
    // Today's providers save no plan with these, so their tests below edit a real plan.
    let edited = ["manifest-status", "rancher-monitoring"];
    for rule in preflight::rule_ids() {
        let has = |outcomes: &[&str]| {
            expected.iter().any(|it| it.rule == rule && outcomes.contains(&&*it.outcome))
        };
        assert!(has(&["error", "warning"]) || edited.contains(&rule), "nothing trips {rule}");
        assert!(has(&["passes"]), "{rule} has no near miss");
    }
}

#[test]
fn every_expectation_is_about_a_resource_in_its_plan() {
    for name in plans::FIXTURES {
        let plan = gkehook::terraform::plan::Plan::parse(&plans::text(name), |_| false).unwrap();
        for wanted in plans::expected(name).into_iter().map(|verdict| verdict.address) {
            let mut addresses = plan.resources.iter().map(|resource| &resource.address);
            assert!(
                addresses.any(|it| *it == wanted || address::keyless(it) == wanted),
                "{wanted}"
            );
        }
    }
}

#[test]
fn a_manifest_with_a_status_is_an_error() {
    let (mut plan, address) = (plans::json("changes"), "kubernetes_manifest.reported[0]");
    change(&mut plan, address)["after"]["manifest"]["status"] = json!({ "conditions": [] });
    let report = report(&plan.to_string());
    assert_eq!(finding(&report, address, "manifest-status").unwrap()["severity"], "error");
}

#[test]
fn monitoring_with_a_chart_version_on_a_new_rancher_cluster_is_an_error() {
    let (mut plan, address) = (plans::json("new"), "rancher2_cluster.main");
    for (action, enabled, version, severity) in [
        ("create", true, "0.3.1", Some("error")),
        ("create", true, "0.1.4", Some("warning")),
        ("create", true, "", None),
        ("create", false, "0.3.1", None),
        ("update", true, "0.3.1", None),
    ] {
        let change = change(&mut plan, address);
        change["actions"] = json!([action]);
        change["after"]["enable_cluster_monitoring"] = json!(enabled);
        change["after"]["cluster_monitoring_input"] = json!([{ "version": version }]);
        let report = report(&plan.to_string());
        let found = finding(&report, address, "rancher-monitoring");
        assert_eq!(found.and_then(|it| it["severity"].as_str()), severity, "{action} {version}");
    }
}

/// A fixture in which every change has been edited.
fn edited(name: &str, edit: impl Fn(&mut Value)) -> Value {
    let mut plan = plans::json(name);
    plan["resource_changes"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|it| edit(&mut it["change"]));
    report(&plan.to_string())
}

#[test]
fn resources_that_stay_as_they_are_raise_nothing() {
    for action in ["no-op", "update"] {
        let report = edited("provider-3", |change| {
            change["actions"] = json!([action]);
            change["before"] = change["after"].clone();
            change["after_unknown"] = json!({});
        });
        assert_eq!(report, json!({ "findings": [], "unchecked": [] }));
    }
}

#[test]
fn unknown_values_are_unchecked_and_never_an_error_or_a_pass() {
    let report = edited("provider-3", |change| change["after_unknown"] = json!(true));
    let verdicts = plans::verdicts(&report);
    for rule in ["windows-image", "services-range-too-big", "docker-image", "allow-list-required"] {
        let mut outcomes = verdicts.iter().filter(|it| it.rule == rule).map(|it| &it.outcome);
        assert_eq!(outcomes.next().unwrap(), "unchecked");
        assert!(outcomes.all(|outcome| outcome == "unchecked"), "{rule}");
    }
}

#[test]
fn sensitive_values_are_judged_but_never_printed() {
    let plain = report(&plans::text("new"));
    assert!(!plain.to_string().contains("10.192."));
    let secret = edited("new", |change| change["after_sensitive"] = json!(true));
    assert_eq!(plans::verdicts(&secret), plans::verdicts(&plain));
    for value in ["10.64.0.0/10", "g1-small", "1.30.9", "forty-one", "startup-script", "8.8.8.0"] {
        assert!(
            plain.to_string().contains(value) && !secret.to_string().contains(value),
            "{value}"
        );
    }
}

#[test]
fn a_finding_has_the_values_the_consequence_and_the_hcl() {
    let report = report(&plans::text("new"));
    let found =
        finding(&report, "google_container_cluster.huge", "services-range-too-big").unwrap();
    let message = found["message"].as_str().unwrap();
    assert!(message.starts_with("The Services range \"services\" is 10.64.0.0/10"), "{message}");
    assert!(message.ends_with(&late_errors::SERVICES_RANGE_TOO_BIG.advice()));
    let fix = "# In the subnet:\nsecondary_ip_range {\n  range_name = \"services\"\n  \
               ip_cidr_range = \"10.64.0.0/20\"\n}";
    assert_eq!(found["fix"], fix);
    for finding in report["findings"].as_array().unwrap() {
        let fix = hcl_edit::parser::parse_body(finding["fix"].as_str().unwrap());
        assert!(fix.is_ok_and(|body| !body.is_empty()), "{finding:#}");
    }
}

#[test]
fn rules_page_is_current() {
    let page = preflight::docs::rules_page();
    crate::support::docs::assert_current("docs/rules.md", &page);
    assert!(!page.contains("Source: \n"), "a rule has no source");
}
