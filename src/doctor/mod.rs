//! Finds out why a hook would fail on this machine.

mod cloud;
mod modules;
mod programs;

use std::path::Path;

use serde::Serialize;

use crate::google::identity;
use crate::system::log;
use crate::system::problem::Problem;
use crate::wait::Deadline;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok,
    /// Worth knowing, but hooks work.
    Warning,
    /// It would break a hook.
    Error,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub status: Status,
    pub message: String,
    /// Empty where all is well.
    pub fix: String,
}

pub struct Request<'a> {
    pub identity: identity::Options,
    pub project: Option<String>,
    /// The root module's folder.
    pub dir: &'a Path,
    pub deadline: Deadline,
}

pub async fn examine(request: Request<'_>) -> Vec<Check> {
    let mut checks = cloud::examine(&request).await;
    checks.extend(programs::examine());
    checks.extend(modules::examine(request.dir));
    checks
}

impl Check {
    fn new(
        name: &'static str,
        status: Status,
        message: impl AsRef<str>,
        fix: impl AsRef<str>,
    ) -> Self {
        Self {
            name,
            status,
            message: log::concealed(message.as_ref()),
            fix: fix.as_ref().to_owned(),
        }
    }

    fn ok(name: &'static str, message: impl AsRef<str>) -> Self {
        Self::new(name, Status::Ok, message, "")
    }

    /// An error's hints are its fix, and `otherwise` serves for one that has none.
    fn of_error(
        name: &'static str,
        status: Status,
        error: impl Into<anyhow::Error>,
        otherwise: &str,
    ) -> Self {
        let Problem { message, hints, .. } = Problem::of(&error.into());
        let hints = hints.join("; ").replace(identity::DOCTOR_HINT, "");
        Self::new(name, status, message, if hints.is_empty() { otherwise } else { &hints })
    }
}
