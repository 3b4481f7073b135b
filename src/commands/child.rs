//! The program that a command runs, found before any request is made.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use anyhow::Result;

use super::Outcome;
use crate::kubernetes::kubeconfig::NewEntry;
use crate::shell;
use crate::system::{foreground, own_program, process};

pub struct Child {
    name: String,
    command: duct::Expression,
}

impl Child {
    pub fn new(program: impl AsRef<OsStr>, args: &[OsString]) -> Result<Self> {
        let path = process::find(program)?;
        Ok(Self { name: path.display().to_string(), command: duct::cmd(path, args) })
    }

    /// The command at the end of a script's arguments, which may be empty. It was written for a
    /// machine with a shell, so the embedded one runs what would need that.
    pub fn of_script(words: &[OsString]) -> Result<Option<Self>> {
        let Some((program, args)) = words.split_first() else { return Ok(None) };
        let (path, name) = (Path::new(program), program.to_string_lossy().into_owned());
        let is_shell_text = path.extension().or(path.file_name()).is_some_and(|end| end == "sh");
        if !is_shell_text {
            match Self::new(program, args) {
                Err(_) if shell::supplies(&name) => {}
                found => return found.map(Some),
            }
        }
        let front = ["sh", "-c", "\"$@\"", "gkehook"].map(OsString::from);
        let command = duct::cmd(own_program::path()?, front.iter().chain(words));
        Ok(Some(Self { name, command }))
    }

    pub fn with(self, variable: &str, value: impl Into<OsString>) -> Self {
        Self { command: self.command.env(variable, value), ..self }
    }

    pub fn run(self) -> Result<Outcome> {
        foreground::run(&self.name, self.command).map(Outcome::Exited)
    }

    /// Runs with a kubeconfig of its own, so that runs in parallel cannot cross.
    pub fn run_against(self, entry: &NewEntry) -> Result<Outcome> {
        let kubeconfig = entry.private()?;
        self.with("KUBECONFIG", kubeconfig.path()).run()
    }
}
