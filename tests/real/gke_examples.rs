//! The examples that wait on GKE, under real Terraform with no shell and no gcloud.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::gke::{Gke, TOKEN, cluster, operation};
use crate::support::lab::{self, ENGINES, Terraform};
use crate::support::sandbox::Sandbox;

fn without_shell<'a>(sandbox: &'a Sandbox, engine: &'a str, example: &str) -> Terraform<'a> {
    Terraform { has_shell: false, ..Terraform::example(sandbox, engine, example) }
}

/// An empty plan, also in the middle of an upgrade, and no token in the state.
fn assert_lasts(gke: &Gke, terraform: &Terraform) {
    terraform.assert_no_diff();
    gke.state().set_status("prod", "RECONCILING");
    gke.state().operations.push(operation("upgrade", "UPGRADE_MASTER", "prod"));
    terraform.assert_no_diff();
    gke.state().set_status("prod", "RUNNING");
    gke.state().finish("upgrade");
    assert!(terraform.sandbox.files_holding(TOKEN).is_empty());
}

#[test]
fn a_data_source_reads_an_existing_cluster() {
    for engine in ENGINES {
        let gke = Gke::start([cluster("prod", "PROVISIONING")]);
        gke.after(3, |state| state.set_status("prod", "RUNNING"));
        let mut sandbox = gke.sandbox();
        sandbox.set("TF_VAR_cluster_id", "projects/acme/locations/europe-west1/clusters/prod");
        let terraform = without_shell(&sandbox, engine, "existing-cluster");
        terraform.apply();
        assert!(gke.has_played_out());
        assert_eq!(terraform.output("node_pools"), json!(["default"]));
        assert_lasts(&gke, &terraform);

        gke.state().set_status("prod", "ERROR");
        terraform.run("destroy -auto-approve").exits(1).says("ERROR").says("-refresh=false");
        terraform.run("destroy -auto-approve -refresh=false").succeeds();
    }
}

#[test]
fn a_provisioner_waits_for_a_new_cluster() {
    for engine in ENGINES {
        let gke = Gke::start([]);
        let mut sandbox = gke.sandbox();
        sandbox.set("TF_VAR_project", "acme");
        let terraform = without_shell(&sandbox, engine, "new-cluster");
        terraform.apply().prints("acme/europe-west1/prod is ready");
        assert_eq!(terraform.output("endpoint"), gke.server.address.to_string());
        assert_lasts(&gke, &terraform);
        gke.state().set_status("prod", "ERROR");
        terraform.destroy().prints("prod is idle");
        assert!(gke.state().clusters.is_empty());
    }
}

fn drop_ins_do_both_jobs(engine: &str, prepare: impl Fn(&Sandbox) -> bool) {
    let gke = Gke::start([cluster("prod", "RUNNING")]);
    gke.state().operations.push(operation("op-1", "UPGRADE_NODES", "prod/nodePools/default"));
    gke.after(5, |state| state.finish("op-1"));
    let mut sandbox = gke.sandbox();
    sandbox
        .set("TF_VAR_project", "acme")
        .set("TF_VAR_name", "prod")
        .set("GCLOUD_TF_DOWNLOAD", "never");
    let has_shell = prepare(&sandbox);
    let terraform =
        Terraform { has_shell, ..Terraform::example(&sandbox, engine, "script-drop-ins") };
    terraform.apply().prints("UPGRADE_NODES on pool default is under way").prints("prod is ready");
    assert_eq!(terraform.output("download"), "never");
    assert_lasts(&gke, &terraform);
    gke.state().clusters.clear();
    terraform.destroy().prints("prod is idle");
}

#[test]
fn the_drop_ins_replace_both_scripts() {
    for engine in ENGINES {
        drop_ins_do_both_jobs(engine, |_| false);
    }
}

#[test]
fn terraform_drives_the_windows_build() {
    drop_ins_do_both_jobs("terraform", |sandbox| {
        let (tools, wine) = (lab::tools(), lab::repository().join("scripts/wine"));
        let call =
            format!("GKEHOOK_TOOLS={tools:?} exec {wine:?} {:?} \"$@\"", lab::windows_build());
        let wrapper = sandbox.write("bin/gkehook", format!("#!/bin/sh\n{call}\n"));
        std::fs::set_permissions(wrapper, PermissionsExt::from_mode(0o755)).unwrap();
        true
    });
}
