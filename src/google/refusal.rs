//! The error body of Google's APIs.

use serde::Deserialize;

use crate::system::http::Reply;
use crate::system::problem::Problem;
use crate::system::text::one_line;

#[derive(Deserialize)]
struct Body {
    error: Refusal,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Refusal {
    /// Such as `NOT_FOUND`.
    pub status: String,
    pub message: String,
    details: Vec<Cause>,
    errors: Vec<Cause>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Cause {
    reason: String,
}

impl Refusal {
    /// `None` for a reply that is not Google's own, such as a proxy's.
    pub fn of(reply: &Reply) -> Option<Self> {
        reply.json::<Body>().ok().map(|body| body.error)
    }

    /// Google reports a per-minute quota as 403 as well as 429.
    pub fn is_rate_limit(&self) -> bool {
        let reasons = ["RATE_LIMIT_EXCEEDED", "rateLimitExceeded", "userRateLimitExceeded"];
        self.details
            .iter()
            .chain(&self.errors)
            .any(|cause| reasons.contains(&cause.reason.as_str()))
    }

    /// `doing` completes "cannot …".
    pub fn problem(&self, reply: &Reply, doing: &str) -> Problem {
        let (code, status) = (reply.status.as_u16(), &self.status);
        let message = one_line(&format!("cannot {doing}: {code} {status}: {}", self.message));
        if self.is_rate_limit() { reply.throttled(message) } else { reply.problem(message) }
    }
}
