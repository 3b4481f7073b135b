//! Where the programs that hooks call are.

use std::path::Path;

use super::{Check, Status};
use crate::system::process;

pub fn examine() -> Vec<Check> {
    let warn = |name, message: &str, fix: &str| Check::new(name, Status::Warning, message, fix);
    let find = |name: &'static str, programs: &[&str], if_missing: Check| {
        let found = programs.iter().find_map(|program| process::find(program).ok());
        match found {
            Some(path) if name == "bash" && is_wsl_launcher(&path) => warn(
                name,
                &format!(
                    "{} is only WSL's launcher, which sees another file system",
                    path.display()
                ),
                "use `gkehook patch`, or interpreter = [\"gkehook\", \"sh\"]",
            ),
            Some(path) => Check::ok(name, path.display().to_string()),
            None => if_missing,
        }
    };
    let missing = "not on PATH";
    vec![
        find(
            "gkehook",
            &["gkehook"],
            warn(
                "gkehook",
                "not on PATH, so a hook must name its full path",
                "add its folder to PATH",
            ),
        ),
        find(
            "terraform",
            &["terraform", "tofu"],
            warn("terraform", missing, "install Terraform or OpenTofu"),
        ),
        find(
            "gcloud",
            &["gcloud"],
            Check::ok(
                "gcloud",
                "not on PATH; only hooks that run it need it (`gkehook sdk install`)",
            ),
        ),
        find("kubectl", &["kubectl"], warn("kubectl", missing, "install it, if any hook runs it")),
        find("bash", &["bash"], Check::ok("bash", "not on PATH; gkehook does not need it")),
    ]
}

fn is_wsl_launcher(bash: &Path) -> bool {
    let folder = bash.parent().and_then(Path::file_name).unwrap_or_default();
    ["System32", "WindowsApps"].iter().any(|name| folder.eq_ignore_ascii_case(name))
}
