//! Running a program as if it had been started in our place.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use anyhow::{Context, Result};

pub use self::platform::{Containment, dying_with_us};
use super::log;

/// Runs one program on our streams, and returns the code to exit with.
///
/// Ctrl-C and other requests to stop are the program's to answer. We outlive them, so that the
/// caller can clean up, and the program does not outlive us if we are killed outright.
pub fn run(name: &str, command: duct::Expression) -> Result<i32> {
    log::debug(format_args!("running {name}"));
    platform::run(command.unchecked()).with_context(|| format!("cannot run {name}"))
}
