use serde_json::json;

use super::{CONFIG, config, plugin_actor};
use crate::support::access::*;
use crate::support::gke::{self, REGION, cluster};
use crate::support::server::Response;
use crate::support::stand_in::StandIn;

#[test]
fn the_stored_format_is_the_documented_one() {
    let gke = google([cluster_at("prod", "203.0.113.7", "CA")]);
    let sandbox = gke.sandbox();
    StandIn::new(&sandbox, "bin/gkehook", json!([]));
    let run = sandbox.run(&format!("credentials prod --impersonate-service-account {ROBOT}"));
    run.succeeds().prints(CONTEXT);
    let page = include_str!("../../../docs/kubectl-and-gcloud.md");
    let documented = page.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(sandbox.read(CONFIG), documented);
}

#[test]
fn endpoints_are_chosen_as_gcloud_chooses_them() {
    let gke = google(clusters_of_each_kind());
    let sandbox = gke.sandbox();
    for (args, host, has_ca) in [
        ("public", "127.0.0.1", true),
        ("private", "127.0.0.1", true),
        ("private --internal-ip", "127.0.0.2", true),
        ("dns --dns-endpoint", "dns.gke.invalid", false),
        ("dns --dns-endpoint --internal-ip", "dns.gke.invalid", false),
        ("dns-only", "dns.gke.invalid", false),
    ] {
        sandbox.write(CONFIG, "");
        sandbox.run(&format!("credentials {args}")).succeeds();
        let cluster = &config(&sandbox)["clusters"][0]["cluster"];
        assert_eq!(cluster["server"], format!("https://{host}"), "{args}");
        assert_eq!(cluster["certificate-authority-data"].is_string(), has_ca, "{args}");
    }
    for (args, cause) in [
        ("public --internal-ip", "no private endpoint"),
        ("public --dns-endpoint", "no DNS endpoint"),
        ("private --dns-endpoint", "allows no traffic"),
        ("dns-only --internal-ip", "IP endpoints turned off"),
        ("absent", "does not exist"),
    ] {
        sandbox.run(&format!("credentials {args}")).fails(1, cause).says("hint:");
    }
}

#[test]
fn a_cluster_with_no_ca_is_refused_rather_than_left_unverified() {
    let gke = google([cluster_at("prod", "127.0.0.1", "")]);
    let sandbox = gke.sandbox();
    sandbox.run("credentials prod").fails(1, "cannot be verified");
    assert!(!sandbox.path(CONFIG).exists());
}

#[test]
fn one_request_is_enough_and_a_passing_error_is_retried() {
    let gke = google([cluster("prod", "RECONCILING")]);
    let sandbox = gke.sandbox();
    let run = sandbox.run(&format!("credentials {CONTEXT} --json")).succeeds().says("RECONCILING");
    assert_eq!(run.json()["server"], "https://127.0.0.1");
    assert_eq!(gke.server.requests().len(), 1);
    gke.state().faults.push_back(Response::html(502));
    sandbox.run("credentials prod").succeeds();
    gke.state().faults.push_back(Response::Stall);
    sandbox.run("credentials prod --timeout 1s").fails(124, "timed out");
}

#[test]
fn a_proxy_is_written_but_never_its_password() {
    let gke = google([cluster("prod", "RUNNING")]);
    let sandbox = gke.sandbox();
    sandbox.run("credentials prod --proxy-url socks5://localhost:1080").succeeds();
    assert_eq!(config(&sandbox)["clusters"][0]["cluster"]["proxy-url"], "socks5://localhost:1080");
    let run = sandbox.run("credentials prod --proxy-url http://me:SECRET@localhost:1");
    run.fails(2, "HTTPS_PROXY").hides("SECRET");
    sandbox.run("credentials prod --proxy-url localhost:1").fails(2, "--proxy-url");
}

#[test]
fn the_entry_keeps_its_identity_options_and_no_secret() {
    let gke = google([cluster("prod", "RUNNING")]);
    let sandbox = gke.sandbox();
    let key = sandbox.write("my keys/é.json", sign_in(&gke, "alice"));
    let run = sandbox.run("credentials prod -v --credentials 'my keys/é.json' --auth gcloud");
    run.succeeds().hides("SECRET");
    let config = config(&sandbox);
    let args = &config["users"][0]["user"]["exec"]["args"];
    assert!(std::path::Path::new(args[2].as_str().unwrap()).is_absolute());
    assert_eq!(*args, json!(["token", "--credentials", args[2], "--auth", "gcloud"]));
    assert_eq!(plugin_actor(&sandbox, &config), "alice");
    assert_eq!(sandbox.files_holding("SECRET"), [key]);
}

#[cfg(unix)]
#[test]
fn the_entry_names_the_symlink_that_an_upgrade_repoints() {
    use crate::support::sandbox::{Run, gkehook_path};
    let gke = google([cluster("prod", "RUNNING")]);
    let sandbox = gke.sandbox();
    let link = sandbox.path("current");
    std::os::unix::fs::symlink(gkehook_path(), &link).unwrap();
    Run::of(sandbox.command(&link, &["credentials", "prod"])).succeeds();
    assert_eq!(config(&sandbox)["users"][0]["user"]["exec"]["command"], json!(link));
}

#[test]
fn a_membership_goes_through_connect_gateway() {
    let gke = google([]);
    let mut sandbox = gke.sandbox();
    add_fleet(&gke, &mut sandbox);
    for (args, location, name) in [
        ("edge", "global", "edge"),
        ("twin --location europe-west1", REGION, "twin"),
        ("projects/acme/locations/global/memberships/twin", "global", "twin"),
    ] {
        sandbox.write(CONFIG, "");
        sandbox.run(&format!("credentials --membership {args}")).succeeds();
        let config = config(&sandbox);
        assert_eq!(config["current-context"], format!("connectgateway_acme_{location}_{name}"));
        assert_eq!(config["clusters"][0]["cluster"], json!({ "server": gateway(location, name) }));
        assert_eq!(plugin_actor(&sandbox, &config), gke::TOKEN);
    }
    sandbox.run("credentials --membership twin").fails(1, "global and europe-west1");
    sandbox.run("credentials --membership edg").fails(1, "the nearest name is edge");
    sandbox.run("credentials --membership edg --location global").fails(1, "No such membership");
    sandbox.run("credentials --membership edge --internal-ip").exits(2);
}
