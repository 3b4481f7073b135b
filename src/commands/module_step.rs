use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use crate::terraform::step::{Identity, Step};

/// Run one step of a patched gcloud module (only override files call this)
#[derive(clap::Args)]
#[command(
    hide = true,
    after_help = "Example:\n  gkehook module-step sh --module .terraform/modules/cli 'gcloud version'"
)]
pub struct Args {
    /// What the step does
    kind: Kind,
    /// The module's own command for it
    #[arg(allow_hyphen_values = true)]
    command: String,
    /// The module's folder
    #[arg(long, value_name = "DIR")]
    module: PathBuf,
    /// Where to get the Cloud SDK if it is absent
    #[arg(long, value_name = "URL")]
    sdk_url: Option<String>,
    /// Where to get jq if it is absent
    #[arg(long, value_name = "URL")]
    jq_url: Option<String>,
    /// The folder to put first on PATH, as the state has it
    #[arg(long, value_name = "DIR", default_value = "/google-cloud-sdk/bin")]
    path: String,
    /// The module's subfolder that --path lay in, on the machine that stored it
    #[arg(long, value_name = "NAME")]
    cache: Option<String>,
    /// Who the module was told to act as: none, variable, file:PATH or unknown
    #[arg(long, default_value = "none")]
    identity: Identity,
    /// Other instances of the module use the same folder
    #[arg(long)]
    shared: bool,
    /// The resource is being destroyed
    #[arg(long)]
    destroy: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// Download or unpack the Cloud SDK and jq
    Download,
    /// Install or update components
    Components,
    /// Activate a service account
    SignIn,
    /// Run the caller's command
    Sh,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let step = Step {
            module: self.module,
            sdk_url: self.sdk_url.filter(|url| !url.is_empty()),
            jq_url: self.jq_url.filter(|url| !url.is_empty()),
            shared: self.shared,
            at_destroy: self.destroy,
            command: self.command,
        };
        let code = match self.kind {
            Kind::Download => step.download(),
            Kind::Components => step.components(),
            Kind::SignIn => step.sign_in(),
            Kind::Sh => step.run(&self.path, self.cache.as_deref(), self.identity),
        };
        code.map(Outcome::Exited)
    }
}
