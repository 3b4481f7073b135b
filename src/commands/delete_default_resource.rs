use std::path::PathBuf;

use anyhow::Result;
use clap::builder::NonEmptyStringValueParser as NonEmpty;
use serde_json::json;

use super::Outcome;
use super::timing::Timeout;
use crate::kubernetes::default_resource::{self, Fate};
use crate::kubernetes::kubeconfig;
use crate::kubernetes::resource::KindName;
use crate::system::runtime;

/// Delete an object unless it is labelled maintained_by=terraform (replaces delete-default-resource.sh)
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  gkehook delete-default-resource kube-system configmap kube-dns"
)]
pub struct Args {
    /// The object's namespace
    #[arg(value_parser = NonEmpty::new())]
    namespace: String,
    /// Its kind as kubectl takes it, such as configmap or deploy.apps
    #[arg(value_name = "TYPE", value_parser = NonEmpty::new())]
    kind: String,
    /// Its exact name; an absent object is success
    #[arg(value_parser = NonEmpty::new())]
    name: String,
    /// The kubeconfig to read [default: KUBECONFIG, else ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The context to use [default: the current one]
    #[arg(long)]
    context: Option<String>,
    #[command(flatten)]
    timeout: Timeout,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let Self { namespace, kind, name, .. } = &self;
        let (deadline, typed) = (self.timeout.start(), KindName::typed(kind));
        let client = kubeconfig::connect(self.kubeconfig.as_deref(), self.context.as_deref())?;
        let fate = runtime::block_on(default_resource::delete(
            &client, namespace, &typed, name, deadline,
        ))?;
        let text = match fate {
            Fate::Absent => format!("there is no {kind} {name} in {namespace}\n"),
            Fate::Kept => format!("kept {kind} {name} in {namespace}: Terraform maintains it\n"),
            Fate::Deleted => format!("deleted {kind} {name} in {namespace}\n"),
        };
        let result = json!({ "namespace": namespace, "type": kind, "name": name, "outcome": fate });
        Ok(Outcome::report(text, result))
    }
}
