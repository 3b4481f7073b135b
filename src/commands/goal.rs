//! The flags of a wait on GKE.

use anyhow::{Result, ensure};

use super::timing::WaitTiming;
use crate::google::gke::{self, Goal};
use crate::system::problem::Problem;

#[derive(clap::Args)]
pub struct GoalArgs {
    /// What to wait for
    #[arg(long, value_name = "STATE", default_value = "ready", ignore_case = true)]
    until: Until,
    /// Wait for a cluster that does not exist yet, or that is being replaced
    #[arg(long)]
    await_creation: bool,
    #[command(flatten)]
    pub timing: WaitTiming<45>,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Until {
    /// The cluster and its pools are RUNNING, and no operation is unfinished
    Ready,
    /// The cluster is RUNNING, RECONCILING or DEGRADED, whatever its operations
    Usable,
    /// Nothing is in flight, whatever the cluster's health or existence
    Idle,
    /// The cluster is gone
    Deleted,
}

impl GoalArgs {
    pub fn goal(&self) -> Result<Goal> {
        let until = match self.until {
            Until::Ready => gke::Until::Ready,
            Until::Usable => gke::Until::Usable,
            Until::Idle => gke::Until::Idle,
            Until::Deleted => gke::Until::Deleted,
        };
        ensure!(
            !self.await_creation || matches!(self.until, Until::Ready | Until::Usable),
            Problem::usage(format!("--await-creation means nothing with --until {}", until.word()))
                .hint("use it with --until ready or --until usable")
        );
        Ok(Goal { until, await_creation: self.await_creation })
    }
}
