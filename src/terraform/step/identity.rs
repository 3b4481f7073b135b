//! Running a hook as the identity that its module was given.
//!
//! The module hands that identity on through gcloud's active account, which a machine with no
//! gcloud lacks. A destroy-time hook cannot see the module's variables either, so the steps before
//! it leave a note in the module's folder. The note names a key and never holds one.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result};

use super::{Step, gkehook};
use crate::system::files::{self, Access};
use crate::system::problem::Problem;
use crate::system::{env, foreground, log, process, text};

pub const IDENTITY_FILE: &str = ".gkehook-identity";
pub const VARIABLE: &str = "GOOGLE_CREDENTIALS";
/// Beats every other source of identity, in each gkehook below the hook.
const HANDED_ON: &str = "GKEHOOK_CREDENTIALS";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Identity {
    NoneGiven,
    Variable,
    /// As the module's shell command would read it.
    KeyFile(String),
    Unknown,
}

impl Step {
    pub(super) fn run_as(
        &self,
        given: Identity,
        hook: duct::Expression,
        bin: &Path,
    ) -> Result<i32> {
        let identity = if self.at_destroy {
            self.recall(given)
        } else {
            self.remember(&given);
            given
        };
        let credentials: Option<OsString> = match &identity {
            Identity::NoneGiven => return foreground::run("gkehook sh", hook),
            Identity::Variable => env::var(VARIABLE).map(Into::into),
            Identity::KeyFile(word) => Some(key_path(word)?).filter(|p| p.exists()).map(Into::into),
            Identity::Unknown => None,
        };
        if let Some(credentials) = credentials {
            return foreground::run("gkehook sh", hook.env(HANDED_ON, credentials));
        }
        // gcloud remembers the account that the module activated.
        let has_gcloud = process::find("gcloud").or_else(|_| process::find(bin.join("gcloud")));
        if has_gcloud.is_ok() || env::var(HANDED_ON).is_some() {
            return foreground::run("gkehook sh", hook);
        }
        // A source that is broken stops whatever needs an identity, and lets the rest run.
        let nobody = std::path::absolute(self.module.join("unknown-identity"))?;
        let code = foreground::run("gkehook sh", hook.env(HANDED_ON, nobody))?;
        if code != 0 {
            let why = match identity {
                Identity::Variable => format!("{VARIABLE} is not set"),
                Identity::KeyFile(word) => format!("its key file {word} is missing"),
                _ => "this machine cannot tell which one it was given".to_owned(),
            };
            let message = format!("the hook may act only as its module's identity, and {why}");
            let hint = format!("set {HANDED_ON} to the credentials that the hook should use");
            log::error(&Problem::failed(message).hint(hint));
        }
        Ok(code)
    }

    /// Instances that share a folder each add a line, so that a disagreement shows.
    pub(super) fn remember(&self, identity: &Identity) {
        let (path, line) = (self.module.join(IDENTITY_FILE), format!("{identity}\n"));
        let noted = self.noted();
        let written = if noted.contains(line.trim_end()) && (self.shared || noted.len() == 1) {
            Ok(())
        } else if self.shared {
            let file = std::fs::File::options().create(true).append(true).open(&path);
            file.and_then(|mut file| file.write_all(line.as_bytes())).map_err(Into::into)
        } else {
            files::replace(&path, line.as_bytes(), Access::KeptOrOrdinary)
        };
        if let Err(error) = written {
            log::warn(format_args!("cannot note the module's identity for destroy: {error:#}"));
        }
    }

    /// `patched` is what the configuration said when the override was written.
    fn recall(&self, patched: Identity) -> Identity {
        let noted = self.noted();
        match noted.first() {
            Some(only) if noted.len() == 1 => only.parse().unwrap_or(Identity::Unknown),
            _ => patched,
        }
    }

    fn noted(&self) -> BTreeSet<String> {
        let note = text::read_file(&self.module.join(IDENTITY_FILE), text::MIB);
        note.unwrap_or_default().lines().map(str::to_owned).collect()
    }
}

/// The file that a shell would take `word` to mean, though it may hold spaces and backslashes.
pub fn key_path(word: &str) -> Result<PathBuf> {
    let mut path = word.trim().trim_matches('\'').to_owned();
    if path.contains('$') && !word.contains('\'') {
        let expand = gkehook(["sh", "-c", &format!("printf %s \"{}\"", env::unquoted(word))])?;
        path = expand.read().with_context(|| format!("cannot expand the key's path {word}"))?;
    }
    Ok(std::path::absolute(env::typed_path(&path))?)
}

impl FromStr for Identity {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match (text, text.strip_prefix("file:")) {
            (_, Some(word)) => Ok(Self::KeyFile(word.to_owned())),
            ("none", _) => Ok(Self::NoneGiven),
            ("variable", _) => Ok(Self::Variable),
            ("unknown", _) => Ok(Self::Unknown),
            _ => Err("it must be none, variable, file:PATH or unknown"),
        }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoneGiven => f.write_str("none"),
            Self::Variable => f.write_str("variable"),
            Self::KeyFile(word) => write!(f, "file:{word}"),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}
