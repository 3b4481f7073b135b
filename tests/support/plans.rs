//! The plans in `tests/plans`, what their comments expect, and a project to check them against.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::PathBuf;

use gkehook::terraform::plan::address;
use serde_json::{Value, json};

use super::gke::{Gke, refusal};
use super::sandbox::Sandbox;
use super::server::Response;

pub const FIXTURES: [&str; 4] = ["new", "changes", "provider-3", "live"];

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Verdict {
    pub address: String,
    pub rule: String,
    /// A severity, `unchecked` or `passes`.
    pub outcome: String,
}

pub fn folder(name: &str) -> PathBuf {
    super::lab::repository().join("tests").join("plans").join(name)
}

pub fn text(name: &str) -> String {
    let file = std::fs::File::open(folder(name).join("plan.json.gz")).unwrap();
    let mut text = String::new();
    flate2::read::GzDecoder::new(file).read_to_string(&mut text).unwrap();
    text
}

pub fn json(name: &str) -> Value {
    serde_json::from_str(&text(name)).unwrap()
}

/// What the `#>` comments of a fixture say.
pub fn expected(name: &str) -> Vec<Verdict> {
    let files = std::fs::read_dir(folder(name)).unwrap().map(|entry| entry.unwrap().path());
    let mut verdicts: Vec<Verdict> = Vec::new();
    for file in files.filter(|path| path.extension().is_some_and(|it| it == "tf")) {
        for line in std::fs::read_to_string(file).unwrap().lines() {
            let words: Vec<&str> = line.split(' ').collect();
            let (address, outcome, rules) = match words[..] {
                ["#>", address, outcome, ref rules @ ..] if address.contains('.') => {
                    (address, outcome, rules)
                }
                ["#>", outcome, ref rules @ ..] => ("", outcome, rules),
                [mode @ ("resource" | "data"), kind, name, ..] => {
                    let address = format!("{mode}.{kind}.{name}").replace('"', "");
                    for verdict in verdicts.iter_mut().filter(|it| it.address.is_empty()) {
                        verdict.address = address.trim_start_matches("resource.").into();
                    }
                    continue;
                }
                _ => continue,
            };
            verdicts.extend(rules.iter().map(|&rule| Verdict {
                address: address.into(),
                rule: rule.into(),
                outcome: outcome.into(),
            }));
        }
    }
    verdicts
}

/// The findings and unchecked entries of `preflight --json`.
pub fn verdicts(report: &Value) -> BTreeSet<Verdict> {
    let entries = ["findings", "unchecked"].map(|key| report[key].as_array().unwrap());
    let verdict = |entry: &Value| Verdict {
        address: entry["address"].as_str().unwrap().into(),
        rule: entry["rule"].as_str().unwrap().into(),
        outcome: entry["severity"].as_str().unwrap_or("unchecked").into(),
    };
    entries.into_iter().flatten().map(verdict).collect()
}

#[track_caller]
pub fn assert_as_expected(name: &str, report: &Value) {
    let (expected, actual) = (expected(name), verdicts(report));
    let is_about = |wanted: &Verdict, got: &Verdict| {
        let addresses = [&*got.address, &address::keyless(&got.address)];
        wanted.rule == got.rule && addresses.contains(&&*wanted.address)
    };
    let mut faults = Vec::new();
    for wanted in &expected {
        let got: Vec<_> = actual.iter().filter(|got| is_about(wanted, got)).collect();
        if got.first().map_or("passes", |got| &got.outcome) != wanted.outcome {
            faults.push(format!("wanted {wanted:?}, got {got:?}"));
        }
    }
    for got in actual.iter().filter(|got| !expected.iter().any(|wanted| is_about(wanted, got))) {
        let is_routine = got.rule == "default-service-account" && got.outcome == "note";
        if got.outcome != "unchecked" && !is_routine {
            faults.push(format!("unexpected {got:?}"));
        }
    }
    assert!(faults.is_empty(), "in {name}:\n{}", faults.join("\n"));
}

/// Out of order, as GKE promises none for a channel. The newest node version is no master's.
pub fn server_config() -> Value {
    json!({
        "defaultClusterVersion": "1.33.2-gke.900",
        "validMasterVersions": ["1.34.1-gke.1200", "1.33.10-gke.50", "1.33.2-gke.1000", "1.33.2-gke.900", "1.30.9-gke.1"],
        "validNodeVersions": ["1.34.2-gke.5", "1.34.1-gke.1200", "1.33.2-gke.900", "1.33.2-gke.1000", "1.30.9-gke.1", "1.29.1-gke.1"],
        "channels": [
            { "channel": "RAPID", "defaultVersion": "1.35.0-gke.7", "validVersions": ["1.34.1-gke.1200", "1.35.0-gke.7"] },
            { "channel": "REGULAR", "defaultVersion": "1.33.2-gke.900", "validVersions": ["1.33.2-gke.900", "1.34.1-gke.1200", "1.33.2-gke.1000"] },
            { "channel": "STABLE", "defaultVersion": "1.32.4-gke.3", "validVersions": ["1.32.4-gke.3"] },
        ],
    })
}

/// A project with versions, accounts and one subnet, whose default account has been deleted. The
/// project `closed` refuses everything.
pub fn project() -> (Gke, Sandbox) {
    let gke = Gke::start([]);
    gke.route(|request| {
        let path = request.path.replace("%40", "@");
        let found = |body| Response::json(200, body);
        Some(match path.rsplit('/').take(2).collect::<Vec<_>>()[..] {
            _ if path.contains("/projects/closed") => {
                refusal(403, "PERMISSION_DENIED", "No entry.")
            }
            ["serverConfig", _] => found(server_config()),
            ["acme", "projects"] if path.starts_with("/compute/v1/") => {
                found(json!({ "defaultServiceAccount": "1-compute@developer.gserviceaccount.com" }))
            }
            [email, "serviceAccounts"] => match email.split('@').next() {
                Some(name @ ("nodes" | "off")) => found(json!({ "disabled": name == "off" })),
                _ => refusal(404, "NOT_FOUND", "Unknown service account"),
            },
            ["nodes", "subnetworks"] => {
                found(json!({ "name": "nodes", "secondaryIpRanges": [{ "rangeName": "pods" }] }))
            }
            _ => return None,
        })
    });
    let (mut sandbox, url) = (gke.sandbox(), &gke.server.url);
    sandbox.set("CLOUDSDK_API_ENDPOINT_OVERRIDES_IAM", format!("{url}/"));
    sandbox.set("CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE", format!("{url}/compute/v1/"));
    (gke, sandbox)
}
