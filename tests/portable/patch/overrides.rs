//! What an override says.

use super::*;
use crate::support::as_windows_saves;

/// Overrides outlive the gkehook that wrote them. If this changes, the old text must still run.
#[test]
fn the_stored_format_is_pinned() {
    let arguments = "key_file = \"${path.module}/key.json\"\nskip_download = false";
    let text = patched(&calling(&Layout::Current.text(), arguments));
    assert!(text == include_str!("pinned_override.txt"), "{text}");
}

#[test]
fn a_module_saved_on_windows_gets_the_same_override() {
    let sandbox = installed();
    patched(&sandbox);
    let manifest = sandbox.read(".terraform/modules/modules.json");
    let saved = as_windows_saves(&Layout::Current.text()).into_iter();
    for (module, manifest) in saved.zip(as_windows_saves(&manifest)) {
        sandbox.write(&format!("{CLI}/main.tf"), module);
        sandbox.write(".terraform/modules/modules.json", manifest);
        assert_eq!(sandbox.run("patch --check").succeeds().stderr, "");
    }
}

#[test]
fn crlf_heredocs_in_the_users_own_files_are_reported_with_the_cure() {
    let sandbox = installed();
    let main = call("cli", "on_destroy = <<-EOT\n  echo bye\n  EOT");
    sandbox.write("main.tf", &main);
    assert_eq!(sandbox.run("patch").succeeds().stderr, "");
    sandbox.write("main.tf", main.replace('\n', "\r\n"));
    sandbox.write("prod.tfvars", "text = <<EOT\r\nbye\r\nEOT\r\n");
    let run = sandbox.run("patch").succeeds().says("main.tf:3 has a heredoc with CRLF");
    run.says("prod.tfvars:1 ").says("*.tf text eol=lf");
}

#[test]
fn every_machine_must_patch_only_where_the_state_holds_a_folder() {
    for (layout, arguments, must) in [
        (Layout::Current, "", false),
        (Layout::Middle, "skip_download = true", false),
        (Layout::Current, "skip_download = false", true),
        (Layout::Current, "skip_download = var.from_outside", true),
        (Layout::Early, "", true),
    ] {
        let run = calling(&layout.text(), arguments).run("patch").succeeds();
        assert_eq!(run.stdout.contains("every machine must patch"), must, "{layout:?} {arguments}");
    }
    installed().set("GCLOUD_TF_DOWNLOAD", "always").run("patch").prints("every machine must");
}

#[test]
fn a_destroy_hook_is_told_the_identity_that_the_configuration_gives() {
    for (arguments, identity) in [
        ("", "none"),
        ("key_file = \"${path.root}/a b.json\"", "file:./a b.json"),
        ("key_in_variable = true", "variable"),
        ("key_in_variable = true\nactivate = false", "none"),
        ("key_file = var.key", "unknown"),
        ("key_file = local.circle", "unknown"),
    ] {
        let sandbox = calling(&Layout::Current.text(), arguments);
        let more = "variable \"key\" { default = \"\" }\nlocals {\n circle = local.circle\n}\n";
        sandbox.write("more.tf", more);
        assert!(patched(&sandbox).contains(&format!("\"--identity={identity}\"")), "{arguments}");
    }
}

#[test]
fn a_forks_own_settings_are_kept() {
    let fork = r#"
resource "null_resource" "forked" {
  triggers = { where = abspath(path.module), sum = sha1(file("${path.module}/x.sh")) }
  lifecycle {
    ignore_changes = [triggers["own"]]
  }
  provisioner "file" {
    content = "first"
  }
  provisioner "local-exec" {
    command     = "Get-Date"
    interpreter = ["pwsh", "-c"]
  }
  provisioner "local-exec" {
    when    = "destroy"
    command = "${path.module}/scripts/wait-for-cluster.sh acme prod"
  }
}
module "inner" {
  source = "./inner"
  text   = <<EOT
bye
EOT
}
"#;
    let sandbox = calling(&(Layout::Current.text() + fork), "");
    let inner = format!("{CLI}/inner");
    sandbox.write(&format!("{inner}/main.tf"), Layout::Current.text());
    write_manifest(&sandbox, ".terraform", &[("cli", CLI), ("cli.inner", &inner)]);
    let text = patched(&sandbox);
    let mut rest = text.as_str();
    for expected in [
        r#"sha1(replace(file("${path.module}/x.sh"), "\r\n", "\n"))"#,
        r#"ignore_changes = [triggers["own"], triggers["where"]]"#,
        "provisioner \"file\" {\n    content = \"first\"\n  }",
        r#"interpreter = ["pwsh", "-c"]"#,
        r#"interpreter = ["gkehook", "sh", "--until=idle", "-c"]"#,
        "module \"inner\" {\n  text   = <<EOT\nbye\nEOT\n}",
    ] {
        rest = rest.split_once(expected).unwrap_or_else(|| panic!("no {expected} in {rest}")).1;
    }
}
