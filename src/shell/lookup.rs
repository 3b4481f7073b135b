//! What a command's name stands for, once it is no function or builtin.

use std::path::PathBuf;

use super::interpreter::Interpreter;
use super::tools::{self, Tool};
use super::{Dialect, builtins, script};
use crate::system::{own_program, posix};

pub enum Found {
    /// `sh` or `bash`. Never the system's, which knows no drop-ins, and on Windows is often WSL's.
    Shell(Dialect),
    File(PathBuf),
    Tool(Tool),
    /// One such as `/bin/echo`, which this system has only as a builtin.
    Builtin(String),
}

/// `rm` for `/bin/rm` or `/usr/bin/rm`.
pub fn standard_name(program: &str) -> &str {
    ["/bin/", "/usr/bin/", "/usr/local/bin/"]
        .iter()
        .find_map(|folder| program.strip_prefix(folder))
        .unwrap_or(program)
}

impl Interpreter {
    pub fn look_up(&self, program: &str) -> Option<Found> {
        let name = standard_name(program);
        if let Some(dialect) = script::dialect_of(name) {
            return Some(Found::Shell(dialect));
        }
        // Ours, so that `env bash x.sh` finds what the shell finds.
        let own = (name == "env").then(|| tools::find(name)).flatten().map(Found::Tool);
        own.or_else(|| self.find_file(program).map(Found::File))
            .or_else(|| tools::find(name).map(Found::Tool))
            .or_else(|| builtins::is_also_a_program(name).then(|| Found::Builtin(name.to_owned())))
            .or_else(|| {
                Some(Found::File(
                    (program == own_program::NAME).then(own_program::path)?.ok()?.into(),
                ))
            })
    }

    pub fn find_file(&self, program: &str) -> Option<PathBuf> {
        let places = self.places(program);
        // `which` adds `.cmd` and `.exe`, and so passes over the `gcloud` script beside `gcloud.cmd`.
        let runnable = places.iter().find_map(|place| which::which(place).ok());
        runnable.or_else(|| {
            let named_outright = program.contains(['/', '\\']) || program.ends_with(".sh");
            places
                .into_iter()
                .find(|place| place.is_file() && (named_outright || !posix::RUNS_SHEBANGS))
        })
    }

    /// The paths that a name can mean, in order.
    pub fn places(&self, name: &str) -> Vec<PathBuf> {
        let here = self.brush.working_dir();
        if name.is_empty() {
            Vec::new()
        } else if name.contains(['/', '\\']) {
            vec![here.join(name), here.join(name.replace('\\', "/"))]
        } else {
            let folders = posix::path_folders(&self.brush.env_str("PATH").unwrap_or_default());
            folders.iter().map(|folder| here.join(folder).join(name)).collect()
        }
    }
}
