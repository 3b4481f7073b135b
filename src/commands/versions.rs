use anyhow::{Context, Result};

use super::Outcome;
use super::identity::IdentityArgs;
use super::timing::Timeout;
use crate::google::versions::{self, Offer, Version};
use crate::system::problem::Problem;
use crate::system::runtime;
use crate::wait::retry;

/// Resolve the newest GKE version that suits both the control plane and the nodes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    gkehook versions --project acme --location us-central1 --prefix 1.33 --channel regular")]
pub struct Args {
    /// The project to ask [default: the provider's variables, then gcloud's project]
    #[arg(long)]
    project: Option<String>,
    /// The cluster's region or zone, as each has versions of its own
    #[arg(long, visible_aliases = ["region", "zone"])]
    location: String,
    /// Whole numbers that the version starts with, such as 1.33 or 1.33.2
    #[arg(long)]
    prefix: Option<Version>,
    /// Choose from this release channel; unspecified is no channel
    #[arg(long, ignore_case = true, value_parser = ["rapid", "regular", "stable", "extended", "unspecified"])]
    channel: Option<String>,
    #[command(flatten)]
    timeout: Timeout,
    #[command(flatten)]
    identity: IdentityArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let deadline = self.timeout.start();
        let google = self.identity.google()?;
        let project = google.config.project(self.project.as_deref()).ok_or_else(|| {
            Problem::usage("no project is set").hint("pass --project, or set GOOGLE_PROJECT")
        })?;
        let location = &self.location;
        let ask = async || versions::server_config(&google, &project.value, location).await;
        let offer: Offer = runtime::block_on(retry("listing GKE's versions", deadline, ask))?;
        let channel = self.channel.map(|name| name.to_lowercase());
        let found = offer
            .resolve(self.prefix, channel.as_deref().filter(|&name| name != "unspecified"))
            .with_context(|| format!("cannot resolve a version in {location}"))?;
        let text = format!(
            "version        {}\ndefault        {}\ncontrol plane  {}\nnodes          {}\n",
            found.version,
            found.default_version,
            newest(&found.master_versions),
            newest(&found.node_versions)
        );
        Ok(Outcome::report(text, found))
    }
}

/// Nodes can have hundreds of versions.
fn newest(versions: &[String]) -> String {
    match versions.split_at_checked(4) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(" "), rest.len())
        }
        _ => versions.join(" "),
    }
}
