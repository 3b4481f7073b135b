//! New permissions take time to arrive, and a restarting server refuses everyone for a moment.

use std::time::Duration;

use anyhow::Result;
use tokio::time::Instant;

use super::client::ApiError;
use crate::system::problem::Problem;

const GRACE: Duration = Duration::from_secs(60);

/// Makes 401 and 403 passing errors, until they have lasted a minute without a break.
#[derive(Default)]
pub struct Patience {
    refused_since: Option<Instant>,
}

impl Patience {
    pub fn bear<T>(&mut self, result: Result<T>) -> Result<T> {
        match result {
            Err(error) if ApiError::has_status(&error, &[401, 403]) => {
                let Problem { kind, message, hints } = Problem::of(&error);
                let problem = match self.refused_since.get_or_insert_with(Instant::now).elapsed() {
                    lasted if lasted < GRACE => Problem::passing(message),
                    _ => Problem::new(kind, format!("{message}, for a minute now")),
                };
                Err(Problem { hints, ..problem }.into())
            }
            other => {
                self.refused_since = None;
                other
            }
        }
    }
}
