//! A lock between gkehook processes, which the system releases when its holder is killed.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

pub use self::platform::Lock;
use super::log;
use super::problem::{Kind, Problem};

/// Waits up to `limit` for the lock at `path`. The file is there only while the lock is held.
pub async fn take(path: &Path, limit: Duration) -> Result<Lock> {
    let (started, name) = (Instant::now(), path.display());
    let mut announced = false;
    loop {
        if let Some(lock) = Lock::try_take(path).with_context(|| format!("cannot create {name}"))? {
            return Ok(lock);
        }
        let waited = started.elapsed();
        if waited > limit {
            let limit = humantime::format_duration(limit);
            let message = format!("another gkehook still holds {name} after {limit}");
            let hint = "let it finish or end it, then try again";
            return Err(Problem::new(Kind::TimedOut, message).hint(hint).into());
        }
        if waited > Duration::from_secs(2) && !std::mem::replace(&mut announced, true) {
            log::note(format_args!("waiting for another gkehook, which holds {name}"));
        }
        let pause = (waited / 10).clamp(Duration::from_millis(2), Duration::from_millis(100));
        tokio::time::sleep(pause).await;
    }
}
