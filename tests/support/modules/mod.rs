//! Modules of our own, built as the gcloud module's releases are, and a tree to install them in.

use serde_json::json;

use super::sandbox::Sandbox;

pub const OVERRIDE: &str = "gkehook_override.tf";
pub const CHOICE_SCRIPT: &str =
    "#!/bin/sh\necho \"{\\\"download\\\": \\\"$GCLOUD_TF_DOWNLOAD\\\"}\"\n";
const CLI: &str = include_str!("cli.tf");

/// A module of neither family, with one hook.
pub const OTHER: &str = r#"
resource "terraform_data" "hook" {
  provisioner "local-exec" {
    command = "echo other > other.log"
  }
}
"#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// 1.0 to 1.2: no script, a cache folder even with no download, and no URL kept for destroy.
    Early,
    /// 1.3 and 1.4: one resource runs both commands.
    Middle,
    /// 2.0 to 4.0
    Current,
}

impl Layout {
    pub const ALL: [Self; 3] = [Self::Early, Self::Middle, Self::Current];

    pub fn text(self) -> String {
        match self {
            Self::Current => CLI.to_owned(),
            Self::Middle => {
                without(CLI, "}\n\nresource \"null_resource\" \"last\"", "  provisioner")
                    .replace(
                        "on_create = var.on_create",
                        "on_create = var.on_create\n    on_destroy = var.on_destroy",
                    )
                    .replace("null_resource.last", "null_resource.run")
            }
            Self::Early => {
                let text = without(&Self::Middle.text(), "data \"external\"", "locals");
                let text = without(&text, "data.external.choice", "var.skip_download");
                let text = without(&text, "local.offline ? \"\"", "\"${path.module}/cache");
                text.replace("text = local.restore", "text = local.unpack")
            }
        }
    }
}

/// `text` less the part from `start` up to the next `end`.
fn without(text: &str, start: &str, end: &str) -> String {
    let (before, rest) = text.split_at(text.find(start).unwrap());
    format!("{before}{}", &rest[rest.find(end).unwrap()..])
}

/// Writes what `init` would for these keys and folders.
pub fn write_manifest(sandbox: &Sandbox, data_dir: &str, modules: &[(&str, &str)]) {
    let records =
        [("", ".")].iter().chain(modules).map(|(key, dir)| json!({"Key": key, "Dir": dir}));
    let manifest = json!({ "Modules": records.collect::<Vec<_>>() });
    sandbox.write(&format!("{data_dir}/modules/modules.json"), manifest.to_string());
}

/// An SDK whose gcloud prints `downloaded`. It needs no shell.
pub fn sdk_archive() -> Vec<u8> {
    super::archives::tar(&[
        ("google-cloud-sdk/VERSION", "1.0.0\n"),
        ("google-cloud-sdk/bin/gcloud", "#!/bin/echo downloaded\n"),
        ("google-cloud-sdk/bin/gcloud.cmd", "@echo downloaded\r\n"),
    ])
}
