//! The async runtime, which only commands that need it start.

use anyhow::{Context, Result};

use super::problem::{Kind, Problem};

/// Runs `work` to its end, or until Ctrl-C.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .context("cannot start the async runtime")?;
    let result = runtime.block_on(async {
        tokio::select! {
            biased;
            Ok(()) = tokio::signal::ctrl_c() => {
                Err(Problem::new(Kind::Interrupted, "interrupted").into())
            }
            result = work => result,
        }
    });
    // A stuck DNS look-up must not hold the exit past a deadline.
    runtime.shutdown_background();
    result
}
