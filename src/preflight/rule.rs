//! What a rule is, and what it can answer.

use serde::Serialize;

use super::site::{Cluster, Pool, Site};
use crate::google::late_errors::LateError;
use crate::terraform::plan::{Known, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

pub struct Rule {
    pub id: &'static str,
    /// The most that it can be.
    pub severity: Severity,
    /// What trips it, for the documentation.
    pub when: &'static str,
    pub why: Why,
    /// In the short form that `hcl::blocks` expands.
    pub fix: &'static str,
    pub sources: &'static [&'static str],
    pub checks: &'static [Check],
}

/// What would happen.
pub enum Why {
    Late(&'static LateError),
    Own(&'static str),
}

pub enum Check {
    Cluster(fn(Cluster) -> Verdict),
    /// Separate, inline and default pools alike.
    Pool(fn(Pool) -> Verdict),
    /// Managed resources of these types, deleted ones too.
    Resource(&'static [&'static str], fn(&Site, Value) -> Verdict),
    Data(&'static str, fn(&Site, Value) -> Verdict),
    /// Every managed resource that is created.
    New(fn(&Site, Value) -> Verdict),
}

/// A check uses `?` on each value, so one that is unknown can never pass or fail it.
pub type Verdict = Known<Option<Fault>>;

pub const PASS: Verdict = Ok(None);

pub struct Fault {
    pub severity: Severity,
    /// The values at fault.
    pub facts: String,
    /// In place of the rule's own.
    pub fix: Option<String>,
    /// The resource to name, if not the one that was checked.
    pub culprit: Option<usize>,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl Why {
    pub fn text(&self) -> String {
        match self {
            Self::Late(error) => error.advice(),
            Self::Own(text) => format!("{text}."),
        }
    }
}

/// A fault as severe as its rule allows.
pub fn fault(facts: impl Into<String>) -> Verdict {
    capped(Severity::Error, facts)
}

pub fn warning(facts: impl Into<String>) -> Verdict {
    capped(Severity::Warning, facts)
}

pub fn capped(severity: Severity, facts: impl Into<String>) -> Verdict {
    Ok(Some(Fault { severity, facts: facts.into(), fix: None, culprit: None }))
}

pub fn fault_if(is_faulty: bool, facts: impl Into<String>) -> Verdict {
    if is_faulty { fault(facts) } else { PASS }
}

pub fn with_fix(verdict: Verdict, fix: impl Into<String>) -> Verdict {
    Ok(verdict?.map(|fault| Fault { fix: Some(fix.into()), ..fault }))
}

/// The worst fault. An unknown value in one part hides no fault in another.
pub fn worst(verdicts: impl IntoIterator<Item = Verdict>) -> Verdict {
    let rank = |verdict: &Verdict| match verdict {
        Ok(Some(fault)) => (Some(fault.severity), false),
        other => (None, other.is_err()),
    };
    verdicts.into_iter().min_by_key(|verdict| std::cmp::Reverse(rank(verdict))).unwrap_or(PASS)
}

/// Whether all hold. One that is known not to settles it, even if others are unknown.
pub fn all<const N: usize>(conditions: [Known<bool>; N]) -> Known<bool> {
    if conditions.contains(&Ok(false)) {
        return Ok(false);
    }
    conditions.into_iter().find(Result::is_err).unwrap_or(Ok(true))
}
