use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Outcome;
use super::identity::IdentityArgs;
use super::timing::Timeout;
use crate::google::config::providers_project;
use crate::preflight::{self, live, render};
use crate::system::{runtime, text};
use crate::terraform::plan;

/// Check a Terraform plan for what GKE would refuse only minutes into the apply
///
/// Exits 1 if it finds an error. It needs no network and no credentials, except with --live.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook preflight tfplan --strict --ignore shell-hook")]
pub struct Args {
    /// A saved plan, the output of `terraform show -json`, or - for that output on stdin
    plan: PathBuf,
    /// Also ask the project about versions, service accounts and existing subnets
    #[arg(long)]
    live: bool,
    /// Exit 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// Drop a rule; repeat it, or separate rules with commas
    #[arg(long, value_name = "RULE", value_delimiter = ',', value_parser = rule)]
    ignore: Vec<String>,
    /// How to print the findings
    #[arg(long, default_value = "text")]
    format: Format,
    /// The program that converts a saved plan [default: terraform, then tofu]
    #[arg(long, value_name = "PROGRAM")]
    terraform: Option<OsString>,
    /// With --live, the project where the plan shows none [default: the provider's variables]
    #[arg(long)]
    project: Option<String>,
    #[command(flatten)]
    timeout: Timeout,
    #[command(flatten)]
    identity: IdentityArgs,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Format {
    /// For a person
    Text,
    /// Annotations for GitHub Actions
    Github,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        // Outside the runtime, so that Ctrl-C also ends a read of stdin.
        let plan = plan::read(&self.plan, self.terraform.as_deref(), preflight::reads_values_of)?;
        let report =
            if self.live { self.live(&plan)? } else { preflight::check(&plan, &self.ignore) };
        // The process is about to end, and freeing a huge plan takes a tenth of the run.
        std::mem::forget(plan);
        let text = match self.format {
            Format::Text => render::text(&report),
            Format::Github => render::github(&report),
        };
        Ok(Outcome::judged(text, report.fails(self.strict), report))
    }

    fn live(&self, plan: &plan::Plan) -> Result<preflight::Report> {
        let deadline = self.timeout.start();
        let google = self.identity.google()?;
        let project = providers_project(self.project.as_deref()).map(|setting| setting.value);
        runtime::block_on(async {
            Ok(live::check(plan, &self.ignore, &google, project, deadline).await)
        })
    }
}

fn rule(name: &str) -> Result<String> {
    match text::nearest(name, preflight::rule_ids()) {
        Some(nearest) if nearest != name => {
            bail!("no rule has that name; the nearest is {nearest}")
        }
        _ => Ok(name.to_owned()),
    }
}
