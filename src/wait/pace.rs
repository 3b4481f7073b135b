//! How long to leave a server alone.

use std::time::Duration;

use crate::system::problem::{Kind, Problem};

const FIRST_BACKOFF: Duration = Duration::from_millis(250);
const LONGEST_BACKOFF: Duration = Duration::from_secs(10);
const MOST_SLOWDOWN: f64 = 8.0;
/// What is left of a slowdown after each look that goes well.
const RECOVERY: f64 = 0.97;

pub struct Pace {
    interval: Duration,
    backoff: Duration,
    slowdown: f64,
}

impl Pace {
    pub fn new(interval: Duration) -> Self {
        Self { interval, backoff: FIRST_BACKOFF, slowdown: 1.0 }
    }

    pub fn after_success(&mut self) -> Duration {
        let interval = self.interval.mul_f64(self.slowdown);
        self.backoff = FIRST_BACKOFF;
        self.slowdown = (self.slowdown * RECOVERY).max(1.0);
        interval
    }

    /// `None` for an error that is final.
    pub fn after_error(&mut self, problem: &Problem) -> Option<Duration> {
        let Kind::Passing { retry_after, throttled } = problem.kind else { return None };
        let mut delay = self.backoff;
        self.backoff = (self.backoff * 2).min(LONGEST_BACKOFF);
        if throttled {
            self.slowdown = (self.slowdown * 2.0).min(MOST_SLOWDOWN);
            delay = delay.max(self.interval.mul_f64(self.slowdown));
        }
        // Jitter keeps the hooks of one apply from coming back together.
        Some(delay.mul_f64(0.75 + fastrand::f64() / 2.0).max(retry_after.unwrap_or_default()))
    }
}
