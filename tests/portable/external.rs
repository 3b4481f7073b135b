use serde_json::{Value, json};

use crate::support::as_windows_saves;
use crate::support::gke::{Gke, VERSION, cluster};

fn gke() -> Gke {
    Gke::start([cluster("prod", "RUNNING"), cluster("busy", "RECONCILING")])
}

#[test]
fn the_result_is_a_flat_map_of_strings_that_does_not_change() {
    let gke = gke();
    let query =
        json!({ "cluster": "prod", "location": "", "await_creation": "true", "stable": null });
    let run = gke.sandbox().external("wait gke", query.clone()).succeeds();
    let result = run.json();
    assert!(result.as_object().unwrap().values().all(Value::is_string));
    assert_eq!((&result["ready"], &result["node_count"]), (&json!("true"), &json!("3")));
    let pools: Value = serde_json::from_str(result["node_pools"].as_str().unwrap()).unwrap();
    assert_eq!(pools, json!([{ "name": "default", "status": "RUNNING", "version": VERSION }]));
    assert_eq!(gke.sandbox().external("wait gke", query).stdout, run.stdout);
}

#[test]
fn a_list_is_json_text() {
    let query = json!({ "cluster": r#"["prod","busy"]"#, "region": "europe-west1", "until": " usable\r\n", "await-creation": "false" });
    let result = gke().sandbox().external("wait gke", query).succeeds().json();
    assert_eq!(result["ready"], "false");
    assert_eq!(
        serde_json::from_str::<Value>(result["clusters"].as_str().unwrap()).unwrap()[1]["name"],
        "busy"
    );
}

#[test]
fn positional_arguments_go_by_name_and_flags_may_be_in_the_program() {
    let gke = gke();
    let query = json!({ "name": "busy", "project": "acme", "service_account": "" });
    assert_eq!(
        gke.sandbox().external("wait-for-cluster --until usable", query).succeeds().json()["name"],
        "busy"
    );
}

#[test]
fn a_value_is_never_a_flag() {
    let gke = gke();
    gke.sandbox()
        .external("status", json!({ "cluster": "--help" }))
        .fails(2, "not a valid cluster name");
    gke.sandbox()
        .external("status", json!({ "cluster": "prod", "project": "--json" }))
        .fails(2, "not a valid project");
}

#[test]
fn a_query_as_windows_saves_it_works() {
    let gke = gke();
    for query in as_windows_saves("{\n  \"cluster\": \"prod\"\n}\n") {
        assert_eq!(
            gke.sandbox().run_with_stdin("external status", query).succeeds().json()["ready"],
            "true"
        );
    }
}

#[test]
fn a_bad_query_names_its_cause() {
    let gke = gke();
    let sandbox = gke.sandbox();
    for (query, cause) in [
        ("[1]", "not a JSON object"),
        ("{\"cluster\":", "not valid JSON"),
        ("{}", "<CLUSTER>"),
        (r#"{"cluster": "prod", "timout": "1m"}"#, "the nearest valid one is \"timeout\""),
        (r#"{"cluster": "prod", "help": "true"}"#, "unknown query key"),
        (r#"{"cluster": "prod", "timeout": "soon"}"#, "expected a duration"),
        (r#"{"cluster": "prod", "await_creation": "maybe"}"#, "it is a switch"),
        (r#"{"cluster": "[prod]"}"#, "not a JSON list"),
    ] {
        sandbox.run_with_stdin("external wait gke", query).fails(2, cause);
    }
    sandbox.run_with_stdin("external status", vec![b' '; (4 << 20) + 1]).fails(2, "limit of 4 MiB");
}

#[test]
fn only_read_only_commands_run() {
    let gke = gke();
    gke.sandbox().external("token", json!({})).fails(2, "`exec` block");
    for command in ["sh true", "credentials", "patch", "external status"] {
        gke.sandbox().external(command, json!({})).fails(2, "external does not run");
    }
}

#[test]
fn a_failed_wait_gives_the_way_out() {
    let query = json!({ "cluster": "busy", "timeout": "2s" });
    gke()
        .sandbox()
        .external("wait gke", query)
        .fails(124, "RECONCILING")
        .says("-refresh=false")
        .says("usable");
}
