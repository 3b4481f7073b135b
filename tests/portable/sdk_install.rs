use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::support::archives::{tar, zip};
use crate::support::sandbox::{Run, Sandbox, gkehook_path};
use crate::support::server::{Response, Server};

const GCLOUD: &str = "google-cloud-sdk/bin/gcloud";
const VERSION: &str = "google-cloud-sdk/VERSION";

fn sdk(version: &str) -> Vec<u8> {
    tar(&[(GCLOUD, "gcloud"), (VERSION, version)])
}

fn serve(archive: Vec<u8>) -> Server {
    Server::http(move |_| Response::new(200, "application/octet-stream", archive.clone()))
}

fn start(sandbox: &Sandbox, url: &str) -> duct::Handle {
    Run::start(sandbox.command(gkehook_path(), &["sdk", "install", "--dir", "d", "--url", url]))
}

fn install(sandbox: &Sandbox, server: &Server, flags: &str) -> Run {
    sandbox.run(&format!("sdk install --dir d --url {}/sdk {flags}", server.url))
}

fn listing(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path(folder)).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn both_kinds_of_archive_are_unpacked_once() {
    let entries = [(GCLOUD, "gcloud"), (VERSION, "500.0.0\n")];
    for archive in [tar(&entries), zip(&entries)] {
        let sum = hex::encode_upper(ring::digest::digest(&ring::digest::SHA256, &archive));
        let (sandbox, server) = (Sandbox::new(), serve(archive));
        let first = install(&sandbox, &server, &format!("--sha256 {sum}")).succeeds();
        assert!(std::path::Path::new(first.stdout.trim()).ends_with("d/google-cloud-sdk/bin"));
        assert_eq!(sandbox.read(&format!("d/{GCLOUD}")), "gcloud");
        #[cfg(unix)]
        assert!(which::which(sandbox.path(&format!("d/{GCLOUD}"))).is_ok());
        assert_eq!(install(&sandbox, &server, "--json").succeeds().json()["version"], "500.0.0");
        assert_eq!(server.requests().len(), 1);
        assert_eq!(listing(&sandbox, "d"), ["google-cloud-sdk"]);
    }
}

#[test]
fn a_fresh_runner_needs_nothing_from_an_earlier_run() {
    let (sandbox, server) = (Sandbox::new(), serve(sdk("1")));
    install(&sandbox, &server, "").succeeds();
    std::fs::remove_dir_all(sandbox.path("d")).unwrap();
    install(&sandbox, &server, "").succeeds();
    std::fs::remove_file(sandbox.path(&format!("d/{GCLOUD}"))).unwrap();
    install(&sandbox, &server, "").succeeds();
    assert_eq!(sandbox.read(&format!("d/{GCLOUD}")), "gcloud");
}

#[test]
fn an_sdk_that_has_updated_itself_still_meets_its_request() {
    let sandbox = Sandbox::new();
    install(&sandbox, &serve(sdk("500.0.0")), "").succeeds();
    sandbox.write(&format!("d/{VERSION}"), "501.0.0");
    sandbox.run("sdk install --dir d --version 500.0.0 --timeout 1").succeeds();
    assert_eq!(sandbox.read(&format!("d/{VERSION}")), "501.0.0");
    assert!(sandbox.dead_end.requests().is_empty());
}

#[test]
fn parallel_runs_download_once() {
    let (sandbox, server) = (Sandbox::new(), serve(sdk("1")));
    let runs: Vec<_> = (0..6).map(|_| start(&sandbox, &server.url)).collect();
    runs.iter().for_each(|run| drop(Run::finish(run).succeeds()));
    assert_eq!(server.requests().len(), 1);
    assert_eq!(listing(&sandbox, "d"), ["google-cloud-sdk"]);
}

#[test]
fn a_broken_download_is_tried_again_and_a_redirect_followed() {
    let (mirror, tries) = (serve(sdk("1")), AtomicUsize::new(0));
    let location = mirror.url.clone();
    let server = Server::http(move |_| match tries.fetch_add(1, Ordering::SeqCst) {
        0 => Response::cut_off(),
        _ => Response::new(302, "text/plain", "").with_header("Location", &location),
    });
    install(&Sandbox::new(), &server, "").succeeds();
    assert_eq!(mirror.requests().len(), 1);
}

#[test]
fn a_dead_mirror_does_not_use_up_the_timeout() {
    install(&Sandbox::new(), &Server::http(|_| Response::Reset), "").fails(1, "failed 5 times");
}

#[test]
fn another_query_is_another_archive() {
    let server = Server::http(|request| Response::new(200, "", sdk(&request.query["version"])));
    let sandbox = Sandbox::new();
    for version in ["1", "2"] {
        Run::finish(&start(&sandbox, &format!("{}?version={version}", server.url))).succeeds();
        assert_eq!(sandbox.read(&format!("d/{VERSION}")), version);
    }
}

#[test]
fn a_bad_archive_leaves_the_installed_sdk_alone() {
    let sandbox = Sandbox::new();
    install(&sandbox, &serve(sdk("1")), "").succeeds();
    let whole = sdk("2");
    let wrong_sum = format!("--sha256 {}", "0".repeat(64));
    for (server, flags, cause) in [
        (serve(whole.clone()), wrong_sum.as_str(), "the archive's SHA-256 is"),
        (serve(whole[..whole.len() - 4].to_vec()), "", "cannot unpack"),
        (serve(Vec::new()), "", "neither a .tar.gz nor a .zip"),
        (Server::http(|_| Response::html(200)), "", "neither a .tar.gz nor a .zip"),
        (Server::http(|_| Response::html(404)), "", "there is no archive at"),
        (Server::http(|_| Response::html(403)), "", "403"),
        (serve(tar(&[("README", "")])), "", "has no google-cloud-sdk/bin/gcloud"),
    ] {
        install(&sandbox, &server, flags).fails(1, cause).says("hint:");
        assert_eq!(sandbox.read(&format!("d/{VERSION}")), "1");
        assert_eq!(listing(&sandbox, "d"), ["google-cloud-sdk"]);
    }
    install(&sandbox, &serve(whole), "").succeeds();
    assert_eq!(sandbox.read(&format!("d/{VERSION}")), "2");
    assert_eq!(listing(&sandbox, "d"), ["google-cloud-sdk"]);
}

#[test]
fn no_entry_lands_outside_the_folder() {
    let sandbox = Sandbox::new();
    let outside = sandbox.write("outside", "untouched").display().to_string();
    let link = "google-cloud-sdk/link";
    for archive in [
        tar(&[("../../outside", "escaped")]),
        tar(&[(&outside, "escaped")]),
        tar(&[(link, "-> ../../.."), ("google-cloud-sdk/link/outside", "escaped")]),
        tar(&[(link, &format!("-> {outside}")), (link, "escaped")]),
        tar(&[(link, "=> ../../outside"), (link, "escaped")]),
        zip(&[("../../outside", "escaped")]),
        zip(&[("..\\..\\outside", "escaped")]),
        zip(&[(&outside, "escaped")]),
    ] {
        install(&sandbox, &serve(archive), "").fails(1, "outside the folder");
        assert_eq!(sandbox.read("outside"), "untouched");
        assert!(listing(&sandbox, "d").is_empty());
    }
}

/// Each link alone stays inside, but the second goes up from where the first leads.
#[cfg(unix)]
#[test]
fn a_folder_that_a_link_has_redirected_is_checked_again() {
    let sandbox = Sandbox::new();
    sandbox.write("d/outside", "untouched");
    let archive = tar(&[
        ("a/b/file", ""),
        ("a/b/top", "-> ../.."),
        ("place", "-> a"),
        ("place/first", ""),
        ("place", "-> a/b/top/.."),
        ("place/outside", "escaped"),
    ]);
    install(&sandbox, &serve(archive), "").fails(1, "outside of destination");
    assert_eq!(sandbox.read("d/outside"), "untouched");
}

#[test]
fn what_gkehook_did_not_unpack_is_never_replaced() {
    let (sandbox, server) = (Sandbox::new(), serve(sdk("2")));
    sandbox.write(&format!("d/{VERSION}"), "1");
    install(&sandbox, &server, "").fails(1, "is in the way");
    sandbox.write(&format!("d/{GCLOUD}"), "theirs");
    install(&sandbox, &server, "--version 2.0.0").succeeds().says("keeping version 1");
    install(&sandbox, &server, &format!("--sha256 {}", "a".repeat(64))).fails(1, "no checksum");
    assert_eq!(sandbox.read(&format!("d/{GCLOUD}")), "theirs");
}

#[test]
fn a_kill_at_any_moment_leaves_a_whole_sdk() {
    let names: Vec<_> = (0..60).map(|n| format!("google-cloud-sdk/lib/{n}")).collect();
    let servers = ["0", "1"].map(|version| {
        let library = names.iter().map(|name| (name.as_str(), version));
        serve(tar(&[(GCLOUD, ""), (VERSION, version)]
            .into_iter()
            .chain(library)
            .collect::<Vec<_>>()))
    });
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let started = std::time::Instant::now();
    Run::finish(&start(&sandbox, &servers[1].url)).succeeds();
    let span = started.elapsed();
    for round in 0..10 {
        let url = &servers[round % 2].url;
        let run = start(&sandbox, url);
        std::thread::sleep(span.mul_f64(random.f64()).min(Duration::from_secs(1)));
        run.kill().unwrap();
        run.wait().unwrap();
        if let Ok(version) = std::fs::read_to_string(sandbox.path(&format!("d/{VERSION}"))) {
            names.iter().for_each(|name| assert_eq!(sandbox.read(&format!("d/{name}")), version));
        }
        Run::finish(&start(&sandbox, url)).succeeds();
        assert_eq!(sandbox.read(&format!("d/{VERSION}")), (round % 2).to_string());
    }
}

#[test]
fn an_sdk_that_a_killed_run_moved_aside_is_put_back() {
    let sandbox = Sandbox::new();
    install(&sandbox, &serve(sdk("1")), "").succeeds();
    let aside = sandbox.path("d/.gkehook-sdk-previous");
    std::fs::rename(sandbox.path("d/google-cloud-sdk"), aside).unwrap();
    install(&sandbox, &serve(Vec::new()), "").exits(1);
    assert_eq!(sandbox.read(&format!("d/{VERSION}")), "1");
}

#[test]
fn secrets_in_the_url_are_neither_shown_nor_stored() {
    let (sandbox, server) = (Sandbox::new(), serve(sdk("1")));
    let url = format!("http://me:MARKER@{}/sdk?signature=MARKER", server.address);
    sandbox
        .gkehook(&["sdk", "install", "-v", "--dir", "d", "--url", &url])
        .succeeds()
        .hides("MARKER");
    assert!(sandbox.files_holding("MARKER").is_empty());
    sandbox.run("sdk install --url ftp://me:MARKER@127.0.0.1/").fails(2, "--url").hides("MARKER");
}

#[test]
fn malformed_flags_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.run("sdk install --version ../500").fails(2, "--version");
    sandbox.run("sdk install --sha256 abc").fails(2, "--sha256");
}
