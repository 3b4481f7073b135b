use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::Outcome;
use super::access::AccessArgs;
use super::place::CLUSTER_HELP;
use crate::kubernetes::kubeconfig;
use crate::system::{own_program, runtime};

/// Add a cluster to your kubeconfig as its current context, with no gcloud
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook credentials prod --project acme")]
pub struct Args {
    #[arg(help = CLUSTER_HELP)]
    cluster: String,
    /// The file to update [default: the first in KUBECONFIG, else ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    #[command(flatten)]
    access: AccessArgs,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let path = std::path::absolute(&kubeconfig::paths(self.kubeconfig.as_deref())?[0])?;
        let entry = runtime::block_on(async {
            let entry = self.access.entry(&self.cluster, own_program::lasting_name()?).await?;
            entry.store(&path).await.map(|()| entry)
        })?;
        let (context, path) = (entry.name, path.display().to_string());
        let result = json!({ "context": context, "server": entry.server, "kubeconfig": path });
        Ok(Outcome::report(format!("{context} is the current context in {path}\n"), result))
    }
}
