//! The embedded POSIX shell.
//!
//! brush parses the text, and supplies variables, parameter operators, arithmetic, file names and
//! most builtins. Commands are run here: brush's own runner has no hook for finding a program,
//! and it deadlocks once a heredoc or a piped loop outgrows its pipe. A subshell is a copy of the
//! [`interpreter::Interpreter`], on a thread of its own where it runs beside another.

mod assignment;
mod builtins;
mod command;
mod control;
mod drop_in;
mod fields;
mod interpreter;
mod jobs;
mod lookup;
mod parameters;
mod patterns;
mod pipeline;
mod program;
mod redirect;
mod script;
mod slashes;
#[cfg(test)]
mod tests;
mod tools;
mod words;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::system::foreground::Containment;
use crate::system::posix;
use interpreter::{Interpreter, Start};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// As dash, the `/bin/sh` of Debian and Ubuntu.
    Posix,
    Bash,
}

pub struct Request {
    pub text: String,
    /// `$0`, then the positional parameters.
    pub arguments: Vec<String>,
    pub dialect: Dialect,
    /// Folders to put first on PATH.
    pub path: Vec<PathBuf>,
    /// The `--until` of the cluster wait's drop-in.
    pub until: Option<String>,
}

/// Runs the text on this process's streams, and returns its exit code.
pub fn run(request: Request) -> Result<i32> {
    let mut start = Start {
        dialect: request.dialect,
        variables: posix::variables(),
        arguments: request.arguments,
        folder: std::env::current_dir().context("cannot read the current folder")?,
    };
    start.prepend_path(&request.path)?;
    let _children_end_if_we_are_killed = Containment::begin();
    let until = request.until.map(Arc::from);
    let shell = interpreter::spawn(move || {
        let mut shell = Interpreter::new(start, until)?;
        let flow = shell.run_text(&request.text);
        let status = shell.finish(flow);
        shell.settle_jobs();
        Ok(status)
    });
    interpreter::join(shell.context("cannot start the shell")?)
}

/// Whether the shell can run `program` on a machine that has no such file.
pub fn supplies(program: &str) -> bool {
    let name = lookup::standard_name(program);
    script::dialect_of(name).is_some()
        || tools::find(name).is_some()
        || builtins::is_also_a_program(name)
}
