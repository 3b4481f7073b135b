//! The one wait loop. It owns the deadline, the retries and the progress display.

mod duration;
mod pace;
mod progress;
#[cfg(test)]
mod tests;
mod verdict;

use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

pub use self::duration::{parse_duration, shown_duration};
use self::pace::Pace;
use self::progress::Progress;
pub use self::verdict::{Snapshot, Target, Verdict};
use crate::system::log;
use crate::system::problem::{Kind, Problem};

/// Something that can be looked at, by polling or by watching.
#[expect(async_fn_in_trait, reason = "waits run on one thread, so no future needs to be Send")]
pub trait Source {
    type Output;

    /// Completes "waiting for …".
    fn goal(&self) -> String;

    /// One try at seeing every target. A passing `Problem` is tried again; any other error ends
    /// the wait.
    async fn look(&mut self) -> Result<Snapshot>;

    /// Returns when the next look is worth making. A poller keeps to `due`; a watcher returns at
    /// the next change. It may be dropped at any await, and must lose nothing then.
    async fn pause(&mut self, due: Instant) {
        sleep_until(due).await;
    }

    /// The result, from the look that ended the wait.
    fn output(self) -> Self::Output;
}

/// When to give up. Steps that share one share the user's `--timeout`.
#[derive(Debug, Clone, Copy)]
pub struct Deadline {
    at: Instant,
    timeout: Duration,
}

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub deadline: Deadline,
    /// How long ready must hold without a break.
    pub stable: Duration,
    pub interval: Duration,
}

impl Deadline {
    pub fn after(timeout: Duration) -> Self {
        Self { at: Instant::now() + timeout, timeout }
    }

    fn missed(&self, doing: &str, seen: &str) -> Problem {
        let message = format!("timed out after {} {doing}: {seen}", shown_duration(self.timeout));
        Problem::new(Kind::TimedOut, message)
    }
}

/// What a timeout has to report.
#[derive(Default)]
struct LastSeen {
    snapshot: Option<Snapshot>,
    error: Option<Problem>,
    looking_since: Option<Instant>,
}

/// Looks until every target is ready, one has failed, or the deadline passes.
pub async fn until_ready<S: Source>(mut source: S, settings: Settings) -> Result<S::Output> {
    let goal = source.goal();
    let progress = Progress::new(&goal);
    let mut seen = LastSeen::default();
    tokio::select! {
        biased;
        () = sleep_until(settings.deadline.at) => Err(seen.timeout(&goal, &settings).into()),
        result = keep_looking(&mut source, &settings, &progress, &mut seen) => {
            result.map(|()| source.output())
        }
        never = progress.keep_alive() => match never {},
    }
}

async fn keep_looking(
    source: &mut impl Source,
    settings: &Settings,
    progress: &Progress,
    seen: &mut LastSeen,
) -> Result<()> {
    let mut pace = Pace::new(settings.interval);
    let mut held_until: Option<Instant> = None;
    loop {
        let started = Instant::now();
        seen.looking_since = Some(started);
        let looked = source.look().await;
        seen.looking_since = None;
        let snapshot = match looked {
            Ok(snapshot) => snapshot,
            Err(error) => {
                let problem = Problem::of(&error);
                let Some(delay) = pace.after_error(&problem) else { return Err(error) };
                progress.show_error(&problem);
                // What cannot be seen is not known to be ready.
                (seen.error, held_until) = (Some(problem), None);
                sleep(delay).await;
                continue;
            }
        };
        if let Some(failure) = snapshot.failure() {
            return Err(failure.into());
        }
        held_until = if snapshot.is_ready() {
            let until = held_until.unwrap_or_else(|| Instant::now() + settings.stable);
            if settings.stable.is_zero() || started >= until {
                return Ok(());
            }
            Some(until)
        } else {
            None
        };
        progress.show(&snapshot, held_until.map(|_| settings.stable));
        (seen.snapshot, seen.error) = (Some(snapshot), None);
        let pause = source.pause(started + pace.after_success());
        let _ = timeout_at(held_until.unwrap_or(settings.deadline.at), pause).await;
        // A watcher with a flood of changes must still let the deadline be seen.
        tokio::task::yield_now().await;
    }
}

impl LastSeen {
    fn timeout(&self, goal: &str, settings: &Settings) -> Problem {
        let mut seen = Vec::new();
        let mut hints = Vec::new();
        if let Some(snapshot) = &self.snapshot {
            seen.push(snapshot.summary(Some(settings.stable)));
            hints.extend(snapshot.hints());
        }
        if let Some(error) = &self.error {
            seen.push(format!("last error: {error}"));
            hints.extend(error.hints.iter().cloned());
        }
        let stalled = self.looking_since.is_some_and(|since| since.elapsed().as_secs() >= 2);
        if stalled || seen.is_empty() {
            seen.push("the last request got no answer".into());
        }
        hints.push(match (&self.snapshot, &self.error) {
            (Some(_), None) if !stalled => "to wait longer, raise --timeout".into(),
            _ => UNREACHABLE_HINT.into(),
        });
        let problem = settings.deadline.missed(&format!("waiting for {goal}"), &seen.join("; "));
        hints.into_iter().fold(problem, Problem::hint)
    }
}

const UNREACHABLE_HINT: &str = "check the network and the proxy; --verbose shows each request";

/// Runs one step, again after each passing error, until the deadline. `doing` completes
/// "timed out after 30s …".
pub async fn retry<T>(
    doing: &str,
    deadline: Deadline,
    mut attempt: impl AsyncFnMut() -> Result<T>,
) -> Result<T> {
    let mut pace = Pace::new(Duration::from_secs(1));
    let mut last = Problem::failed("there was no answer");
    let attempts = async {
        loop {
            let error = match attempt().await {
                Ok(value) => return Ok(value),
                Err(error) => error,
            };
            last = Problem::of(&error);
            let Some(delay) = pace.after_error(&last) else { return Err(error) };
            log::debug(format_args!("trying again: {last}"));
            sleep(delay).await;
        }
    };
    let result = timeout_at(deadline.at, attempts).await;
    result.unwrap_or_else(|_| {
        let problem = Problem { hints: last.hints, ..deadline.missed(doing, &last.message) };
        Err(problem.hint(UNREACHABLE_HINT).into())
    })
}
