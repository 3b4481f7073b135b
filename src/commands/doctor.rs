use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::Outcome;
use super::identity::IdentityArgs;
use super::timing::positive_duration;
use crate::doctor::{self, Check, Request, Status};
use crate::google::identity::Order;
use crate::system::log::{ASIDE, BAD, BUSY, GOOD};
use crate::system::runtime;
use crate::wait::Deadline;

/// Tell why a hook would fail on this machine; exits 1 only if one would
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook doctor --project acme")]
pub struct Args {
    /// The root module whose installed modules to check
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// The project to try the GKE API on [default: the provider's variables, then gcloud's project]
    #[arg(long)]
    project: Option<String>,
    /// How long Google may take to answer
    #[arg(long, value_name = "DURATION", value_parser = positive_duration, default_value = "15s")]
    timeout: Duration,
    #[command(flatten)]
    identity: IdentityArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let request = Request {
            identity: self.identity.options(Order::Terraform),
            project: self.project,
            dir: &self.dir,
            deadline: Deadline::after(self.timeout),
        };
        let checks = runtime::block_on(async { Ok(doctor::examine(request).await) })?;
        let is_broken = checks.iter().any(|check| check.status == Status::Error);
        let text: String = checks.iter().map(lines).collect();
        Ok(Outcome::judged(text, is_broken, json!({ "ok": !is_broken, "checks": checks })))
    }
}

fn lines(check: &Check) -> String {
    let (style, word) = match check.status {
        Status::Ok => (GOOD, "ok"),
        Status::Warning => (BUSY, "warning"),
        Status::Error => (BAD, "error"),
    };
    let mut text = format!("{style}{word:<8}{style:#}{:<15}{}\n", check.name, check.message);
    if !check.fix.is_empty() {
        text += &format!("{:23}{ASIDE}fix:{ASIDE:#} {}\n", "", check.fix);
    }
    text
}
