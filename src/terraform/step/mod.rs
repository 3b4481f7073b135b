//! What a patched gcloud module runs in place of its own shell steps.
//!
//! The commands are stored in state and cannot change, so each step reads the module's command
//! and does what it meant. A command in a form that no release has is run as it stands.

mod download;
mod identity;
mod sign_in;

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use self::identity::{IDENTITY_FILE, Identity};
use crate::system::{foreground, own_program};

pub const SDK_FOLDER: &str = "google-cloud-sdk";
pub const ARCHIVE: &str = "google-cloud-sdk.tar.gz";
pub const ACTIVATE: &str = " auth activate-service-account --key-file";
/// At destroy, a broken or vanished cluster must not stop the wait.
pub const UNTIL_IDLE: &str = "--until=idle";

pub struct Step {
    pub module: PathBuf,
    /// Where to get the SDK and jq if the command needs them and does not say.
    pub sdk_url: Option<String>,
    pub jq_url: Option<String>,
    /// Other instances of the module use the same folder.
    pub shared: bool,
    pub at_destroy: bool,
    pub command: String,
}

impl Step {
    /// Runs the user's own command. `stored_path` may name another machine's folder.
    pub fn run(&self, stored_path: &str, cache: Option<&str>, given: Identity) -> Result<i32> {
        let below = cache.and_then(|cache| {
            let (_, rest) = stored_path.rsplit_once(&format!("/{cache}/"))?;
            Some(self.module.join(cache).join(rest))
        });
        if let Some(cache) = below.as_deref().and_then(|bin| bin.parent()?.parent()) {
            self.restore_sdk(cache)?;
        }
        // The stored path is not updated when the download is turned on later.
        let downloaded = || {
            let cache = self.module.join(cache.filter(|_| self.sdk_url.is_some())?);
            let sdks = std::fs::read_dir(cache).ok()?.flatten();
            sdks.map(|sdk| sdk.path().join(SDK_FOLDER).join("bin")).find(|bin| bin.exists())
        };
        let path = below.or_else(downloaded).unwrap_or_else(|| stored_path.into());
        let shell = self.shell(Some(&path))?;
        self.run_as(given, shell, &path)
    }

    /// Runs a command that installs or updates components.
    pub fn components(&self) -> Result<i32> {
        self.restore_named_sdk()?;
        let words: Vec<_> = self.command.split_whitespace().collect();
        // The first releases have no script that looks for a component on PATH.
        if let ["gcloud", "components", "install", names @ .., "--quiet"] = &words[..] {
            let check = gkehook(["check-components", "--", "gcloud", &names.join(",")])?;
            return foreground::run("gkehook check-components", check);
        }
        self.run_as_it_stands()
    }

    fn run_as_it_stands(&self) -> Result<i32> {
        foreground::run("gkehook sh", self.shell(None)?)
    }

    fn shell(&self, path: Option<&Path>) -> Result<duct::Expression> {
        let mut arguments: Vec<OsString> = vec!["sh".into()];
        arguments.extend(self.at_destroy.then(|| UNTIL_IDLE.into()));
        arguments.extend(path.into_iter().flat_map(|path| ["--path".into(), path.into()]));
        arguments.extend(["-c".into(), self.command.as_str().into()]);
        gkehook(arguments)
    }

    /// The command's parts between `&&`.
    fn statements(&self) -> impl Iterator<Item = &str> {
        let blank = |c: char| c.is_whitespace() || c == '\\';
        self.command.split("&&").map(move |statement| statement.trim_matches(blank))
    }
}

fn gkehook(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<duct::Expression> {
    Ok(duct::cmd(own_program::path()?, arguments))
}

/// Removes a file if it is there.
pub fn remove_file(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}
