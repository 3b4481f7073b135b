//! The flags that bound a command in time.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::system::problem::Problem;
use crate::wait::{Deadline, Settings, parse_duration};

/// The flags of a wait whose default timeout is `MINUTES`.
#[derive(clap::Args)]
pub struct WaitTiming<const MINUTES: u64> {
    #[arg(long, value_name = "DURATION", value_parser = positive_duration, help = format!(
        "Give up after this long, such as 90s, 20m or 1h30m [default: {MINUTES}m]"
    ))]
    timeout: Option<Duration>,
    /// Succeed only after being ready for this long without a break
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, default_value = "0")]
    stable: Duration,
    /// Time between polls
    #[arg(long, value_name = "DURATION", value_parser = positive_duration, default_value = "900ms")]
    interval: Duration,
}

/// The flag of a command that does not wait, but retries passing errors.
#[derive(clap::Args)]
pub struct Timeout {
    /// Stop retrying after this long
    #[arg(long, value_name = "DURATION", value_parser = positive_duration, default_value = "1m")]
    timeout: Duration,
}

impl<const MINUTES: u64> WaitTiming<MINUTES> {
    /// Starts the clock.
    pub fn start(&self) -> Result<Settings> {
        let timeout = self.timeout.unwrap_or(Duration::from_mins(MINUTES));
        ensure!(
            self.stable < timeout,
            Problem::usage("--stable is not shorter than --timeout, so the wait cannot succeed")
                .hint("raise --timeout")
        );
        Ok(Settings {
            deadline: Deadline::after(timeout),
            stable: self.stable,
            interval: self.interval,
        })
    }
}

impl Timeout {
    /// Starts the clock.
    pub fn start(&self) -> Deadline {
        Deadline::after(self.timeout)
    }
}

pub fn positive_duration(text: &str) -> Result<Duration> {
    let duration = parse_duration(text)?;
    ensure!(!duration.is_zero(), "it must be more than zero");
    Ok(duration)
}
