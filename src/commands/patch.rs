use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use crate::system::log::{self, ASIDE, BAD, BUSY, GOOD};
use crate::terraform::patch::{self, CrlfHeredoc, Folder, Request, Status, Survey};

/// Make installed Terraform modules call gkehook instead of bash
///
/// Writes one gkehook_override.tf into each installed copy of the gcloud and GKE modules and of
/// their forks. Run it after each `terraform init`, and before `plan`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook patch --module module.project_factory")]
pub struct Args {
    /// The root module's folder; TF_DATA_DIR is honoured
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Also patch this module, such as module.a.module.b, even in your own source (repeatable)
    #[arg(long = "module", value_name = "ADDRESS")]
    modules: Vec<String>,
    /// Also patch the root module (implied in a Terragrunt cache)
    #[arg(long)]
    root: bool,
    /// The gkehook for hooks to call, relative to the root [default: on PATH, or else this one]
    #[arg(long, value_name = "PATH")]
    program: Option<String>,
    /// Change nothing; exit 1 if a patch is missing or stale, or its program is gone
    #[arg(long)]
    check: bool,
    /// Remove every override that patch wrote
    #[arg(long, conflicts_with_all = ["check", "modules", "root", "program"])]
    undo: bool,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let Self { dir, modules, root, program, check, undo } = self;
        let mut survey = if undo {
            patch::undo(&dir)?
        } else {
            patch::survey(&Request { dir, modules, root, program, keep_program: check })?
        };
        if !check {
            survey.write();
        }
        survey.crlf_heredocs.iter().for_each(warn_of_crlf);
        let failed = survey.needing_patch().chain(survey.refused()).next().is_some();
        let text = survey.modules.iter().map(line).collect::<String>() + &advice(&survey, undo);
        Ok(Outcome::judged(text, failed, survey))
    }
}

fn line(folder: &Folder) -> String {
    let hooks = match folder.hooks {
        0 => "values that reach hooks".to_owned(),
        1 => "1 shell hook".to_owned(),
        many => format!("{many} shell hooks"),
    };
    let (style, word, detail) = match folder.status {
        Status::Patched => (GOOD, "patched", hooks),
        Status::Current => (GOOD, "up to date", hooks),
        Status::Removed => (GOOD, "removed", "its override".to_owned()),
        Status::Missing => (BUSY, "missing", hooks),
        Status::Stale => (BUSY, "stale", hooks),
        Status::ProgramGone => {
            (BUSY, "broken", format!("{} is gone", folder.program.as_deref().unwrap_or_default()))
        }
        Status::Refused => (BAD, "left alone", folder.reason.clone().unwrap_or_default()),
        Status::NotChosen => {
            let what = if folder.hooks == 0 { "shell hooks" } else { &hooks };
            let whose = if folder.is_own_source { " in your own source" } else { "" };
            let flag = match folder.addresses[0].as_str() {
                "root" => "--root".to_owned(),
                address => format!("--module {address}"),
            };
            (ASIDE, "skipped", format!("{what}{whose}; add {flag} to patch it"))
        }
    };
    format!("{style}{word:<10}{style:#}  {}: {detail}\n", folder.addresses.join(", "))
}

fn advice(survey: &Survey, undo: bool) -> String {
    let any = |status| survey.modules.iter().any(|folder| folder.status == status);
    let mut lines = Vec::new();
    if survey.modules.iter().all(|folder| folder.status == Status::NotChosen) {
        lines.push(if undo { "Nothing to undo." } else { "Nothing to patch." });
    }
    if survey.modules.iter().any(|folder| folder.every_machine_must_patch) {
        lines.push(
            "A module here may download the SDK, and stores its folder in the state: every machine \
             must patch, or an unpatched plan will replace hooks and run their destroy commands.",
        );
    }
    if survey.needing_patch().next().is_some() {
        lines.push("Run `gkehook patch` now, and after each `terraform init`, before `plan`.");
    } else if any(Status::Patched) || any(Status::Current) {
        lines.push("Run `gkehook patch` after each `terraform init`, and before `plan`.");
    }
    if any(Status::Refused) {
        lines.push(
            "A module that is left alone still needs bash: remove the cause, and patch again.",
        );
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn warn_of_crlf(heredoc: &CrlfHeredoc) {
    let cure = if heredoc.is_own_source {
        "save it with LF, and add `*.tf text eol=lf` to .gitattributes"
    } else {
        "run `git config --global core.autocrlf false`, and install the module again"
    };
    log::warn(format_args!(
        "{}:{} has a heredoc with CRLF line ends, so its value differs from a Linux checkout's, \
         which can replace a hook and run its destroy command: {cure}",
        heredoc.file, heredoc.line
    ));
}
