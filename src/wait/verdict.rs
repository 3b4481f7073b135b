//! What a look found.

use std::time::Duration;

use super::shown_duration;
use crate::system::problem::Problem;
use crate::system::text::one_line;

/// The most targets that a message names.
const MOST_NAMED: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    Ready,
    Pending(String),
    Failed(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    pub name: String,
    pub verdict: Verdict,
    /// Steps done, and steps in all.
    pub progress: Option<(u64, u64)>,
    /// The user's next step, should the wait end here.
    pub hint: Option<String>,
}

/// A source with nothing to wait for says so with one ready target: none is never ready.
#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    pub targets: Vec<Target>,
}

impl Verdict {
    pub fn is_ready(&self) -> bool {
        *self == Self::Ready
    }

    pub fn is_failed(&self) -> bool {
        matches!(self, Self::Failed(_))
    }

    /// Why it is not ready; empty if it is.
    pub fn reason(&self) -> &str {
        match self {
            Self::Ready => "",
            Self::Pending(reason) | Self::Failed(reason) => reason,
        }
    }
}

impl Target {
    pub fn new(name: impl Into<String>, verdict: Verdict) -> Self {
        Self { name: name.into(), verdict, progress: None, hint: None }
    }

    pub(super) fn line(&self) -> String {
        let state = if self.verdict.is_ready() { "ready" } else { self.verdict.reason() };
        let steps = self.progress.map(|(done, all)| format!(" ({done}/{all})")).unwrap_or_default();
        one_line(&format!("{}: {state}{steps}", self.name))
    }
}

impl From<Target> for Snapshot {
    fn from(target: Target) -> Self {
        Self { targets: vec![target] }
    }
}

impl Snapshot {
    pub fn is_ready(&self) -> bool {
        !self.targets.is_empty() && self.not_ready().next().is_none()
    }

    pub(super) fn not_ready(&self) -> impl Iterator<Item = &Target> + Clone {
        self.targets.iter().filter(|target| !target.verdict.is_ready())
    }

    pub(super) fn failure(&self) -> Option<Problem> {
        let failed = self.targets.iter().filter(|target| target.verdict.is_failed());
        failed.clone().next()?;
        let problem = Problem::failed(listed(failed.clone()));
        Some(hints_of(failed).fold(problem, Problem::hint))
    }

    pub(super) fn hints(&self) -> impl Iterator<Item = String> {
        hints_of(self.not_ready())
    }

    /// What the wait is still waiting for.
    pub(super) fn summary(&self, hold: Option<Duration>) -> String {
        match hold {
            Some(hold) if self.is_ready() => {
                format!("ready, but not yet for {}", shown_duration(hold))
            }
            _ if self.targets.is_empty() => "nothing matches yet".into(),
            _ => listed(self.not_ready()),
        }
    }
}

fn hints_of<'a>(targets: impl Iterator<Item = &'a Target>) -> impl Iterator<Item = String> {
    targets.take(MOST_NAMED).filter_map(|target| target.hint.clone())
}

fn listed<'a>(mut targets: impl Iterator<Item = &'a Target>) -> String {
    let mut lines: Vec<String> = targets.by_ref().take(MOST_NAMED).map(Target::line).collect();
    match targets.count() {
        0 => {}
        more => lines.push(format!("and {more} more")),
    }
    lines.join("; ")
}
