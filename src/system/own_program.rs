//! How another program is to call this one.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};

pub const NAME: &str = "gkehook";

/// This very executable, for as long as we run.
pub fn path() -> Result<String> {
    as_text(std::env::current_exe().context("cannot find gkehook's own executable")?)
}

/// Whether PATH has a gkehook. It is searched once, which on Windows takes hundreds of look-ups.
pub fn is_on_path() -> bool {
    static IS_FOUND: LazyLock<bool> = LazyLock::new(|| {
        // kubectl refuses a program that PATH finds through the current folder.
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&folders).filter(|folder| folder.is_absolute());
        which::which_in_global(NAME, std::env::join_paths(folders).ok())
            .is_ok_and(|mut found| found.next().is_some())
    });
    *IS_FOUND
}

/// A name that outlives an upgrade, which may put the executable in another folder.
pub fn lasting_name() -> Result<String> {
    if is_on_path() {
        return Ok(NAME.to_owned());
    }
    // Package managers repoint a symlink, so the path that we were called by is the one to keep.
    let called = std::env::args_os().next().and_then(|name| which::which(name).ok());
    let is_us = |called: &PathBuf| {
        let real = |path: &Path| path.canonicalize().ok();
        std::env::current_exe().is_ok_and(|own| real(&own) == real(called))
    };
    match called.filter(is_us) {
        Some(called) => as_text(std::path::absolute(called)?),
        None => path(),
    }
}

pub fn as_text(path: PathBuf) -> Result<String> {
    let text = dunce::simplified(&path).to_str().map(str::to_owned);
    text.ok_or_else(|| anyhow!("the path {} is not Unicode", path.display()))
}
