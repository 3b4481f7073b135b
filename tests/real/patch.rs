//! Patched modules under real Terraform and OpenTofu, with no shell, gcloud or coreutils.

use crate::support::archives;
use crate::support::gke::{self, Gke};
use crate::support::lab::{ENGINES, Terraform};
use crate::support::modules::{CHOICE_SCRIPT, Layout, OVERRIDE, sdk_archive};
use crate::support::sandbox::{Run, Sandbox};
use crate::support::server::{Response, Server};

const LOG_HOOKS: &str = r#"
  on_create  = "echo created >> ../hooks.log"
  on_destroy = "echo destroyed >> ../hooks.log"
"#;

/// One checkout of a root that calls `cli`. All of a sandbox's checkouts share one state.
struct Checkout<'a>(Terraform<'a>);

impl<'a> Checkout<'a> {
    fn new(sandbox: &'a Sandbox, engine: &'a str, name: &str, module: &str, given: &str) -> Self {
        let files = [("main.tf", module), ("scripts/choice.sh", CHOICE_SCRIPT)];
        let source = sandbox.write("cli.tar.gz", archives::tar(&files));
        let root = format!(
            "terraform {{\n backend \"local\" {{ path = \"../shared.tfstate\" }}\n}}\n\
             module \"cli\" {{\n source = \"file://{}\"\n{given}\n}}\n",
            source.display()
        );
        sandbox.write(&format!("{name}/main.tf"), root);
        let terraform = Terraform::new(sandbox, engine, name);
        terraform.init();
        Self(terraform)
    }

    fn patch(&self, options: &[&str]) -> Run {
        self.0.sandbox.gkehook(&[&["patch", self.0.folder.to_str().unwrap()], options].concat())
    }

    fn patched(mut self) -> Self {
        self.patch(&[]).succeeds();
        self.0.has_shell = false;
        self
    }

    /// As Git for Windows checks it out, with a drive letter before what `abspath` returns.
    fn patched_on_windows(self) -> Self {
        let edit = |file: &str, change: &dyn Fn(String) -> String| {
            let path = self.0.folder.join(".terraform/modules/cli").join(file);
            std::fs::write(&path, change(std::fs::read_to_string(&path).unwrap())).unwrap();
        };
        for file in ["main.tf", "scripts/choice.sh"] {
            edit(file, &|text| text.replace('\n', "\r\n"));
        }
        self.patch(&[]).succeeds();
        for file in ["main.tf", OVERRIDE] {
            edit(file, &|text| text.replace("abspath(local.bin)", "\"C:${abspath(local.bin)}\""));
        }
        Self(Terraform { has_shell: false, ..self.0 })
    }
}

fn each_layout_and_engine(test: impl Fn(Layout, &str)) {
    Layout::ALL.into_iter().for_each(|layout| ENGINES.iter().for_each(|e| test(layout, e)));
}

fn with_key_in_variable() -> (Sandbox, String) {
    let mut sandbox = Sandbox::new();
    sandbox.set("GOOGLE_CREDENTIALS", "{\"key\": \"SECRET-marker\"}");
    (sandbox, format!("{LOG_HOOKS}key_in_variable = true\n"))
}

fn mirror() -> (Server, String) {
    let server = Server::http(|_| Response::new(200, "application/gzip", sdk_archive()));
    let urls = format!("sdk_url = \"{0}/sdk.tar.gz\"\njq_url = \"{0}/jq\"\n", server.url);
    (server, urls + "skip_download = false\n")
}

#[test]
fn state_made_unpatched_on_linux_is_unchanged_and_destroyed_on_windows() {
    each_layout_and_engine(|layout, engine| {
        let (sandbox, given) = with_key_in_variable();
        let given = given + "activate = false";
        let linux = Checkout::new(&sandbox, engine, "linux", &layout.text(), &given);
        linux.0.apply();
        let windows = Checkout::new(&sandbox, engine, "windows", &layout.text(), &given);
        let windows = windows.patched_on_windows();
        windows.0.assert_no_diff();
        windows.0.destroy();
        assert_eq!(sandbox.read("hooks.log"), "created\ndestroyed\n");
    });
}

#[test]
fn state_made_on_windows_is_unchanged_on_linux_even_for_a_teammate_without_gkehook() {
    each_layout_and_engine(|layout, engine| {
        let (sandbox, given) = with_key_in_variable();
        let checkout = |name| Checkout::new(&sandbox, engine, name, &layout.text(), &given);
        checkout("windows").patched_on_windows().0.apply().hides("SECRET");
        assert_eq!(sandbox.read("hooks.log"), "created\n");
        assert_eq!(sandbox.files_holding("SECRET").len(), 0);
        let linux = checkout("linux");
        // The first layout stores its folder even with no download.
        let linux = if layout == Layout::Early { linux.patched() } else { linux };
        linux.0.assert_no_diff();
    });
}

#[test]
fn a_new_runner_has_an_empty_plan_and_destroys_with_a_downloaded_sdk() {
    for (layout, engine) in Layout::ALL.into_iter().zip(ENGINES.iter().cycle()) {
        let (sandbox, (_mirror, given)) = (Sandbox::new(), mirror());
        let given =
            given + "on_create = \"gcloud > ../created\"\non_destroy = \"gcloud > ../gone\"";
        let checkout = |name| Checkout::new(&sandbox, engine, name, &layout.text(), &given);
        checkout("a").patched().0.apply();
        std::fs::remove_dir_all(sandbox.path("a")).unwrap();
        let fresh = checkout("fresh runner").patched();
        fresh.0.assert_no_diff();
        fresh.0.destroy();
        assert!(sandbox.read("created").starts_with("downloaded"));
        assert!(sandbox.read("gone").contains("fresh runner"), "{}", sandbox.read("gone"));
    }
}

#[test]
fn state_that_the_modules_own_download_made_is_destroyed_on_a_fresh_runner() {
    let (mut sandbox, (_mirror, given)) = (Sandbox::new(), mirror());
    let (module, given) = (Layout::Current.text(), given + "on_destroy = \"gcloud > ../gone\"");
    let bare_path = sandbox.env["PATH"].clone();
    sandbox.add_to_path("/usr/bin");
    let old = Checkout::new(&sandbox, "terraform", "old", &module, &given);
    old.0.apply();
    old.patched().0.assert_no_diff();
    sandbox.set("PATH", bare_path);
    let fresh = Checkout::new(&sandbox, "terraform", "fresh", &module, &given).patched();
    fresh.0.assert_no_diff();
    fresh.0.destroy();
    assert!(sandbox.read("gone").contains("/fresh/"), "{}", sandbox.read("gone"));
}

#[test]
fn with_no_gcloud_the_wait_acts_as_the_modules_key_and_not_as_terraform() {
    let gke = Gke::start([gke::cluster("prod", "RUNNING")]);
    let token = serde_json::json!({"access_token": "given", "expires_in": 3600});
    gke.route(move |asked| (asked.path == "/token").then(|| Response::json(200, token.clone())));
    let key = serde_json::json!({
        "type": "authorized_user", "client_id": "a", "client_secret": "b", "refresh_token": "c",
        "token_uri": format!("{}/token", gke.server.url),
    });
    let mut sandbox = gke.sandbox();
    sandbox.set("CLOUDSDK_AUTH_ACCESS_TOKEN", "someone-else").write("key.json", key.to_string());
    // With no location at destroy, as a state from before that argument has it.
    let given = r#"
      key_file   = format("../%s", "key.json")
      on_create  = "gkehook wait-for-cluster acme prod europe-west1"
      on_destroy = "gkehook wait-for-cluster acme prod"
    "#;
    let checkout = |name| Checkout::new(&sandbox, "tofu", name, &Layout::Current.text(), given);
    checkout("a").patched().0.apply();
    let at_create = gke.server.requests().len();
    checkout("b").patched().0.destroy();
    assert!(gke.server.requests().len() > at_create);
    assert_eq!(gke.tokens(), ["given"]);
}

#[test]
fn an_opted_in_hook_keeps_its_settings_its_quoting_and_its_order_with_a_carried_program() {
    let module = r#"
resource "terraform_data" "hooks" {
  provisioner "local-exec" {
    command    = "echo first >> ../hooks.log; exit 1"
    on_failure = continue
  }
  provisioner "local-exec" {
    command     = <<-EOT
      printf '%s|' "$WHO" "a b" '{"patch": [1]}' "foo ' bar" \
        continued >> hooks.log
    EOT
    environment = { WHO = "second" }
    working_dir = ".."
  }
  provisioner "local-exec" {
    when        = destroy
    command     = "${path.module}/scripts/choice.sh >> ../hooks.log"
    interpreter = ["/bin/bash", "-c"]
  }
}
"#;
    let sandbox = Sandbox::new();
    let mut root = Checkout::new(&sandbox, "terraform", "a", &module.replace('\n', "\r\n"), "");
    std::fs::rename(sandbox.path("bin/gkehook"), sandbox.path("a/gkehook")).unwrap();
    let options = ["--module", "module.cli", "--program", "gkehook"];
    root.patch(&options).succeeds();
    root.0.init();
    root.patch(&["--check"]).succeeds();
    root.0.has_shell = false;
    root.0.apply();
    root.0.destroy();
    let expected = "first\nsecond|a b|{\"patch\": [1]}|foo ' bar|continued|{\"download\": \"\"}\n";
    assert_eq!(sandbox.read("hooks.log"), expected);
}

#[test]
fn an_upgrade_deletes_the_override_and_only_a_patched_module_plans_with_no_shell() {
    let sandbox = Sandbox::new();
    let root = Checkout::new(&sandbox, "terraform", "a", &Layout::Current.text(), "").patched();
    root.0.run("plan").succeeds();
    root.0.run("get -update").succeeds();
    root.patch(&["--check"]).exits(1).prints("missing");
    root.0.run("plan").exits(1).says("choice.sh");
}
