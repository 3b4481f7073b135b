//! One file a command: its arguments, and a thin `run` that returns what to print.

mod check_components;
mod check_env;
mod credentials;
mod delete_default_resource;
mod doctor;
mod exec;
mod gcloud;
mod kubectl;
mod kubectl_fleet_wrapper;
mod kubectl_wrapper;
mod module_step;
mod patch;
mod preflight;
mod sdk;
mod sh;
mod status;
mod token;
mod versions;
mod wait_for_cluster;
mod wait_gke;
mod wait_kube;
mod wait_rancher;

mod access;
mod child;
mod cluster_result;
mod goal;
mod identity;
mod kube_connection;
mod place;
mod route;
mod script_arguments;
mod timing;

use anyhow::Result;
use clap::Subcommand;
use serde::Serialize;
use serde_json::Value;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Wait for a GKE cluster, a Kubernetes API or a Rancher cluster
    #[command(subcommand, after_help = "Example:\n  gkehook wait gke prod --project acme")]
    Wait(Box<Wait>),
    Status(status::Args),
    Doctor(doctor::Args),
    CheckEnv(check_env::Args),
    Patch(patch::Args),
    ModuleStep(module_step::Args),
    CheckComponents(check_components::Args),
    Sdk(sdk::Args),
    Sh(sh::Args),
    Versions(versions::Args),
    Preflight(preflight::Args),
    WaitForCluster(wait_for_cluster::Args),
    Credentials(credentials::Args),
    Token(token::Args),
    Exec(exec::Args),
    Kubectl(kubectl::Args),
    Gcloud(gcloud::Args),
    KubectlWrapper(kubectl_wrapper::Args),
    KubectlFleetWrapper(kubectl_fleet_wrapper::Args),
    DeleteDefaultResource(delete_default_resource::Args),
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Wait {
    Gke(wait_gke::Args),
    Kube(Box<wait_kube::Args>),
    Rancher(wait_rancher::Args),
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        match self {
            Self::Wait(wait) => match *wait {
                Wait::Gke(args) => args.run(),
                Wait::Kube(args) => args.run(),
                Wait::Rancher(args) => args.run(),
            },
            Self::Status(args) => args.run(),
            Self::Doctor(args) => args.run(),
            Self::CheckEnv(args) => args.run(),
            Self::Patch(args) => args.run(),
            Self::ModuleStep(args) => args.run(),
            Self::CheckComponents(args) => args.run(),
            Self::Sdk(args) => args.run(),
            Self::Sh(args) => args.run(),
            Self::Versions(args) => args.run(),
            Self::Preflight(args) => args.run(),
            Self::WaitForCluster(args) => args.run(),
            Self::Credentials(args) => args.run(),
            Self::Token(args) => args.run(),
            Self::Exec(args) => args.run(),
            Self::Kubectl(args) => args.run(),
            Self::Gcloud(args) => args.run(),
            Self::KubectlWrapper(args) => args.run(),
            Self::KubectlFleetWrapper(args) => args.run(),
            Self::DeleteDefaultResource(args) => args.run(),
        }
    }
}

pub enum Outcome {
    Report(Report),
    /// A program has had the streams, and this is its exit code.
    Exited(i32),
}

pub struct Report {
    /// For `--json` and `external`, which alone pay for making it. It holds no clock and no secret.
    pub json: Box<dyn FnOnce() -> serde_json::Result<Value>>,
    /// For a person, ending in a newline. Styles from `system::log` reach only a terminal.
    pub text: String,
    pub exit_code: i32,
}

impl Outcome {
    fn report(text: String, result: impl Serialize + 'static) -> Self {
        Self::Report(Report::new(text, result))
    }

    /// A result that is printed whether or not it is a failure.
    fn judged(text: String, is_failure: bool, result: impl Serialize + 'static) -> Self {
        Self::Report(Report { exit_code: is_failure.into(), ..Report::new(text, result) })
    }
}

impl Report {
    fn new(text: String, result: impl Serialize + 'static) -> Self {
        Self { json: Box::new(|| serde_json::to_value(result)), text, exit_code: 0 }
    }
}
