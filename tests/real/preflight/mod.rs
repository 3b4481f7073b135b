//! `preflight` and `versions` with real Terraform, OpenTofu and providers.

mod crd_server;

use std::io::Write;

use serde_json::Value;

use crate::support::gke::Gke;
use crate::support::lab::{self, ENGINES, Terraform};
use crate::support::plans;
use crate::support::sandbox::{Run, Sandbox};

fn project() -> (Gke, Sandbox) {
    let (gke, sandbox) = plans::project();
    crd_server::serve(&gke);
    (gke, sandbox)
}

fn copy_of<'a>(sandbox: &'a Sandbox, engine: &'a str, fixture: &str) -> Terraform<'a> {
    let terraform = Terraform::new(sandbox, engine, fixture);
    duct::cmd!("cp", "-r", plans::folder(fixture), &terraform.folder).run().unwrap();
    terraform
}

/// Leaves the saved plan in `FIXTURE/tfplan`.
fn planned<'a>(sandbox: &'a Sandbox, engine: &'a str, fixture: &str) -> Terraform<'a> {
    let terraform = copy_of(sandbox, engine, fixture);
    terraform.init();
    if fixture == "changes" {
        terraform.run("apply -auto-approve -var after=false").succeeds();
    }
    terraform.run("plan -out tfplan").succeeds();
    terraform
}

#[test]
#[ignore = "it writes into the repository; scripts/regenerate-plans runs it"]
fn regenerate() {
    for fixture in plans::FIXTURES {
        let (_gke, sandbox) = project();
        let shown = if fixture == "provider-3" {
            let folder = copy_of(&sandbox, "terraform", fixture).folder;
            let tools = lab::tools().join("provider-3/bin");
            let run = |args: &[&str]| {
                let command = duct::cmd(tools.join("terraform"), args).full_env(&sandbox.env);
                Run::of(command.dir(&folder)).succeeds()
            };
            run(&["init"]);
            run(&["plan", "-out", "tfplan"]);
            run(&["show", "-json", "tfplan"])
        } else {
            planned(&sandbox, "terraform", fixture).run("show -json tfplan").succeeds()
        };
        let file = std::fs::File::create(plans::folder(fixture).join("plan.json.gz")).unwrap();
        let mut packed = flate2::write::GzEncoder::new(file, flate2::Compression::best());
        packed.write_all(shown.stdout.as_bytes()).unwrap();
        packed.finish().unwrap();
    }
}

#[test]
fn a_saved_plan_is_converted_by_whichever_program_made_it() {
    for (engine, fixture) in [("tofu", "new"), ("terraform", "changes")] {
        let (_gke, sandbox) = project();
        ENGINES.iter().for_each(|name| lab::link(&sandbox, &lab::tool(name)));
        planned(&sandbox, engine, fixture);
        let report = sandbox.run(&format!("preflight {fixture}/tfplan --json")).exits(1).json();
        plans::assert_as_expected(fixture, &report);
    }
}

#[test]
fn what_terraform_prints_instead_of_a_plan_is_named() {
    let sandbox = Sandbox::new();
    let config = r#"
        variable "fine" { default = true }
        resource "terraform_data" "guarded" {
          lifecycle {
            precondition {
              condition     = var.fine
              error_message = "Not fine."
            }
          }
        }"#;
    sandbox.write("root/main.tf", config);
    lab::link(&sandbox, &lab::tool("terraform"));
    let terraform = Terraform::new(&sandbox, "terraform", "root");
    let refuses = |args: &str, cause: &str| {
        sandbox.run_with_stdin("preflight -", terraform.run(args).stdout).fails(1, cause);
    };
    refuses("plan", "human-readable text");
    refuses("plan -json", "the log that `terraform plan -json` prints");
    terraform.run("plan -var fine=false -out errored").exits(1);
    refuses("show -json errored", "the planning failed");
    sandbox.run("preflight root/errored").fails(1, "the planning failed");
    terraform.apply();
    refuses("show -json", "it is a state");
    refuses("plan", "human-readable text");
    sandbox.run("preflight root/terraform.tfstate").fails(1, "it is a state file");
    terraform.run("plan -destroy -out destroy").succeeds();
    sandbox.run("preflight root/destroy").succeeds().prints("0 errors");
}

#[test]
fn the_example_pins_a_cluster_and_its_pool_and_stays_in_a_channel() {
    let (_gke, mut sandbox) = project();
    sandbox.set("TF_VAR_project", "acme");
    let terraform = Terraform::example(&sandbox, "terraform", "version-pinning");
    terraform.run("plan -out tfplan").succeeds();
    let plan = terraform.run("show -json tfplan").succeeds();
    let changes = &plan.json()["resource_changes"];
    let (cluster, pool) = (&changes[0]["change"]["after"], &changes[1]["change"]["after"]);
    assert_eq!(cluster["min_master_version"], "1.33.2-gke.1000");
    assert_eq!(cluster["release_channel"][0]["channel"], "REGULAR");
    assert_eq!(pool["version"], "1.33.2-gke.1000");
    sandbox.run_with_stdin("preflight - --strict", plan.stdout).succeeds();
    terraform.run("plan -var minor_version=1.25").exits(1).says("no 1.25");
}

/// A fix that names an attribute which does not exist would be worse than none.
#[test]
fn fixes_use_only_names_that_a_provider_has() {
    fn gather(schema: &Value, names: &mut std::collections::HashSet<String>) {
        for (key, value) in schema.as_object().into_iter().flatten() {
            names.insert(key.clone());
            gather(value, names);
        }
    }
    let sandbox = Sandbox::new();
    let providers = ["google_project", "kubernetes_manifest", "external"];
    sandbox
        .write("root/main.tf", providers.map(|it| format!("data \"{it}\" \"it\" {{}}\n")).concat());
    let terraform = Terraform::new(&sandbox, "terraform", "root");
    terraform.init();
    let schemas = terraform.run("providers schema -json").succeeds().json();
    // Terraform's own, and two that only older providers have.
    let others =
        ["depends_on", "interpreter", "data", "node_metadata", "enable_cluster_monitoring"];
    let mut names = others.map(String::from).into();
    for provider in schemas["provider_schemas"].as_object().unwrap().values() {
        let kinds =
            ["container_cluster", "container_node_pool", "compute_subnetwork", "compute_network"];
        let kinds = kinds.map(|kind| format!("google_{kind}"));
        for kind in kinds.iter().map(String::as_str).chain(["kubernetes_manifest"]) {
            gather(&provider["resource_schemas"][kind], &mut names);
        }
        gather(&provider["data_source_schemas"]["external"], &mut names);
    }
    let page = gkehook::preflight::docs::rules_page();
    for fix in page.split("```terraform\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
        let words = fix.lines().filter_map(|line| line.split_whitespace().next());
        for name in words.filter(|word| !["#", "}"].contains(word)) {
            assert!(names.contains(name), "no provider has {name}, in:\n{fix}");
        }
    }
}
