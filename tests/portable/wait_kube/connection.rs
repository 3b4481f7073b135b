//! The ways to reach a server.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::{node, start, wait};
use crate::support::as_windows_saves;
use crate::support::certificates::Authority;
use crate::support::gke::{self, Gke};
use crate::support::kubernetes::{ApiServer, TOKEN, kubeconfig};
use crate::support::sandbox::Sandbox;
use crate::support::stand_in::StandIn;

fn sandbox_as(api: &ApiServer, user: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("home/.kube/config", kubeconfig(&api.server.url, &api.ca, user).to_string());
    sandbox
}

fn plugin(command: &str) -> Value {
    json!({ "exec": {
        "apiVersion": "client.authentication.k8s.io/v1beta1", "command": command,
        "args": ["eks", "get-token"], "env": [{ "name": "AWS_PROFILE", "value": "prod" }],
        "provideClusterInfo": true, "installHint": "install the AWS CLI",
    }})
}

fn prints(status: Value) -> Value {
    json!([{ "stdout": json!({ "kind": "ExecCredential", "status": status }).to_string() }])
}

#[test]
fn by_server_with_a_ca_in_any_form_and_no_tool() {
    let api = ApiServer::start(34);
    let mut sandbox = Sandbox::new();
    let run = |sandbox: &Sandbox, ca: &str| {
        let server = api.server.address.to_string();
        sandbox
            .gkehook(&["wait", "kube", "--server", &server, "--ca-certificate", ca, "--verbose"])
            .hides("MARKER")
    };
    run(&sandbox, &api.ca).fails(1, "KUBE_TOKEN is not set");
    sandbox.set("KUBE_TOKEN", format!("\"{TOKEN}\" "));
    run(&sandbox, &api.ca).succeeds();
    run(&sandbox, &BASE64_STANDARD.encode(&api.ca)).succeeds();
    for saved in as_windows_saves(&api.ca) {
        sandbox.write("ca.pem", saved);
        run(&sandbox, "ca.pem").succeeds();
    }
    let before = api.server.requests().len();
    run(&sandbox, &Authority::generate().pem()).fails(1, "cannot trust the certificate");
    run(&sandbox, "missing.pem").fails(1, "cannot read missing.pem");
    assert_eq!(api.server.requests().len(), before);
}

#[test]
fn a_token_goes_unencrypted_only_to_loopback() {
    let is_safe =
        |url: &str| gkehook::kubernetes::client::is_safe_for_secrets(&url.parse().unwrap());
    assert!(
        ["https://a.example", "http://localhost:1", "http://[::1]", "http://127.0.0.1"]
            .into_iter()
            .all(is_safe)
    );
    assert!(
        !["http://a.example", "http://localhost.example", "http://192.0.2.1"]
            .into_iter()
            .any(is_safe)
    );
}

#[test]
fn files_merge_as_in_kubectl_however_they_were_saved() {
    let api = ApiServer::start(34);
    api.put(json!({ "kind": "ConfigMap", "metadata": { "name": "a", "namespace": "shop" } }));
    let mut sandbox = Sandbox::new();
    let first = format!(
        "current-context: 2024\nclusters: null\nusers:\n- name: me\n  user:\n    token: {TOKEN}\ncontexts:\n\
         - name: 2024\n  context: {{cluster: prod, user: me, namespace: shop}}\n"
    );
    let second = format!(
        "current-context: other\nusers:\n- {{name: me, user: {{token: loses}}}}\nclusters:\n- name: prod\n  \
         cluster:\n    server: {}\n    certificate-authority: ca.pem\n",
        api.server.url
    );
    sandbox.write("b/ca.pem", &api.ca);
    let paths = ["absent", "empty", "a/config", "b/config"].map(|name| sandbox.path(name));
    sandbox.write("empty", "");
    sandbox.set("KUBECONFIG", std::env::join_paths(paths).unwrap());
    for (first, second) in as_windows_saves(&first).into_iter().zip(as_windows_saves(&second)) {
        sandbox.write("a/config", first);
        sandbox.write("b/config", second);
        wait(&sandbox, "cm/a").succeeds().prints("configmap/a in shop");
    }
    wait(&sandbox, "--context 2025")
        .fails(1, "no context named \"2025\"")
        .says("nearest name is \"2024\"");
    wait(&sandbox, "--kubeconfig a/config").fails(1, "no cluster named \"prod\"");
}

#[test]
fn a_broken_kubeconfig_is_named_and_not_quoted() {
    let api = ApiServer::start(34);
    let sandbox = Sandbox::new();
    wait(&sandbox, "").fails(1, "there is no kubeconfig at");
    let config = |user| kubeconfig(&api.server.url, &api.ca, user).to_string();
    let key = BASE64_STANDARD.encode("MARKER-key");
    for (contents, cause) in [
        ("users:\n- user: {token: MARKER-token\n  name: [".to_owned(), "not valid YAML"),
        ("MARKER-token".to_owned(), "not a map"),
        ("users: MARKER-token".to_owned(), "`users` is not a list"),
        (String::new(), "no current context"),
        (config(json!({ "token": "MARKER\ntoken" })), "characters that no token can have"),
        (
            config(json!({ "client-certificate-data": key, "client-key-data": key })),
            "not a PEM private key",
        ),
        (config(json!({ "client-key-data": "MARKER!" })), "client-key-data is not base64"),
        (config(json!({ "auth-provider": { "name": "gcp" } })), "gkehook credentials"),
    ] {
        sandbox.write("config", contents);
        wait(&sandbox, "--kubeconfig config --verbose").fails(1, cause).hides("MARKER");
    }
}

#[test]
fn a_clusters_tls_and_proxy_settings_are_honoured() {
    let api = ApiServer::start(34);
    let sandbox = Sandbox::new();
    let run = |key: &str, value: Value, keeps_ca: bool| {
        let ca = if keeps_ca { &api.ca } else { "" };
        let mut config = kubeconfig(&api.server.url, ca, json!({ "token": TOKEN }));
        config["clusters"][0]["cluster"][key] = value;
        sandbox.write("config", config.to_string());
        start(&sandbox, "--kubeconfig config --verbose")
    };
    run("insecure-skip-tls-verify", json!(true), false).end().succeeds();
    run("insecure-skip-tls-verify", json!(false), false).end().fails(1, "cannot trust");
    run("insecure-skip-tls-verify", json!(true), true).end().fails(1, "it has both");
    run("tls-server-name", json!("localhost"), true).end().succeeds();
    run("tls-server-name", json!("other.example"), true).end().fails(1, "cannot trust");
    let proxy = format!("http://me:MARKER-password@{}", sandbox.dead_end.address);
    assert!(
        !run("proxy-url", json!(proxy), true)
            .shows("through the proxy")
            .stderr()
            .contains("MARKER")
    );
    assert_eq!(sandbox.dead_end.requests()[0].path, api.server.address.to_string());
}

#[test]
fn a_users_password_and_impersonation_are_sent() {
    let api = ApiServer::start(34);
    let user =
        json!({ "username": "me", "password": "MARKER", "as": "deployer", "as-groups": ["ci"] });
    assert!(
        !start(&sandbox_as(&api, user), "--verbose").shows("retrying").stderr().contains("MARKER")
    );
    let request = &api.server.requests()[0];
    let sent =
        ["authorization", "impersonate-user", "impersonate-group"].map(|name| request.header(name));
    assert_eq!(sent, ["Basic bWU6TUFSS0VS", "deployer", "ci"]);
}

#[test]
fn a_plugin_runs_once_and_again_when_its_token_is_refused() {
    let api = ApiServer::start(34);
    let sandbox = sandbox_as(&api, plugin("aws"));
    let aws = StandIn::batch(&sandbox, "bin/aws", prints(json!({ "token": TOKEN })));
    let waiting = start(&sandbox, "node/a --verbose");
    api.await_watches(1);
    let calls = aws.calls();
    assert_eq!(calls.len(), 1);
    assert_eq!(
        (&calls[0]["args"], &calls[0]["env"]["AWS_PROFILE"]),
        (&json!(["eks", "get-token"]), &json!("prod"))
    );
    let info: Value =
        serde_json::from_str(calls[0]["env"]["KUBERNETES_EXEC_INFO"].as_str().unwrap()).unwrap();
    assert_eq!(
        (&info["spec"]["interactive"], &info["spec"]["cluster"]["server"]),
        (&json!(false), &json!(api.server.url))
    );

    std::fs::write(
        aws.path.with_extension("rules"),
        prints(json!({ "token": "MARKER-new" })).to_string(),
    )
    .unwrap();
    api.behind_expired_watches(|state| {
        state.tokens = vec!["MARKER-new".into()];
        state.put(node("a", true));
    });
    waiting.end().succeeds().hides("MARKER");
    assert_eq!(aws.calls().len(), 2);
}

#[test]
fn a_plugin_is_found_beside_its_kubeconfig_and_its_expiry_is_kept() {
    let api = ApiServer::start(34);
    let sandbox = sandbox_as(&api, plugin("./tools/login"));
    let expired = json!({ "token": TOKEN, "expirationTimestamp": "2020-01-01T00:00:00Z" });
    let login = StandIn::new(&sandbox, "home/.kube/tools/login", prints(expired));
    wait(&sandbox, "").succeeds();
    assert_eq!(login.calls().len(), api.server.requests().len());
}

#[test]
fn a_broken_plugin_fails_with_its_cause() {
    let api = ApiServer::start(34);
    let run = |rules: Option<Value>, args: &str| {
        let sandbox = sandbox_as(&api, plugin("aws"));
        rules.map(|rules| StandIn::new(&sandbox, "bin/aws", rules));
        wait(&sandbox, &format!("--verbose {args}")).hides("MARKER")
    };
    run(None, "").fails(127, "install the AWS CLI");
    run(Some(json!([{ "stdout": "MARKER", "stderr": "SSO session expired", "exit": 3 }])), "")
        .fails(1, "SSO session expired");
    run(Some(json!([{ "stdout": "MARKER-bare-token" }])), "").fails(1, "it is not JSON");
    run(Some(prints(json!({}))), "").fails(1, "no token or certificate");
    run(Some(json!([{ "sleep_ms": 50_000 }])), "--timeout 1").exits(124);
    assert_eq!(api.server.requests().len(), 0);
}

#[test]
fn by_gke_cluster_even_one_that_is_still_being_created() {
    let api = ApiServer::start(34);
    api.state().tokens = vec![gke::TOKEN.into()];
    api.put(node("a", true));
    let mut new = gke::cluster("prod", "PROVISIONING");
    new["endpoint"] = "".into();
    let gke = Gke::start([new]);
    let (address, ca) = (api.server.address.to_string(), BASE64_STANDARD.encode(&api.ca));
    gke.after(4, move |state| {
        state.set_status("prod", "RUNNING");
        state.cluster("prod")["endpoint"] = address.into();
        state.cluster("prod")["masterAuth"] = json!({ "clusterCaCertificate": ca });
    });
    let sandbox = gke.sandbox();
    wait(&sandbox, "nodes --cluster prod --verbose").succeeds().prints("node/a").hides(gke::TOKEN);
    let query = json!({ "cluster": "prod", "resources": r#"["node/a"]"#, "for": r#"["create"]"# });
    assert_eq!(sandbox.external("wait kube", query).succeeds().json()["count"], "1");
    wait(&sandbox, "--cluster prdo").fails(1, "prdo");
}

#[test]
fn a_flag_of_another_way_to_connect_is_never_ignored() {
    let sandbox = Sandbox::new();
    for args in [
        "--project acme",
        "--context a --project acme",
        "--context a --cluster b",
        "--context a --ca-certificate b",
        "--ca-certificate a",
    ] {
        wait(&sandbox, args).exits(2);
    }
    wait(&sandbox, "--server ''").fails(2, "--server");
    wait(&sandbox, "--cluster ''").exits(2);
}
