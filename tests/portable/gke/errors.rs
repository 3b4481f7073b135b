use serde_json::json;

use super::{assert_waits_it_out, wait, wait_for_prod};
use crate::support::gke::{Gke, TOKEN, cluster, refusal};
use crate::support::server::Response;

#[test]
fn passing_errors_are_retried() {
    let quota = json!({ "error": { "status": "PERMISSION_DENIED", "errors": [{ "reason": "rateLimitExceeded" }] } });
    for fault in [
        refusal(429, "RESOURCE_EXHAUSTED", "slow down"),
        refusal(503, "UNAVAILABLE", "try again"),
        Response::json(403, quota),
        Response::html(200),
        Response::html(403),
        Response::html(302).with_header("Location", "/elsewhere"),
        Response::cut_off(),
        Response::Reset,
    ] {
        let gke = Gke::start([cluster("prod", "RUNNING")]);
        gke.state().faults.push_back(fault);
        assert_waits_it_out(&gke, "").says("retrying").hides("warning");
    }
}

#[test]
fn refused_credentials_fail_at_once_and_say_whose_they_are() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    gke.state().denied = vec!["container.clusters.get"];
    wait_for_prod(&gke, "")
        .fails(1, "403 PERMISSION_DENIED")
        .says("container.clusters.get")
        .says("roles/container.viewer");
    gke.state().expired_tokens = vec![TOKEN.into()];
    wait_for_prod(&gke, "-v").fails(1, "401").says("from GOOGLE_OAUTH_ACCESS_TOKEN").hides(TOKEN);
}

#[test]
fn a_server_that_repeats_the_token_does_not_leak_it() {
    let gke = Gke::start([]);
    gke.route(|request| {
        Some(refusal(400, "INVALID_ARGUMENT", &format!("bad: {}", request.token())))
    });
    wait_for_prod(&gke, "").fails(1, "bad: [secret]").hides(TOKEN);
}

#[test]
fn the_timeout_covers_a_stalled_connection() {
    let gke = Gke::start([]);
    gke.route(|_| Some(Response::Stall));
    wait_for_prod(&gke, "--timeout 1").fails(124, "timed out after 1s").says("got no answer");
}

#[test]
fn a_timeout_reports_the_last_thing_seen() {
    let gke = Gke::start([cluster("prod", "PROVISIONING")]);
    gke.after(2, |state| state.faults.extend((0..50).map(|_| refusal(500, "INTERNAL", "on fire"))));
    let run = wait_for_prod(&gke, "--timeout 3s").fails(124, "timed out after 3s");
    let error = run.stderr.lines().find(|line| line.starts_with("error:")).unwrap();
    assert!(
        error.contains("prod: the cluster is PROVISIONING") && error.contains("on fire"),
        "{error}"
    );
}

#[test]
fn a_reply_over_the_limit_is_refused() {
    let declared = || Response::Raw(b"HTTP/1.1 200 OK\r\nContent-Length: 70000000\r\n\r\n".into());
    let endless = || {
        Response::Stream(Box::new(|body| {
            (0..70).try_for_each(|_| body.write_all(&vec![b' '; 1 << 20]))
        }))
    };
    for reply in [declared, endless] {
        let gke = Gke::start([]);
        gke.route(move |request| request.path.contains("/clusters").then(reply));
        wait_for_prod(&gke, "").fails(1, "is over 64 MiB");
    }
}

#[test]
fn bad_flags_name_their_cause() {
    let gke = Gke::start([]);
    wait(&gke, "prod --timeout soon").fails(2, "expected a duration");
    wait(&gke, "prod --timeout 0").fails(2, "more than zero");
    wait(&gke, "prod --timeout 1m --stable 2m").fails(2, "cannot succeed");
    wait(&gke, "prod --until deleted --await-creation").fails(2, "--await-creation");
}

#[cfg(unix)]
#[test]
fn ctrl_c_exits_130() {
    use crate::support::sandbox::{Run, gkehook_path};
    let gke = Gke::start([cluster("prod", "PROVISIONING")]);
    let sandbox = gke.sandbox();
    let child = Run::start(sandbox.command(gkehook_path(), &["wait", "gke", "prod"]));
    while gke.server.requests().is_empty() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    duct::cmd!("sh", "-c", format!("kill -INT {}", child.pids()[0])).run().unwrap();
    Run::finish(&child).fails(130, "interrupted");
}
