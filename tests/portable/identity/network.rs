use crate::support::certificates::Authority;
use crate::support::gke::{Gke, cluster};
use crate::support::server::{Response, Server};

#[test]
fn a_private_ca_is_trusted_only_when_named() {
    let authority = Authority::generate();
    let gke = Gke::listen(Some(&authority.issue("gke")), [cluster("prod", "RUNNING")]);
    let mut sandbox = gke.sandbox();
    sandbox.run("wait gke prod").fails(1, "cannot trust the certificate").says("hint:");
    assert!(gke.server.requests().is_empty());
    for saved in crate::support::as_windows_saves(&authority.pem()) {
        let file = sandbox.write("ca.pem", saved);
        sandbox.set("CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE", file).run("wait gke prod").succeeds();
    }
    sandbox.write("ca.pem", Authority::generate().pem());
    sandbox.run("wait gke prod").fails(1, "cannot trust the certificate");
    sandbox.write("ca.pem", "not a certificate");
    sandbox.run("wait gke prod").fails(1, "holds no PEM certificate");
}

#[cfg(target_os = "linux")]
#[test]
fn the_systems_trust_store_is_honoured() {
    let authority = Authority::generate();
    let gke = Gke::listen(Some(&authority.issue("gke")), [cluster("prod", "RUNNING")]);
    let mut sandbox = gke.sandbox();
    let file = sandbox.write("ca.pem", authority.pem());
    sandbox.set("SSL_CERT_FILE", file).run("wait gke prod").succeeds();
    // With an empty store, the bundled roots are what refuses it.
    sandbox.write("ca.pem", "");
    sandbox.run("wait gke prod").fails(1, "UnknownIssuer");
}

#[test]
fn a_proxy_comes_from_the_environment_or_from_gcloud() {
    let proxy = Server::http(|_| Response::html(407));
    let gke = Gke::listen(Some(&Authority::generate().issue("gke")), []);
    let mut sandbox = gke.sandbox();
    sandbox.unset("NO_PROXY").set("HTTPS_PROXY", format!("http://me:SECRET@{}", proxy.address));
    sandbox.run("wait gke prod -v").fails(1, "through the proxy").hides("SECRET");
    assert_eq!(proxy.requests()[0].path, gke.server.address.to_string());

    let port = proxy.address.port();
    let settings = format!(
        "[proxy]\ntype = http\naddress = 127.0.0.1\nport = {port}\nusername = a\npassword = b@c#\n"
    );
    sandbox.write("home/.config/gcloud/configurations/config_default", settings);
    sandbox.run("wait gke prod").fails(1, "through the proxy");
    assert_eq!(proxy.requests().last().unwrap().header("proxy-authorization"), "Basic YTpiQGMj");
    sandbox
        .set("CLOUDSDK_PROXY_TYPE", "carrier-pigeon")
        .run("wait gke prod")
        .fails(1, "proxy/type");
}

#[test]
fn either_endpoint_override_works_alone() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    for name in ["GOOGLE_CONTAINER_CUSTOM_ENDPOINT", "CLOUDSDK_API_ENDPOINT_OVERRIDES_CONTAINER"] {
        gke.sandbox().unset(name).run("wait gke prod --timeout 20s").succeeds();
    }
    gke.sandbox()
        .set("GOOGLE_CONTAINER_CUSTOM_ENDPOINT", "nonsense")
        .run("status prod")
        .fails(1, "GOOGLE_CONTAINER_CUSTOM_ENDPOINT");
}

#[test]
fn a_quota_project_is_sent_only_when_asked_for() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    let mut sandbox = gke.sandbox();
    let mut billed = |name: &str, value: &str| {
        sandbox.set(name, value).run("status prod").succeeds();
        gke.server.requests().last().unwrap().header("x-goog-user-project").to_owned()
    };
    assert_eq!(billed("GOOGLE_BILLING_PROJECT", "payer"), "");
    assert_eq!(billed("USER_PROJECT_OVERRIDE", "true"), "payer");
    assert_eq!(billed("GOOGLE_BILLING_PROJECT", ""), "acme");
}
