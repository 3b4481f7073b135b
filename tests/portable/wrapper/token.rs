use chrono::{DateTime, Utc};
use serde_json::json;

use super::{config, plugin_actor};
use crate::support::access::{ROBOT, actor, google, sign_in};
use crate::support::gke::{TOKEN, cluster};
use crate::support::identity::service_account_key;

#[test]
fn it_answers_in_the_version_that_was_asked_for() {
    let mut sandbox = google([]).sandbox();
    let api = |version| format!("client.authentication.k8s.io/{version}");
    let answer = |version| json!({ "apiVersion": api(version), "kind": "ExecCredential", "status": { "token": TOKEN } });
    assert_eq!(sandbox.run("token").succeeds().json(), answer("v1beta1"));
    for version in ["v1", "v1beta1"] {
        sandbox.set("KUBERNETES_EXEC_INFO", json!({ "apiVersion": api(version) }).to_string());
        assert_eq!(sandbox.run("token").succeeds().json(), answer(version));
    }
    for info in [&json!({ "apiVersion": api("v1alpha1") }).to_string(), "[", "7"] {
        sandbox.set("KUBERNETES_EXEC_INFO", info).run("token").fails(1, "v1beta1");
    }
}

/// The simulator grants a token only for both scopes.
#[test]
fn it_gives_an_exchanged_token_with_both_scopes_and_its_expiry() {
    let gke = google([]);
    let sandbox = gke.sandbox();
    sandbox.write("key.json", service_account_key(&gke, "deploy").to_string());
    let impersonate = format!("--impersonate-service-account {ROBOT}");
    for (flags, who) in [("--credentials key.json", "deploy"), (&impersonate, "robot")] {
        let run = sandbox.run(&format!("token -v {flags}")).succeeds();
        assert!(!run.stderr.contains("SECRET"));
        let field = |name: &str| run.json()["status"][name].as_str().unwrap().to_owned();
        assert_eq!(actor(&field("token")), who);
        let left = field("expirationTimestamp").parse::<DateTime<Utc>>().unwrap() - Utc::now();
        assert!((50..=60).contains(&left.num_minutes()));
    }
}

#[test]
fn a_token_never_outlives_a_change_of_identity() {
    let gke = google([cluster("prod", "RUNNING")]);
    let mut sandbox = gke.sandbox();
    sandbox.run("credentials prod").succeeds();
    sandbox.unset("GOOGLE_OAUTH_ACCESS_TOKEN");
    for name in ["alice", "bob"] {
        sandbox.set("GOOGLE_CREDENTIALS", sign_in(&gke, name));
        assert_eq!(plugin_actor(&sandbox, &config(&sandbox)), name);
    }
    sandbox.set("GOOGLE_CREDENTIALS", "{ SECRET").run("token -v").fails(1, "hint:").hides("SECRET");
    assert!(sandbox.files_holding("SECRET").is_empty());
}
