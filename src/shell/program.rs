//! Running what the shell found: a child process, a script, or one of its own tools.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Stdio;

use brush_core::openfiles::OpenFile;
use brush_core::sys::commands::CommandFdInjectionExt;

use super::Dialect;
use super::interpreter::{Flow, Interpreter};
use super::lookup::Found;
use super::script::{self, Header};
use crate::system::posix::{self, signals};
use crate::system::{foreground, process};

pub const CANNOT_RUN: i32 = 126;
pub const NOT_FOUND: i32 = 127;

impl Interpreter {
    pub fn run_program(&mut self, name: &str, arguments: &[String], whole_job: bool) -> Flow {
        Ok(match self.look_up(name) {
            Some(Found::Shell(dialect)) => self.run_nested_shell(dialect, arguments),
            Some(Found::File(path)) => self.run_file(name, &path, arguments, whole_job),
            Some(Found::Tool(tool)) => self.run_tool(tool, arguments),
            Some(Found::Builtin(name)) => self
                .subshell()
                .run_to_end(|shell| shell.run_words(&[&[name], arguments].concat(), false)),
            None if name.contains('/') && self.brush.absolute_path(name).is_dir() => {
                self.fail(CANNOT_RUN, format_args!("cannot run {name}: it is a folder"))
            }
            None => {
                let path = self.brush.env_str("PATH").unwrap_or_default();
                self.report(&process::not_found(Path::new(name), &path));
                NOT_FOUND
            }
        })
    }

    fn run_file(&mut self, name: &str, path: &Path, arguments: &[String], whole_job: bool) -> i32 {
        let header = script::header(path);
        if let Header::Shell(dialect, flags) = &header {
            if let Some(status) = self.run_drop_in(path, arguments) {
                return status;
            }
            // A launcher such as gcloud's is the system's to run, where it has a shell.
            if posix::RUNS_SHEBANGS
                && !script::is_named_as_one(path)
                && let Ok(status) = self.spawn(path, arguments, whole_job)
            {
                return status;
            }
            return self.interpret_file(*dialect, flags, name, path, arguments);
        }
        let error = match (header, self.spawn(path, arguments, whole_job)) {
            (_, Ok(status)) => return status,
            (Header::Other(mut interpreter), Err(_)) if !posix::RUNS_SHEBANGS => {
                interpreter.push(posix::shown(path));
                interpreter.extend_from_slice(arguments);
                return self.subshell().run_to_end(|shell| {
                    shell.nested(|shell| shell.run_words(&interpreter, whole_job))
                });
            }
            (Header::Text, Err(error)) if error.kind() != io::ErrorKind::PermissionDenied => {
                return self.interpret_file(Dialect::Posix, &[], name, path, arguments);
            }
            (_, Err(error)) => error,
        };
        let status = if error.kind() == io::ErrorKind::NotFound { NOT_FOUND } else { CANNOT_RUN };
        self.fail(status, format_args!("cannot run {name}: {error}"))
    }

    /// Runs a child with the shell's folder, variables and open files.
    pub fn spawn(&self, program: &Path, arguments: &[String], whole_job: bool) -> io::Result<i32> {
        let files: Vec<_> = self
            .brush
            .open_files()
            .iter_fds()
            .map(|(number, file)| (number, file.clone()))
            .collect();
        let command = duct::cmd(program, arguments)
            .dir(self.brush.working_dir())
            .full_env(self.child_environment());
        let command = command.unchecked().before_spawn(move |command| {
            let stream = |wanted| match files.iter().find(|(number, _)| *number == wanted) {
                // brush would hand `>&2` the wrong one of our own two.
                Some((_, OpenFile::Stdout(_))) => io::stdout().into(),
                Some((_, OpenFile::Stderr(_))) => io::stderr().into(),
                Some((_, file)) => file.clone().into(),
                None => Stdio::null(),
            };
            command.stdin::<Stdio>(stream(0)).stdout(stream(1)).stderr(stream(2));
            if files.iter().any(|(number, _)| *number > 2) {
                // Windows refuses, and its programs cannot use other descriptors anyway.
                let _ = command.inject_fds(files.iter().filter(|(number, _)| *number > 2).cloned());
            }
            Ok(())
        });
        // A background program may outlive the shell.
        let command = if self.job.is_none() { foreground::dying_with_us(command) } else { command };
        signals::deferring_interrupts(|| {
            Ok(posix::exit_code(self.wait_for_child(command.start()?, whole_job)?))
        })
    }

    pub fn exported(&self) -> Vec<(String, String)> {
        let set =
            self.brush.env().iter_exported().filter(|(_, variable)| variable.value().is_set());
        set.map(|(name, variable)| {
            (name.clone(), variable.value().to_cow_str(&self.brush).into_owned())
        })
        .collect()
    }

    fn child_environment(&self) -> Vec<(OsString, OsString)> {
        let not_unicode =
            std::env::vars_os().filter(|(name, value)| name.to_str().and(value.to_str()).is_none());
        let exported = self.exported().into_iter().map(|(name, value)| {
            let value = if name == "PATH" { posix::native_path(&value) } else { value.into() };
            (name.into(), value)
        });
        not_unicode.chain(exported).collect()
    }
}
