//! The verdict on one cluster, with no I/O.

use std::collections::HashSet;

use super::model::{Cluster, NodePool, Operation};
use crate::wait::Verdict;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Until {
    Ready,
    Usable,
    Idle,
    Deleted,
}

#[derive(Debug, Clone, Copy)]
pub struct Goal {
    pub until: Until,
    /// Absence and STOPPING are pending, not failures.
    pub await_creation: bool,
}

/// What is known of one cluster.
pub struct Sighting<'a> {
    /// `None` where its absence is proven.
    pub cluster: Option<&'a Cluster>,
    /// Those on the cluster and its pools, finished or not.
    pub operations: Vec<&'a Operation>,
    /// Zones whose operations GKE could not list.
    pub operation_gaps: Vec<&'a str>,
    /// The operations that this wait has seen unfinished. Any other failure is an old one.
    pub seen_running: &'a HashSet<String>,
}

impl Until {
    pub fn word(self) -> &'static str {
        match self {
            Self::Ready => "ready",
            Self::Usable => "usable",
            Self::Idle => "idle",
            Self::Deleted => "deleted",
        }
    }
}

impl Goal {
    pub const READY: Self = Self { until: Until::Ready, await_creation: false };
}

impl<'a> Sighting<'a> {
    pub fn verdict(&self, goal: Goal) -> Verdict {
        let failure = match goal.until {
            Until::Ready => {
                self.failed_operation(None).or_else(|| self.ruin(goal)).or_else(|| self.damage())
            }
            Until::Usable => self.ruin(goal),
            Until::Idle => None,
            Until::Deleted => self.cluster.and(self.failed_operation(Some("DELETE_CLUSTER"))),
        };
        if let Some(reason) = failure {
            return Verdict::Failed(reason);
        }
        let mut reasons = self.blocking_statuses(goal.until);
        if !reasons.is_empty() || matches!(goal.until, Until::Ready | Until::Idle) {
            reasons.extend(
                self.unfinished().map(|operation| format!("{} is under way", operation.title())),
            );
        }
        if matches!(goal.until, Until::Ready | Until::Idle) && !self.operation_gaps.is_empty() {
            reasons.push(format!(
                "GKE cannot list the operations in {}",
                self.operation_gaps.join(", ")
            ));
        }
        if reasons.is_empty() { Verdict::Ready } else { Verdict::Pending(reasons.join(", ")) }
    }

    pub fn unfinished(&self) -> impl Iterator<Item = &'a Operation> {
        self.operations.iter().copied().filter(|operation| !operation.is_done())
    }

    /// The statuses that keep the goal from being met.
    pub fn blocking_statuses(&self, until: Until) -> Vec<String> {
        let Some(cluster) = self.cluster else {
            let is_needed = matches!(until, Until::Ready | Until::Usable);
            return Vec::from_iter(is_needed.then(|| "the cluster does not exist yet".to_owned()));
        };
        let allows = |status: &str| match until {
            Until::Ready => status == "RUNNING",
            Until::Usable => matches!(status, "RUNNING" | "RECONCILING" | "DEGRADED"),
            Until::Idle => is_at_rest(status),
            Until::Deleted => false,
        };
        let own = (!allows(&cluster.status))
            .then(|| format!("the cluster is {}", shown(&cluster.status)));
        let pools =
            cluster.node_pools.iter().filter(|_| matches!(until, Until::Ready | Until::Idle));
        let pools = pools.filter(|pool| !allows(&pool.status));
        own.into_iter()
            .chain(pools.map(|pool| format!("pool {} is {}", pool.name, shown(&pool.status))))
            .collect()
    }

    fn failed_operation(&self, only_type: Option<&str>) -> Option<String> {
        let is_wanted =
            |operation: &Operation| only_type.is_none_or(|kind| kind == operation.operation_type);
        // Another try that is under way may yet delete the cluster.
        if only_type.is_some() && self.unfinished().any(is_wanted) {
            return None;
        }
        let mut watched = self
            .operations
            .iter()
            .filter(|op| self.seen_running.contains(&op.name) && is_wanted(op));
        watched
            .find_map(|op| Some(format!("{} ({}) failed: {}", op.title(), op.name, op.failure()?)))
    }

    /// A state that no operation leads out of.
    fn ruin(&self, goal: Goal) -> Option<String> {
        let Some(cluster) = self.cluster else {
            let is_coming =
                self.unfinished().any(|operation| operation.operation_type == "CREATE_CLUSTER");
            return (!goal.await_creation && !is_coming)
                .then(|| "the cluster does not exist".into());
        };
        match cluster.status.as_str() {
            "ERROR" => Some(self.explained("the cluster is in ERROR", cluster.explanation(), None)),
            "STOPPING" if !goal.await_creation => {
                Some("the cluster is STOPPING: it is being deleted".into())
            }
            _ => None,
        }
    }

    /// A fault that an operation could mend, when none is left that could.
    fn damage(&self) -> Option<String> {
        let cluster = self.cluster?;
        let is_quiet = self.unfinished().next().is_none();
        // A busy cluster with no operation in sight has one that we cannot see.
        let is_unseen = is_quiet && !is_at_rest(&cluster.status) || !self.operation_gaps.is_empty();
        if is_unseen || cluster.status == "STOPPING" {
            return None;
        }
        if cluster.status == "DEGRADED" && is_quiet {
            return Some(self.explained("the cluster is DEGRADED", cluster.explanation(), None));
        }
        let is_broken =
            |pool: &&NodePool| matches!(pool.status.as_str(), "ERROR" | "RUNNING_WITH_ERROR");
        let may_mend = |pool: &NodePool| {
            self.unfinished().any(|op| op.node_pool().is_none_or(|name| name == pool.name))
        };
        let pool = cluster.node_pools.iter().filter(is_broken).find(|pool| !may_mend(pool))?;
        let state = format!("pool {} is in {}", pool.name, pool.status);
        Some(self.explained(&state, pool.explanation(), Some(&pool.name)))
    }

    /// A state with GKE's reason for it, or else that of the last operation, if it failed.
    fn explained(&self, state: &str, explanation: String, pool: Option<&str>) -> String {
        let related = self.operations.iter().filter(|op| pool.is_none() || op.node_pool() == pool);
        let last_failure = || related.max_by_key(|operation| &operation.start_time)?.failure();
        match Some(explanation).filter(|text| !text.is_empty()).or_else(last_failure) {
            Some(reason) => format!("{state}: {reason}"),
            None => state.to_owned(),
        }
    }
}

fn is_at_rest(status: &str) -> bool {
    matches!(status, "RUNNING" | "ERROR" | "DEGRADED" | "RUNNING_WITH_ERROR")
}

/// GKE leaves out a status that is unspecified.
pub fn shown(status: &str) -> &str {
    if status.is_empty() { "STATUS_UNSPECIFIED" } else { status }
}
