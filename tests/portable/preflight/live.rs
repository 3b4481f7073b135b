use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::gke::TOKEN;
use crate::support::plans;
use crate::support::server::Response;

const CHECK: &str = "preflight - --live --json";

#[test]
fn the_project_answers_what_the_plan_cannot_with_each_question_asked_once() {
    let (gke, sandbox) = plans::project();
    let run = sandbox.run_with_stdin(&format!("{CHECK} --verbose"), plans::text("live"));
    let run = run.exits(1).hides(TOKEN).hides("hush-hush").prints("403 PERMISSION_DENIED");
    plans::assert_as_expected("live", &run.json());
    let paths: Vec<_> = gke.server.requests().into_iter().map(|request| request.path).collect();
    assert_eq!(paths.iter().collect::<BTreeSet<_>>().len(), paths.len(), "{paths:#?}");
    assert!(!paths.concat().contains("hush-hush"));
}

#[track_caller]
fn assert_all_unchecked(report: &Value) {
    let verdicts = plans::verdicts(report);
    for wanted in plans::expected("live").iter().filter(|it| it.outcome == "error") {
        let found =
            verdicts.iter().find(|it| (&it.address, &it.rule) == (&wanted.address, &wanted.rule));
        assert_eq!(found.map(|it| &*it.outcome), Some("unchecked"), "{wanted:?}");
    }
}

#[test]
fn a_proxys_404_or_a_stall_is_unchecked_and_never_an_error() {
    for reply in [|| Response::html(404), || Response::Stall] {
        let server = crate::support::server::Server::http(move |_| reply());
        let (_gke, mut sandbox) = plans::project();
        for service in ["CONTAINER", "IAM", "COMPUTE"] {
            sandbox.set(&format!("CLOUDSDK_API_ENDPOINT_OVERRIDES_{service}"), &server.url);
        }
        sandbox.unset("GOOGLE_CONTAINER_CUSTOM_ENDPOINT");
        let run = sandbox.run_with_stdin(&format!("{CHECK} --timeout 1s"), plans::text("live"));
        assert_all_unchecked(&run.succeeds().json());
    }
}

#[test]
fn without_credentials_the_live_checks_are_unchecked() {
    let (_gke, mut sandbox) = plans::project();
    sandbox.unset("GOOGLE_OAUTH_ACCESS_TOKEN");
    assert_all_unchecked(&sandbox.run_with_stdin(CHECK, plans::text("live")).succeeds().json());
}
