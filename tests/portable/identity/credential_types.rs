use serde_json::{Value, json};

use super::{caller, start, start_with_tokens_of};
use crate::support::as_windows_saves;
use crate::support::identity::{
    authorized_user, external_account, impersonation_url, service_account_key,
};
use crate::support::server::Response;
use crate::support::stand_in::StandIn;

#[test]
fn a_key_in_a_variable_is_used_from_memory() {
    let (gke, mut sandbox) = start();
    sandbox.set("GOOGLE_CREDENTIALS", format!("{:#}", service_account_key(&gke, "robot")));
    assert_eq!(caller(&gke, &sandbox), "robot");
    assert!(sandbox.files_holding("PRIVATE KEY").is_empty());
    assert_eq!(gke.server.requests().iter().filter(|request| request.path == "/token").count(), 1);
}

#[test]
fn a_key_file_works_however_it_was_saved_and_named() {
    let (gke, mut sandbox) = start();
    for saved in as_windows_saves(&format!("{:#}", service_account_key(&gke, "robot"))) {
        let file = sandbox.write("home/my keys/key.json", saved);
        for typed in [format!("\"{}\" ", file.display()), "~/my keys/key.json".into()] {
            assert_eq!(caller(&gke, sandbox.set("GOOGLE_CREDENTIALS", typed)), "robot");
        }
    }
}

#[test]
fn a_bad_credential_names_its_cause_and_not_its_contents() {
    let (gke, mut sandbox) = start();
    let changed = |key: &str, value: Value| {
        let mut file = service_account_key(&gke, "robot");
        file[key] = value;
        file.to_string()
    };
    let mut revoked = authorized_user(&gke, "me");
    revoked["refresh_token"] = "revoked-SECRET".into();
    for (value, cause) in [
        (r#"{"private_key": "SECRET"#.to_owned(), "not valid JSON"),
        ("eyJSECRETinBase64".to_owned(), "neither JSON nor the path of a readable file"),
        (r#"{"key": "SECRET"}"#.to_owned(), "no \"type\""),
        (changed("type", json!("SECRET")), "is not service_account"),
        (changed("private_key", json!("SECRET")), "not a PEM RSA key"),
        (changed("universe_domain", json!("example.com")), "universe_domain"),
        (revoked.to_string(), "invalid_grant"),
    ] {
        sandbox
            .set("GOOGLE_CREDENTIALS", value)
            .run("wait gke prod -v")
            .fails(1, cause)
            .says("GOOGLE_CREDENTIALS")
            .hides("SECRET");
    }
    sandbox
        .unset("GOOGLE_CREDENTIALS")
        .set("GOOGLE_APPLICATION_CREDENTIALS", r#"{"private_key": "SECRET"}"#);
    sandbox.run("status prod").fails(1, "a file's path, not its contents").hides("SECRET");
    sandbox.write("huge.json", vec![b' '; (1 << 20) + 1]);
    sandbox.run("status prod --credentials huge.json").fails(1, "limit of 1 MiB");
    sandbox
        .set("GOOGLE_OAUTH_ACCESS_TOKEN", "SECRET\r\nX-Other: 1")
        .run("status prod")
        .fails(1, "not an access token")
        .hides("SECRET");
}

#[test]
fn federation_takes_its_subject_from_a_file_a_url_or_a_program() {
    let (gke, mut sandbox) = start();
    gke.route(|request| {
        (request.header("x-job") == "42")
            .then(|| Response::json(200, json!({ "value": "subject-SECRET-url" })))
    });
    let answer = json!({ "version": 1, "success": true, "id_token": "subject-SECRET-program" });
    let program = StandIn::new(&sandbox, "bin/issuer", json!([{ "stdout": answer.to_string() }]));
    let format = json!({ "type": "json", "subject_token_field_name": "value" });
    sandbox.set("GOOGLE_EXTERNAL_ACCOUNT_ALLOW_EXECUTABLES", "1");
    for (who, source) in [
        ("file", json!({ "file": sandbox.write("subject", "subject-SECRET-file\r\n") })),
        ("url", json!({ "url": gke.server.url, "headers": { "X-Job": "42" }, "format": format })),
        ("program", json!({ "executable": { "command": "issuer --quick" } })),
    ] {
        let mut file = external_account(&gke, source);
        assert_eq!(caller(&gke, sandbox.set("GOOGLE_CREDENTIALS", file.to_string())), who);
        file["service_account_impersonation_url"] = impersonation_url(&gke, "ci").into();
        assert_eq!(
            caller(&gke, sandbox.set("GOOGLE_CREDENTIALS", file.to_string())),
            format!("ci-via-{who}")
        );
    }
    let call = &program.calls()[0];
    assert_eq!(call["args"], json!(["--quick"]));
    assert!(
        call["env"]["GOOGLE_EXTERNAL_ACCOUNT_AUDIENCE"]
            .as_str()
            .unwrap()
            .ends_with("/providers/ci")
    );
    sandbox
        .unset("GOOGLE_EXTERNAL_ACCOUNT_ALLOW_EXECUTABLES")
        .run("status prod")
        .fails(1, "ALLOW_EXECUTABLES=1");
}

#[test]
fn federation_from_aws_signs_with_the_instances_role() {
    let (gke, mut sandbox) = start();
    gke.route(|request| {
        let has_session = request.header("x-aws-ec2-metadata-token") == "session";
        let body = match request.path.strip_prefix("/aws/")? {
            "token" if request.method == "PUT" => "session",
            "zone" if has_session => "eu-west-1b",
            "roles" if has_session => "runner",
            "roles/runner" if has_session => {
                r#"{"AccessKeyId": "AKID", "SecretAccessKey": "SECRET", "Token": "t"}"#
            }
            _ => return None,
        };
        Some(Response::new(200, "text/plain", body))
    });
    let aws = format!("{}/aws", gke.server.url);
    let source = json!({
        "environment_id": "aws1",
        "imdsv2_session_token_url": format!("{aws}/token"),
        "region_url": format!("{aws}/zone"),
        "url": format!("{aws}/roles"),
        "regional_cred_verification_url": "https://sts.{region}.amazonaws.com?Action=GetCallerIdentity&Version=2011-06-15",
    });
    assert_eq!(
        caller(&gke, sandbox.set("GOOGLE_CREDENTIALS", external_account(&gke, source).to_string())),
        "federated"
    );
    let exchange =
        gke.server.requests().into_iter().find(|request| request.path == "/token").unwrap().form();
    let subject =
        percent_encoding::percent_decode_str(&exchange["subject_token"]).decode_utf8().unwrap();
    assert!(
        subject.contains("https://sts.eu-west-1.amazonaws.com")
            && subject.contains("Credential=AKID/"),
        "{subject}"
    );
}

#[test]
fn files_that_impersonate_or_hold_a_workforce_user_work() {
    let (gke, mut sandbox) = start();
    let impersonating = json!({
        "type": "impersonated_service_account",
        "service_account_impersonation_url": impersonation_url(&gke, "robot"),
        "source_credentials": authorized_user(&gke, "me"),
    });
    assert_eq!(
        caller(&gke, sandbox.set("GOOGLE_CREDENTIALS", impersonating.to_string())),
        "robot-via-me"
    );
    let mut workforce = authorized_user(&gke, "worker");
    workforce["type"] = "external_account_authorized_user".into();
    workforce["token_url"] = workforce["token_uri"].take();
    assert_eq!(caller(&gke, sandbox.set("GOOGLE_CREDENTIALS", workforce.to_string())), "worker");
}

#[test]
fn a_long_wait_renews_tokens_that_expire_or_are_refused() {
    for seconds in [1, 3600] {
        let (gke, mut sandbox) = start_with_tokens_of(seconds);
        sandbox.set("GOOGLE_CREDENTIALS", authorized_user(&gke, "me").to_string());
        gke.state().set_status("prod", "PROVISIONING");
        if seconds > 1 {
            gke.after(3, |state| state.expired_tokens.push("ya29.SECRET.me.0".into()));
        }
        gke.after(6, |state| state.set_status("prod", "RUNNING"));
        sandbox.run("wait gke prod --interval 200ms").succeeds();
        assert_ne!(gke.tokens().last().unwrap(), "ya29.SECRET.me.0");
    }
}
