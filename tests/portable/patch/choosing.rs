//! Which folders are written to, and which are not.

use super::*;
use crate::support::modules::OTHER;

#[test]
fn every_layout_is_patched_however_deep_it_is_called() {
    for layout in Layout::ALL {
        let sandbox = calling(&call("inner", ""), "");
        let inner = ".terraform/modules/cli.inner";
        sandbox.write(&format!("{inner}/main.tf"), layout.text());
        write_manifest(&sandbox, ".terraform", &[("cli", CLI), ("cli.inner", inner)]);
        let run = sandbox.run("patch").succeeds().prints("patched     module.cli.module.inner: ");
        run.prints("after each `terraform init`, and before `plan`");
        assert!(is_patched(&sandbox, inner) && !is_patched(&sandbox, CLI));
        assert_eq!(sandbox.read(&format!("{inner}/main.tf")), layout.text());
    }
}

#[test]
fn another_module_is_listed_until_it_is_opted_in_and_then_stays_patched() {
    let sandbox = calling(OTHER, "");
    sandbox.run("patch").succeeds().prints("add --module module.cli").prints("Nothing to patch");
    sandbox.run("patch --check").succeeds();
    assert!(!is_patched(&sandbox, CLI));
    sandbox.run("patch --module module.clo").fails(2, "did you mean module.cli?");
    sandbox.gkehook(&["patch", "--module", "module.cli[\"a.b\"]"]).succeeds().prints("patched ");
    sandbox.run("patch").succeeds().prints("up to date");
}

#[test]
fn the_users_own_folders_are_written_only_on_request() {
    let sandbox = installed();
    sandbox.write("hook.tf", OTHER);
    sandbox.write("vendor/main.tf", Layout::Current.text());
    write_manifest(&sandbox, ".terraform", &[("cli", "vendor")]);
    sandbox.run("patch").succeeds().prints("root: 1 shell hook in your own source; add --root");
    assert!(!is_patched(&sandbox, ".") && !is_patched(&sandbox, "vendor"));
    sandbox.run("patch --root --module cli").succeeds();
    assert!(is_patched(&sandbox, "."));
    assert!(sandbox.read(&override_in("vendor")).contains("module-step"));
}

#[cfg(unix)]
#[test]
fn a_symlink_does_not_lead_the_patch_into_the_users_source() {
    let sandbox = installed();
    std::fs::rename(sandbox.path(CLI), sandbox.path("mine")).unwrap();
    std::os::unix::fs::symlink(sandbox.path("mine"), sandbox.path(CLI)).unwrap();
    sandbox.run("patch").succeeds().prints("in your own source");
    assert!(!is_patched(&sandbox, "mine"));

    std::os::unix::fs::symlink("../main.tf", sandbox.path(&override_in("mine"))).unwrap();
    sandbox.run("patch --module cli").exits(1).prints("did not write");
    assert_eq!(sandbox.read("main.tf"), call("cli", ""));
}

#[test]
fn a_terragrunt_cache_implies_the_root_and_holds_no_source_of_the_users() {
    let sandbox = Sandbox::new();
    let root = ".terragrunt-cache/a/b/live";
    sandbox.write(&format!("{root}/main.tf"), call("cli", "") + OTHER);
    sandbox.write(".terragrunt-cache/a/b/cli/main.tf", Layout::Current.text());
    write_manifest(&sandbox, &format!("{root}/.terraform"), &[("cli", "../cli")]);
    sandbox.gkehook(&["patch", root]).succeeds();
    assert!(is_patched(&sandbox, root) && is_patched(&sandbox, ".terragrunt-cache/a/b/cli"));
}

#[test]
fn tf_data_dir_is_honoured() {
    let mut sandbox = installed();
    sandbox.set("TF_DATA_DIR", "my data").run("patch").fails(1, "terraform init");
    sandbox.write("my data/modules/cli/main.tf", Layout::Current.text());
    write_manifest(&sandbox, "my data", &[("cli", "my data\\modules\\cli")]);
    sandbox.run("patch").succeeds();
    assert!(is_patched(&sandbox, "my data/modules/cli") && !is_patched(&sandbox, CLI));
}

#[test]
fn the_manifest_of_terraform_0_11_is_read() {
    let sandbox = calling(&call("inner", ""), "");
    let inner = ".terraform/modules/8cdc/sub";
    sandbox.write(&format!("{inner}/main.tf"), Layout::Early.text());
    let manifest = serde_json::json!({"Modules": [
        {"Key": "1.cli;a.b/c", "Dir": CLI, "Root": ""},
        {"Key": "1.cli;a.b/c|inner;d.e//sub", "Dir": ".terraform/modules/8cdc", "Root": "sub"},
    ]});
    sandbox.write(".terraform/modules/modules.json", manifest.to_string());
    sandbox.run("patch").succeeds().prints("module.cli.module.inner");
    assert!(is_patched(&sandbox, inner));
}

#[test]
fn calls_that_share_a_folder_get_one_override_that_favours_neither() {
    let sandbox = installed();
    sandbox.write("more.tf", call("twin", "key_file = \"twin.json\""));
    write_manifest(&sandbox, ".terraform", &[("cli", CLI), ("twin", CLI)]);
    sandbox.run("patch").succeeds().prints("module.cli, module.twin:");
    let text = sandbox.read(&override_in(CLI));
    assert!(text.contains("--identity=unknown") && text.contains("--shared"), "{text}");
}

#[test]
fn a_root_with_no_modules_needs_no_init_and_one_with_modules_does() {
    let sandbox = Sandbox::new();
    sandbox.run("patch").fails(1, "no Terraform files");
    sandbox.run("patch nowhere").fails(1, "cannot open the folder nowhere");
    sandbox.write("main.tf", "# module \"commented\" {}\n");
    sandbox.run("patch").succeeds().prints("Nothing to patch");
    sandbox.write("more.tf.json", r#"{"module": {"cli": {"source": "a/b/c"}}}"#);
    sandbox.run("patch").fails(1, "module.cli is called but not installed").says("terraform init");
    write_manifest(&sandbox, ".terraform", &[("cli", CLI)]);
    sandbox.run("patch --check").fails(1, "terraform init");
    sandbox.write(&format!("{CLI}/main.tf"), Layout::Current.text());
    assert!(patched(&sandbox).contains("--identity=unknown"));
    sandbox.write(".terraform/modules/modules.json", "{\"Modules\": [");
    sandbox.run("patch").fails(1, "cannot parse").says("hint:");
}

#[test]
fn a_module_that_cannot_be_patched_faithfully_is_left_alone_and_the_rest_are_patched() {
    let touch = "resource \"null_resource\" \"run\" {\n  count = 2\n}\n";
    for (file, text, reason) in [
        ("override.tf", touch, "override.tf overrides resource \"null_resource\" \"run\" too"),
        ("a_override.tf", "locals {\n  bin_abs = 1\n}\n", "overrides local.bin_abs too"),
        ("z_override.tf.json", r#"{"resource": {"null_resource": {"run": {}}}}"#, "overrides"),
        ("more.tf.json", r#"{"provisioner": {"local-exec": {}}}"#, "is not a .tf file"),
        ("broken.tf", "provisioner \"local-exec\" {", "does not parse at line 1"),
        (OVERRIDE, "# Mine.\n", "gkehook did not write"),
    ] {
        let (sandbox, good) = (installed(), ".terraform/modules/good");
        sandbox.write("more.tf", call("good", ""));
        sandbox.write(&format!("{good}/main.tf"), Layout::Current.text());
        sandbox.write(&format!("{good}/override.tf"), "variable \"on_create\" {}\n");
        write_manifest(&sandbox, ".terraform", &[("cli", CLI), ("good", good)]);
        sandbox.write(&format!("{CLI}/{file}"), text);
        sandbox.run("patch").exits(1).prints("left alone  module.cli: ").prints(reason);
        assert!(is_patched(&sandbox, good));
        assert_eq!(is_patched(&sandbox, CLI), file == OVERRIDE);
        sandbox.run("patch --undo").succeeds();
        assert_eq!(sandbox.read(&format!("{CLI}/{file}")), text);
    }
}
