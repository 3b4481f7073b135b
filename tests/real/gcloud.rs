//! Real gcloud reads the simulator, and its libraries agree with our credentials.

use serde_json::{Value, json};

use crate::support::gke::{Gke, TOKEN, cluster, cluster_in, operation};
use crate::support::identity::{external_account, holder, serve_tokens, service_account_key};
use crate::support::lab;
use crate::support::sandbox::{Run, Sandbox};

fn gcloud(sandbox: &Sandbox, args: &str) -> Run {
    Run::of(sandbox.command(lab::tool("gcloud"), &shlex::split(args).unwrap()))
}

#[test]
fn gcloud_lists_and_describes_the_simulators_clusters() {
    let gke = Gke::start([cluster("prod", "RUNNING"), cluster_in("us-east1-b", "dev", "ERROR")]);
    gke.state().operations.push(operation("op-1", "UPGRADE_NODES", "prod/nodePools/default"));
    let mut sandbox = gke.sandbox();
    lab::add_gcloud(
        sandbox.set("CLOUDSDK_AUTH_ACCESS_TOKEN", TOKEN).set("CLOUDSDK_CORE_PROJECT", "acme"),
    );
    let read = |args: &str| gcloud(&sandbox, &format!("container {args}"));
    read("clusters list '--format=value(name,location,status)'")
        .succeeds()
        .prints("dev\tus-east1-b\tERROR");
    let described =
        read("clusters describe prod --region europe-west1 --format=json").succeeds().json();
    assert_eq!(described, cluster("prod", "RUNNING"));
    read("operations list '--format=value(operationType,status)'")
        .succeeds()
        .prints("UPGRADE_NODES\tRUNNING");
    read("clusters describe dev --region europe-west1")
        .exits(1)
        .says("Did you mean [dev] in [us-east1-b]");
}

#[test]
fn gclouds_signed_in_account_is_used() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    serve_tokens(&gke, 3600);
    let mut sandbox = gke.sandbox();
    lab::add_gcloud(sandbox.unset("GOOGLE_OAUTH_ACCESS_TOKEN"));
    sandbox.run("status prod").fails(1, "found no Google credentials");

    // gcloud asks for more scopes than the simulator's own endpoint accepts.
    let grant = json!({ "access_token": "ya29.SECRET.robot.0", "expires_in": 3600 });
    gke.route(move |request| {
        (request.path == "/any").then(|| crate::support::server::Response::json(200, grant.clone()))
    });
    let mut key = service_account_key(&gke, "robot");
    key["token_uri"] = format!("{}/any", gke.server.url).into();
    key["client_id"] = "1".into();
    sandbox.write("key.json", key.to_string());
    gcloud(&sandbox, "auth activate-service-account --key-file key.json").succeeds();
    sandbox
        .run("status prod -v")
        .succeeds()
        .says("robot@acme.iam.gserviceaccount.com from gcloud's account")
        .hides("SECRET");
    assert_eq!(holder(gke.tokens().last().unwrap()), "robot");
}

#[test]
fn googles_own_library_signs_an_aws_request_as_we_do() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    serve_tokens(&gke, 3600);
    let url = "https://sts.{region}.amazonaws.com?Action=GetCallerIdentity&Version=2011-06-15";
    let file = external_account(
        &gke,
        json!({ "environment_id": "aws1", "regional_cred_verification_url": url }),
    );
    let mut sandbox = gke.sandbox();
    sandbox.unset("GOOGLE_OAUTH_ACCESS_TOKEN").set("GOOGLE_CREDENTIALS", file.to_string());
    sandbox.set("AWS_REGION", "eu-west-1").set("AWS_ACCESS_KEY_ID", "AKID");
    sandbox.set("AWS_SECRET_ACCESS_KEY", "secret").set("AWS_SESSION_TOKEN", "session");
    sandbox.run("status prod").succeeds();

    let subject = gke.server.requests()[0].form()["subject_token"].clone();
    let subject: Value = serde_json::from_slice(
        &percent_encoding::percent_decode_str(&subject).collect::<Vec<u8>>(),
    )
    .unwrap();
    let header = |name: &str| {
        let headers = subject["headers"].as_array().unwrap();
        headers.iter().find(|header| header["key"] == name).unwrap()["value"].as_str().unwrap()
    };
    let program = "
import datetime, sys
from google.auth import _helpers, aws
_helpers.utcnow = lambda: datetime.datetime.strptime(sys.argv[1], '%Y%m%dT%H%M%SZ')
keys = aws.AwsSecurityCredentials('AKID', 'secret', 'session')
print(aws.RequestSigner('eu-west-1').get_request_options(keys, sys.argv[2], 'POST')['headers']['Authorization'])";
    let sdk = lab::tool("gcloud").canonicalize().unwrap();
    sandbox.set("PYTHONPATH", sdk.ancestors().nth(2).unwrap().join("lib/third_party"));
    let args = ["-c", program, header("x-amz-date"), subject["url"].as_str().unwrap()];
    let theirs = Run::of(sandbox.command(lab::tool("python"), &args)).succeeds();
    assert_eq!(theirs.stdout.trim(), header("Authorization"));
}
