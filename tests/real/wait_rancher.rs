use crate::support::lab::{Terraform, repository, tools};
use crate::support::rancher::{Cluster, Rancher};

/// The provider is real enough to check the example against its schema, but makes no request.
const PLAN: &str = r#"
mock_provider "rancher2" {
  mock_resource "rancher2_cluster" {
    defaults = { id = "c-m-abcd1234" }
  }
}

run "apply" {
  assert {
    condition     = rancher2_app_v2.monitoring.cluster_id == "c-m-abcd1234"
    error_message = "monitoring is not on the cluster that was waited for"
  }
}
"#;

#[test]
fn the_example_enables_monitoring_only_after_the_wait() {
    let rancher = Rancher::start(Vec::new());
    let ready = Cluster { nodes: vec!["active"; 3], ..Cluster::ready() };
    rancher.play(vec![Cluster { version: None, ..ready.clone() }, ready.clone()]);
    let sandbox = rancher.sandbox();
    let example = repository().join("examples/rancher-monitoring/main.tf");
    sandbox.write("root/main.tf", std::fs::read(example).unwrap());
    sandbox.write("root/apply.tftest.hcl", PLAN);
    // The pinned package files the provider under another publisher.
    let pinned = tools().join("env/plugins/registry.terraform.io/hashicorp/rancher2");
    let mirror = sandbox.path("plugins/registry.terraform.io/rancher");
    std::fs::create_dir_all(&mirror).unwrap();
    duct::cmd!("cp", "-rL", pinned, mirror).run().unwrap();
    let terraform = Terraform::new(&sandbox, "terraform", "root");
    terraform.run("init -plugin-dir=../plugins").succeeds();

    terraform.run("test").succeeds().prints("1 passed");
    assert!(rancher.server.requests().iter().any(|request| request.path == "/v3/nodes"));
    rancher.play(vec![Cluster { removed: true, ..ready }]);
    terraform.run("test").exits(1).says("local-exec provisioner error");
}
