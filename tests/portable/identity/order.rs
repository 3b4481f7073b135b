use serde_json::json;

use super::{caller, caller_of, start};
use crate::support::identity::authorized_user;
use crate::support::sandbox::Sandbox;
use crate::support::stand_in::StandIn;

fn signed_in_gcloud(sandbox: &Sandbox) -> StandIn {
    let reply = json!({ "credential": { "access_token": "gcloud-account", "token_expiry": null } });
    StandIn::batch(
        sandbox,
        "bin/gcloud",
        json!([{ "when": "config-helper", "stdout": reply.to_string() }]),
    )
}

#[test]
fn the_first_source_that_is_set_wins() {
    let (gke, mut sandbox) = start();
    let files = [
        "GKEHOOK_CREDENTIALS",
        "GOOGLE_CREDENTIALS",
        "GOOGLE_CLOUD_KEYFILE_JSON",
        "GCLOUD_KEYFILE_JSON",
        "GOOGLE_APPLICATION_CREDENTIALS",
        "CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE",
        "flag",
    ];
    for name in files {
        let file = sandbox.write(name, authorized_user(&gke, name).to_string());
        sandbox.set(name, file);
    }
    for name in ["GOOGLE_OAUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_ACCESS_TOKEN"] {
        sandbox.set(name, name);
    }
    let token_file = sandbox.write("token", "CLOUDSDK_AUTH_ACCESS_TOKEN_FILE\r\n");
    sandbox
        .set("CLOUDSDK_AUTH_ACCESS_TOKEN_FILE", token_file)
        .set("GCE_METADATA_HOST", gke.server.address.to_string());
    let default_file = "home/.config/gcloud/application_default_credentials.json";
    sandbox.write(default_file, authorized_user(&gke, "default-file").to_string());
    let gcloud = signed_in_gcloud(&sandbox);

    assert_eq!(caller_of(&gke, &sandbox, "status prod --credentials flag"), "flag");
    let wins_until_emptied = |sandbox: &mut Sandbox, names: &[&str]| {
        for name in names {
            assert_eq!(caller(&gke, sandbox), *name);
            sandbox.set(name, "");
        }
    };
    wins_until_emptied(&mut sandbox, &["GKEHOOK_CREDENTIALS"]);
    assert_eq!(
        caller_of(&gke, &sandbox, "status prod --auth gcloud"),
        "CLOUDSDK_AUTH_ACCESS_TOKEN"
    );
    wins_until_emptied(&mut sandbox, &["GOOGLE_OAUTH_ACCESS_TOKEN"]);
    wins_until_emptied(&mut sandbox, &files[1..5]);
    assert_eq!(caller(&gke, &sandbox), "default-file");
    std::fs::remove_file(sandbox.path(default_file)).unwrap();
    wins_until_emptied(
        &mut sandbox,
        &["CLOUDSDK_AUTH_ACCESS_TOKEN", "CLOUDSDK_AUTH_ACCESS_TOKEN_FILE", files[5]],
    );
    assert!(gcloud.calls().is_empty());
    assert_eq!(caller(&gke, &sandbox), "gcloud-account");
    assert_eq!(gcloud.calls().len(), 1);
    let signed_out = "ERROR: You do not currently have an active account selected.";
    StandIn::batch(&sandbox, "bin/gcloud", json!([{ "stderr": signed_out, "exit": 1 }]));
    assert_eq!(caller(&gke, &sandbox), "metadata");
}

#[test]
fn no_source_is_an_error_that_lists_them() {
    start()
        .1
        .run("wait gke prod")
        .fails(1, "found no Google credentials")
        .says("the metadata server")
        .says("hint:");
}

#[test]
fn a_broken_source_never_falls_through() {
    let (gke, mut sandbox) = start();
    sandbox.set("GCE_METADATA_HOST", gke.server.address.to_string());
    sandbox.write(
        "home/.config/gcloud/configurations/config_default",
        "[core]\naccount = me@example.com\n",
    );
    sandbox.run("status prod").fails(127, "cannot find the program gcloud");
    StandIn::batch(
        &sandbox,
        "bin/gcloud",
        json!([{ "stdout": "SECRET", "stderr": "Reauthentication failed", "exit": 1 }]),
    );
    sandbox.run("status prod").fails(1, "Reauthentication failed").hides("SECRET");
    sandbox
        .set("GOOGLE_APPLICATION_CREDENTIALS", "gone.json")
        .run("status prod")
        .fails(1, "cannot read gone.json");
    assert!(gke.server.requests().is_empty());
}

#[test]
fn the_timeout_covers_a_gcloud_that_hangs() {
    let (_gke, sandbox) = start();
    StandIn::new(&sandbox, "bin/gcloud", json!([{ "sleep_ms": 50_000 }]));
    sandbox.run("wait gke prod --timeout 1s").fails(124, "timed out");
}

#[test]
fn impersonation_wraps_whichever_source_won() {
    let (gke, mut sandbox) = start();
    sandbox
        .set("GOOGLE_OAUTH_ACCESS_TOKEN", "me")
        .set("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT", "deployer@acme");
    assert_eq!(caller(&gke, &sandbox), "deployer-via-me");
    assert_eq!(caller_of(&gke, &sandbox, "wait-for-cluster acme prod"), "deployer-via-me");
    assert_eq!(
        caller_of(&gke, &sandbox, "wait-for-cluster acme prod '' fourth@acme"),
        "fourth-via-me"
    );
    assert_eq!(
        caller_of(&gke, &sandbox, "status prod --impersonate-service-account a@acme,b@acme"),
        "b-via-me"
    );
    let request =
        gke.server.requests().into_iter().rfind(|request| request.method == "POST").unwrap();
    assert_eq!(request.json()["delegates"], json!(["projects/-/serviceAccounts/a@acme"]));
    sandbox
        .run("status prod --impersonate-service-account forbidden@acme")
        .fails(1, "forbidden@acme")
        .says("serviceAccountTokenCreator");
}

#[test]
fn gclouds_impersonation_applies_only_to_its_sources_and_only_once() {
    let (gke, mut sandbox) = start();
    sandbox.set("CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT", "robot@acme");
    let gcloud = signed_in_gcloud(&sandbox);
    assert_eq!(caller(&gke, &sandbox), "gcloud-account");
    assert_eq!(
        caller_of(&gke, &sandbox, "status prod --impersonate-service-account a@acme"),
        "a-via-gcloud-account"
    );
    let setting = |call: usize| {
        gcloud.calls()[call]["env"]["CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT"].clone()
    };
    assert_eq!((setting(0), setting(1)), (json!("robot@acme"), json!("")));
    assert_eq!(caller(&gke, sandbox.set("CLOUDSDK_AUTH_ACCESS_TOKEN", "sdk")), "robot-via-sdk");
    assert_eq!(caller(&gke, sandbox.set("GOOGLE_OAUTH_ACCESS_TOKEN", "terraform")), "terraform");
}

#[test]
fn the_drop_in_keeps_the_identity_of_its_script() {
    let (gke, mut sandbox) = start();
    let drop_in = "wait-for-cluster acme prod";
    sandbox.set("GOOGLE_OAUTH_ACCESS_TOKEN", "terraform");
    sandbox.write(
        "home/.config/gcloud/configurations/config_default",
        "[core]\naccount = me@example.com\n",
    );
    assert_eq!(caller_of(&gke, &sandbox, drop_in), "terraform");
    signed_in_gcloud(&sandbox);
    sandbox.set("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT", "deployer@acme");
    assert_eq!(caller_of(&gke, &sandbox, drop_in), "gcloud-account");
    let file = sandbox.write("key.json", authorized_user(&gke, "application").to_string());
    assert_eq!(
        caller_of(&gke, sandbox.set("GOOGLE_APPLICATION_CREDENTIALS", file), drop_in),
        "application"
    );
    assert_eq!(
        caller_of(&gke, &sandbox, &format!("{drop_in} --auth terraform")),
        "deployer-via-terraform"
    );
}
