use super::wait;
use crate::support::gke::{Gke, cluster, cluster_in};

#[test]
fn names_match_exactly() {
    let gke = Gke::start([cluster("abc-xyz", "RECONCILING"), cluster("abc", "RUNNING")]);
    wait(&gke, "abc").succeeds();
    wait(&gke, "ab").fails(1, "does not exist");
}

#[test]
fn two_clusters_of_one_name_need_a_location() {
    let gke = Gke::start([cluster("prod", "RUNNING"), cluster_in("us-east1-b", "prod", "RUNNING")]);
    wait(&gke, "prod").fails(1, "one in europe-west1 and one in us-east1-b");
    for args in [
        "prod --zone us-east1-b",
        "prod --region us-east1-b",
        "projects/acme/locations/us-east1-b/clusters/prod",
        "https://container.googleapis.com/v1/projects/acme/zones/us-east1-b/clusters/prod",
        "gke_acme_us-east1-b_prod",
    ] {
        wait(&gke, args).succeeds().prints("acme/us-east1-b/prod is ready");
    }
}

#[test]
fn the_project_comes_from_the_flag_then_the_provider_then_gcloud() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    let mut sandbox = gke.sandbox();
    sandbox.write("home/.config/gcloud/active_config", "work\r\n");
    for saved in crate::support::as_windows_saves("[core]\nproject = from-gcloud\n") {
        sandbox.write("home/.config/gcloud/configurations/config_work", saved);
        sandbox.set("GOOGLE_PROJECT", "").run("status prod").prints("from-gcloud/");
    }
    sandbox.set("GOOGLE_CLOUD_PROJECT", "\"from-provider\" ");
    sandbox.run("status prod").prints("from-provider/");
    sandbox.run("status prod --project example.com:flag").prints("example.com:flag/");
    sandbox.unset("GOOGLE_CLOUD_PROJECT").set("CLOUDSDK_ACTIVE_CONFIG_NAME", "NONE");
    sandbox.run("status prod").fails(2, "no project is set");
}

#[test]
fn a_name_cannot_change_the_url() {
    let gke = Gke::start([]);
    for args in [
        "..",
        "'a?b'",
        "a --project ../b",
        "a --location 'x#y'",
        "projects/p/locations/l/clusters/c/nodePools/n",
        "''",
    ] {
        wait(&gke, args).fails(2, "error:");
    }
    assert!(gke.server.requests().is_empty());
}

#[test]
fn the_drop_in_takes_every_released_argument_form() {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    let sandbox = gke.sandbox();
    for args in ["", "''", "europe-west1", "europe-west1 ''", "'' '' --until idle --timeout 1m"] {
        sandbox
            .run(&format!("wait-for-cluster acme prod {args}"))
            .succeeds()
            .prints("acme/europe-west1/prod is");
    }
    sandbox.run("wait-for-cluster acme prod us-east1").fails(1, "does not exist");
    sandbox.run("wait-for-cluster '' prod").fails(2, "the project is empty");
}
