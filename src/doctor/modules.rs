//! Which installed modules need `gkehook patch`.

use std::path::Path;

use super::{Check, Status};
use crate::system::process;
use crate::terraform::patch::{self, Folder, Request};

pub fn examine(dir: &Path) -> Vec<Check> {
    let survey = match patch::survey(&Request::of(dir)) {
        Ok(survey) => survey,
        Err(error) => {
            return vec![Check::of_error(
                "modules",
                Status::Warning,
                error,
                "run doctor in a root module's folder",
            )];
        }
    };
    let scripts_can_run = std::env::consts::FAMILY == "unix" && process::find("bash").is_ok();
    let unpatched = if scripts_can_run { Status::Warning } else { Status::Error };
    let names = |folders: &[&Folder]| {
        folders.iter().flat_map(|folder| folder.addresses.clone()).collect::<Vec<_>>().join(", ")
    };
    let (broken, due): (Vec<_>, Vec<_>) =
        survey.needing_patch().partition(|folder| folder.status == patch::Status::ProgramGone);
    let mut checks = Vec::new();
    for (folders, status, what) in [
        (broken, Status::Error, "patched to call a program that is gone"),
        (due, unpatched, "not patched, or the patch is stale"),
    ] {
        if !folders.is_empty() {
            checks.push(Check::new(
                "modules",
                status,
                format!("{what}: {}", names(&folders)),
                "run `gkehook patch`",
            ));
        }
    }
    checks.extend(survey.refused().map(|folder| {
        let message = format!(
            "{} cannot be patched: {}",
            names(&[folder]),
            folder.reason.as_deref().unwrap_or_default()
        );
        Check::new("modules", unpatched, message, "remove the cause, and run `gkehook patch`")
    }));
    if checks.is_empty() {
        checks.push(Check::ok("modules", "none here needs `gkehook patch`"));
    }
    checks
}
