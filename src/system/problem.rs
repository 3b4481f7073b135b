//! Errors that carry hints, and that say whether to try again and how to exit.

use std::fmt;
use std::time::Duration;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Failed,
    Usage,
    TimedOut,
    ProgramNotFound,
    Interrupted,
    /// Worth another try, no sooner than `retry_after`. `throttled` asks for a slower pace.
    Passing {
        retry_after: Option<Duration>,
        throttled: bool,
    },
}

impl Kind {
    pub const PASSING: Self = Self::Passing { retry_after: None, throttled: false };
}

/// Travels inside `anyhow::Error`, so `.context()` keeps its kind and hints.
#[derive(Debug, Clone)]
pub struct Problem {
    pub kind: Kind,
    pub message: String,
    pub hints: Vec<String>,
}

impl Problem {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hints: Vec::new() }
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(Kind::Failed, message)
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(Kind::Usage, message)
    }

    pub fn passing(message: impl Into<String>) -> Self {
        Self::new(Kind::PASSING, message)
    }

    /// Any error, with its context folded into the message.
    pub fn of(error: &anyhow::Error) -> Self {
        let message = format!("{error:#}");
        match error.downcast_ref::<Self>() {
            Some(inner) => Self { message, ..inner.clone() },
            None => Self::failed(message),
        }
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        let hint = hint.into();
        if !self.hints.contains(&hint) {
            self.hints.push(hint);
        }
        self
    }

    pub fn is_passing(&self) -> bool {
        matches!(self.kind, Kind::Passing { .. })
    }

    pub fn exit_code(&self) -> i32 {
        match self.kind {
            Kind::Failed | Kind::Passing { .. } => 1,
            Kind::Usage => 2,
            Kind::TimedOut => 124,
            Kind::ProgramNotFound => 127,
            Kind::Interrupted => 130,
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

pub trait Hint<T> {
    /// Adds the user's next step to an error.
    fn hint(self, hint: impl Into<String>) -> anyhow::Result<T>;
}

impl<T, E: Into<anyhow::Error>> Hint<T> for Result<T, E> {
    fn hint(self, hint: impl Into<String>) -> anyhow::Result<T> {
        self.map_err(|error| Problem::of(&error.into()).hint(hint).into())
    }
}
