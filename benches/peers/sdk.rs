//! `sdk install` of the real Cloud SDK, beside the gcloud module's curl and tar.

use crate::harness::{Bench, Job};
use crate::support::lab;
use crate::support::sandbox::Sandbox;
use crate::support::server::{Response, Server};

pub fn run(bench: &mut Bench) {
    let gcloud = lab::tool("gcloud").canonicalize().unwrap();
    let sdk = gcloud.ancestors().nth(2).unwrap();
    let rename = "--transform=s,^\\.,google-cloud-sdk,S";
    let tar = duct::cmd!("tar", "-cz", "--exclude=__pycache__", "--hard-dereference", rename, ".");
    let archive = tar.dir(sdk).stdout_capture().run().unwrap().stdout;
    let work = format!("`sdk install` ({} MB), against curl and tar", archive.len() / 1_000_000);
    let server = Server::http(move |_| Response::new(200, "application/gzip", archive.clone()));
    let (mut sandbox, url) = (Sandbox::new(), &server.url);
    sandbox.add_to_path("/usr/bin");
    let ours = Job::gkehook(&sandbox, &format!("sdk install --dir ours --url {url}"));
    let steps =
        format!("mkdir peer && cd peer && curl -sL -o sdk.tar.gz {url} && tar -xzf sdk.tar.gz");
    let peer = Job::new(&sandbox, "/bin/sh", &format!("-c '{steps}'"));
    bench.race(&work, &ours.making("ours"), &peer.making("peer"), None);
}
