use gkehook::google::late_errors;
use gkehook::google::versions::Version;
use proptest::prelude::*;
use serde_json::json;

use crate::support::gke::{Gke, TOKEN, refusal};
use crate::support::server::Response;
use crate::support::{plans, seeded};

const ASK: &str = "versions --location europe-west1";

#[test]
fn resolves_the_newest_version_that_suits_both_control_plane_and_nodes() {
    let (gke, sandbox) = plans::project();
    let run = sandbox.run(&format!("{ASK} --prefix 1.33 --json --verbose")).succeeds().hides(TOKEN);
    let expected = json!({
        "version": "1.33.2-gke.1000",
        "default_version": "1.33.2-gke.900",
        "master_versions": ["1.33.10-gke.50", "1.33.2-gke.1000", "1.33.2-gke.900"],
        "node_versions": ["1.33.2-gke.1000", "1.33.2-gke.900"],
    });
    assert_eq!(run.json(), expected);
    let paths: Vec<_> = gke.server.requests().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, ["/v1/projects/acme/locations/europe-west1/serverConfig"]);
}

#[test]
fn prefixes_and_channels_narrow_the_choice() {
    let (_gke, sandbox) = plans::project();
    for (flags, version) in [
        ("", "1.34.1-gke.1200"),
        ("--prefix 1.33.", "1.33.2-gke.1000"),
        ("--prefix 1.33.2-", "1.33.2-gke.1000"),
        ("--prefix 1.33.2-gke.900", "1.33.2-gke.900"),
        ("--channel RAPID", "1.35.0-gke.7"),
        ("--channel regular --prefix 1.33", "1.33.2-gke.1000"),
        ("--channel UNSPECIFIED --prefix 1.30", "1.30.9-gke.1"),
    ] {
        sandbox
            .run(&format!("{ASK} {flags}"))
            .succeeds()
            .prints(&format!("version        {version}\n"));
    }
}

#[test]
fn no_match_lists_the_minors_and_the_channels_that_have_it() {
    let (_gke, sandbox) = plans::project();
    let run = |flags: &str| sandbox.run(&format!("{ASK} {flags}"));
    run("--prefix 1.3").fails(1, "the minors on offer are: 1.34, 1.33, 1.30;").says("are: none");
    run("--prefix 1.33.1").fails(1, "no 1.33.1 version");
    run("--prefix 1.29").fails(1, "for both the control plane and the nodes");
    run("--prefix 1.34 --channel stable").fails(1, "are: 1.32;").says("are: rapid, regular");
    run("--channel extended").fails(1, "the channels are: rapid, regular, stable");
    run("--prefix 1.x").fails(2, "not the start of a version");
}

#[test]
fn works_as_a_data_source() {
    let (_gke, sandbox) = plans::project();
    let query = json!({ "project": "acme", "region": "r", "prefix": "", "channel": "STABLE" });
    let result = sandbox.external("versions", query).succeeds().json();
    assert_eq!(result["version"], "1.32.4-gke.3");
    assert_eq!(result["node_versions"], r#"["1.32.4-gke.3"]"#);
    sandbox
        .external("versions", json!({ "zone": "z", "prefix": "1.25" }))
        .fails(1, "no 1.25 version");
}

#[test]
fn retries_a_passing_error_and_never_resolves_from_an_empty_reply() {
    let gke = Gke::start([]);
    let replies = [refusal(503, "UNAVAILABLE", "Later."), Response::json(200, json!({}))];
    gke.state().faults.extend(replies);
    gke.sandbox().run(ASK).fails(1, "no version is on offer");
    plans::project()
        .1
        .run(&format!("{ASK} --project closed"))
        .fails(1, "roles/container.clusterViewer");
}

#[test]
fn late_errors_are_known_whatever_their_capitals_and_line_breaks() {
    for error in late_errors::ALL {
        for phrase in error.phrases {
            let message =
                format!("Error 400: {}.", phrase.replace('…', "\"x\"").replace(' ', "\n "));
            assert_eq!(
                late_errors::hint(&message.to_uppercase()),
                Some(error.advice()),
                "{phrase}"
            );
        }
    }
    let both = "only 0 nodes out of 3 have registered; GCE_STOCKOUT";
    assert_eq!(late_errors::hint(both), Some(late_errors::STOCKOUT.advice()));
    assert_eq!(late_errors::hint("have registered nodes out of"), None);
}

fn written(numbers: &[u32]) -> String {
    let parts = ["", ".", ".", "-gke."].into_iter().zip(numbers);
    parts.map(|(separator, number)| format!("{separator}{number}")).collect()
}

/// Few values, so that ties are common, of differing lengths, so that text order is wrong.
fn numbers() -> impl Strategy<Value = [u32; 4]> {
    prop::array::uniform4(prop::sample::select(vec![0, 1, 3, 9, 10, 30, 900, 1000]))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn versions_are_ordered_by_number(a in numbers(), b in numbers()) {
        let [first, second] = [a, b].map(|it| Version::parse(&written(&it)).unwrap());
        prop_assert_eq!(first.cmp(&second), a.cmp(&b));
        prop_assert_eq!(first.to_string(), written(&a));
    }

    #[test]
    fn a_prefix_matches_whole_numbers(
        a in numbers(), b in numbers(), length in 1..=4usize, end in "\\.?",
    ) {
        let version = Version::parse(&written(&a)).unwrap();
        let prefix = Version::parse(&(written(&b[..length]) + &end)).unwrap();
        prop_assert_eq!(version.starts_with(prefix), a[..length] == b[..length]);
        prop_assert_eq!(version.cmp_shared(prefix), a[..length].cmp(&b[..length]));
    }

    #[test]
    fn whatever_parses_survives_being_printed(text in "[0-9.v+é-]{0,8}(-gke)?[0-9.]{0,12}") {
        if let Some(version) = Version::parse(&text) {
            prop_assert_eq!(Version::parse(&version.to_string()), Some(version));
        }
    }
}
