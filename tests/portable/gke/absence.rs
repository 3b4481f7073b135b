use serde_json::json;

use super::{assert_waits_it_out, wait, wait_for_prod};
use crate::support::gke::{Gke, cluster, cluster_in};
use crate::support::server::Response;

#[test]
fn a_missing_cluster_suggests_other_locations_and_near_names() {
    let gke =
        Gke::start([cluster_in("us-east1-b", "prod", "RUNNING"), cluster("staging", "RUNNING")]);
    wait_for_prod(&gke, "")
        .fails(1, "does not exist")
        .says("a cluster of that name is in us-east1-b");
    wait(&gke, "stagign").fails(1, "the nearest name is staging, in europe-west1");
    wait(&Gke::start([]), "prod").fails(1, "acme has no clusters");
}

#[test]
fn only_gkes_own_answer_proves_absence() {
    let impostors: [fn() -> Response; 4] = [
        || Response::html(404),
        || Response::json(404, json!({ "message": "no route" })),
        || Response::json(404, json!({ "error": { "message": "no route" } })),
        || Response::json(200, json!({ "message": "sign in" })),
    ];
    for impostor in impostors {
        for location in ["--location europe-west1", ""] {
            let gke = Gke::start([cluster("prod", "RUNNING")]);
            gke.route(move |request| request.path.contains("/clusters").then(impostor));
            wait(&gke, &format!("prod {location} --until deleted --timeout 500ms"))
                .fails(124, "timed out");
        }
    }
}

#[test]
fn a_zone_that_does_not_answer_proves_nothing() {
    let gke = Gke::start([cluster_in("us-east1-b", "prod", "RUNNING")]);
    gke.state().missing_zones = vec!["us-east1-b".into()];
    wait(&gke, "prod --until deleted --timeout 3s").fails(124, "no answer from us-east1-b");
    gke.sandbox().run("status prod --timeout 3s").fails(124, "no answer from us-east1-b");
    wait(&gke, "gke_acme_us-east4_a gke_acme_us-east10_b --until deleted").succeeds();
}

#[test]
fn an_incomplete_list_of_operations_is_pending() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    gke.state().missing_zones = vec!["europe-west1".into()];
    gke.after(5, |state| state.missing_zones.clear());
    assert_waits_it_out(&gke, "").says("cannot list the operations in europe-west1");
}
