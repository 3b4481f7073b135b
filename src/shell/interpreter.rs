//! A shell's state, and the bridge to brush.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::thread::JoinHandle;

use anyhow::{Context, Result};
use brush_core::env::{EnvironmentLookup, EnvironmentScope};
use brush_core::openfiles::OpenFile;
use brush_core::variables::ShellValueLiteral;
use brush_core::{
    ExecutionControlFlow, ExecutionParameters, ExecutionResult, ProcessGroupPolicy,
    ProfileLoadBehavior, RcLoadBehavior, Shell, ShellVariable,
};
use brush_parser::ast;

use super::jobs::{Job, Jobs};
use super::{Dialect, builtins};
use crate::system::posix;
use crate::system::problem::Problem;

/// How deep functions, `eval` and scripts may nest, which `STACK` has room for.
const MOST_DEPTH: usize = 1000;
const STACK: usize = 64 << 20;

/// Why the commands that follow do not run.
#[derive(Debug, Clone, Copy)]
pub enum Stop {
    Exit(i32),
    Return(i32),
    /// With the number of loops to leave beyond the innermost.
    Break(usize),
    Continue(usize),
}

pub type Flow<T = i32> = Result<T, Stop>;

/// What a new shell is given.
pub struct Start {
    pub dialect: Dialect,
    pub variables: Vec<(String, String)>,
    /// `$0`, then the positional parameters.
    pub arguments: Vec<String>,
    pub folder: PathBuf,
}

impl Start {
    pub fn prepend_path(&mut self, folders: &[PathBuf]) -> Result<()> {
        let folders: Vec<_> = folders.iter().filter(|path| !path.as_os_str().is_empty()).collect();
        if folders.is_empty() {
            return Ok(());
        }
        let first = std::env::join_paths(folders.iter().map(|path| self.folder.join(path)))
            .map_err(|error| {
                Problem::usage(format!("cannot put that folder on PATH: {error}"))
                    .hint("rename the folder")
            })?;
        let mut path = first.to_string_lossy().into_owned();
        if let Some((_, rest)) =
            self.variables.iter().find(|(name, value)| name == "PATH" && !value.is_empty())
        {
            path = format!("{path}{}{rest}", posix::PATH_SEPARATOR);
        }
        self.variables.push(("PATH".to_owned(), path));
        Ok(())
    }
}

#[derive(Clone)]
pub struct Interpreter {
    /// Variables, functions, options, the working folder and the open files.
    pub brush: Shell,
    pub dialect: Dialect,
    /// `$?`. brush keeps one byte of it, and Windows has four.
    pub status: i32,
    /// The status of the current command's last `$(…)`.
    pub substituted: Option<i32>,
    /// Inside a condition, where `set -e` does not apply.
    pub tested: bool,
    pub loops: usize,
    pub functions: usize,
    pub depth: usize,
    pub traps: BTreeMap<i32, String>,
    /// The last signal that this shell acted on.
    pub seen: u32,
    pub jobs: Jobs,
    /// The background job that this shell is part of.
    pub job: Option<Arc<Job>>,
    pub until: Option<Arc<str>>,
}

impl Interpreter {
    pub fn new(start: Start, until: Option<Arc<str>>) -> Result<Self> {
        let mut arguments = start.arguments.into_iter();
        let bash = start.dialect == Dialect::Bash;
        let builder = Shell::builder()
            .builtins(builtins::from_brush())
            .profile(ProfileLoadBehavior::Skip)
            .rc(RcLoadBehavior::Skip)
            .do_not_inherit_env(true)
            .skip_well_known_vars(!bash)
            .working_dir(start.folder.clone())
            .shell_name(arguments.next().unwrap_or_else(|| "sh".to_owned()))
            .shell_args(arguments.collect());
        let mut brush = block_on(builder.build()).context("cannot start the shell")?;
        brush.options_mut().perform_brace_expansion = bash;
        brush.options_mut().extended_globbing = bash;
        brush.options_mut().case_insensitive_pathname_expansion = false;
        if let Ok(stdin) = posix::unbuffered_stdin() {
            brush.open_files_mut().set_fd(0, stdin.into());
        }
        if !bash {
            let path =
                std::env::join_paths(brush_core::sys::fs::get_default_standard_utils_paths())?;
            brush
                .set_env_global("PATH", ShellVariable::new(path.to_string_lossy().into_owned()))?;
        }
        let folder = ("PWD".to_owned(), posix::shown(&start.folder));
        for (name, value) in start.variables.into_iter().chain([folder]) {
            let mut variable = ShellVariable::new(value);
            variable.export();
            brush.set_env_global(&name, variable)?;
        }
        for (name, value) in [("IFS", " \t\n"), ("OPTIND", "1")] {
            brush.set_env_global(name, ShellVariable::new(value))?;
        }
        Ok(Self {
            brush,
            dialect: start.dialect,
            status: 0,
            substituted: None,
            tested: false,
            loops: 0,
            functions: 0,
            depth: 0,
            traps: BTreeMap::new(),
            seen: 0,
            jobs: Jobs::default(),
            job: None,
            until,
        })
    }

    pub fn subshell(&self) -> Self {
        let mut copy = self.clone();
        copy.traps.retain(|_, action| action.is_empty());
        copy
    }

    pub fn set_status(&mut self, status: i32) {
        self.status = status;
        self.brush.set_last_exit_status(u8::try_from(status).unwrap_or(u8::MAX));
    }

    pub fn set_variable(&mut self, name: &str, value: String) -> Flow<()> {
        let export = self.brush.options().export_variables_on_modification;
        let updated = self.brush.env_mut().update_or_add(
            name,
            ShellValueLiteral::Scalar(value),
            |variable| {
                if export {
                    variable.export();
                }
                Ok(())
            },
            EnvironmentLookup::Anywhere,
            EnvironmentScope::Global,
        );
        updated.map_err(|error| self.fatal(format_args!("{name}: {error}")))
    }

    /// Runs `body` one level deeper. Endless recursion is an error and not a crash.
    pub fn nested(&mut self, body: impl FnOnce(&mut Self) -> Flow) -> Flow {
        if self.depth >= MOST_DEPTH {
            return Err(self.fatal(format_args!("calls are nested more than {MOST_DEPTH} deep")));
        }
        self.depth += 1;
        let flow = body(self);
        self.depth -= 1;
        flow
    }

    pub fn write(&self, descriptor: i32, bytes: &[u8]) -> io::Result<()> {
        // Duplicating the descriptor would cost a loop of `echo` more than the writes do.
        match self.brush.open_files().try_fd(descriptor) {
            Some(OpenFile::PipeWriter(pipe)) => (&*pipe).write_all(bytes),
            Some(OpenFile::File(file)) => (&*file).write_all(bytes),
            _ => {
                let mut file = self.descriptor(descriptor)?;
                file.write_all(bytes)?;
                file.flush()
            }
        }
    }

    /// Prints a builtin's output. With nobody reading, the shell ends as by SIGPIPE.
    pub fn print(&self, text: impl AsRef<[u8]>) -> Flow {
        match self.write(1, text.as_ref()) {
            Ok(()) => Ok(0),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Stop::Exit(BROKEN_PIPE)),
            Err(error) => Ok(self.fail(1, format_args!("cannot write the output: {error}"))),
        }
    }

    /// Tells the script's own stderr, which may be redirected.
    pub fn report(&self, problem: &Problem) {
        let hints: String = problem.hints.iter().map(|hint| format!("hint: {hint}\n")).collect();
        // With stderr closed there is nobody left to tell.
        let _ = self.write(2, format!("error: {}\n{hints}", problem.message).as_bytes());
    }

    /// Reports why a command failed, and returns `status`.
    pub fn fail(&self, status: i32, message: impl Display) -> i32 {
        self.report(&Problem::failed(message.to_string()));
        status
    }

    /// Reports an error that ends the shell.
    pub fn fatal(&self, message: impl Display) -> Stop {
        Stop::Exit(self.fail(self.error_status(), message))
    }

    pub fn error_status(&self) -> i32 {
        match self.dialect {
            Dialect::Posix => 2,
            Dialect::Bash => 1,
        }
    }

    /// Has brush run a command that starts no program.
    pub fn delegate(&mut self, command: ast::Command) -> Flow {
        let first = ast::Pipeline { timed: None, bang: false, seq: vec![command] };
        let list = ast::AndOrList { first, additional: Vec::new() };
        let item = ast::CompoundListItem(list, ast::SeparatorOperator::Sequence);
        let program = ast::Program { complete_commands: vec![ast::CompoundList(vec![item])] };
        let traced = std::mem::take(&mut self.brush.options_mut().print_commands_and_arguments);
        let result = block_on(self.brush.run_program(program, &parameters()));
        self.brush.options_mut().print_commands_and_arguments = traced;
        self.set_status(self.status);
        flow_of(&result.map_err(|error| self.fatal(error))?)
    }
}

pub const BROKEN_PIPE: i32 = 141;

pub fn flow_of(result: &ExecutionResult) -> Flow {
    let status = i32::from(u8::from(result.exit_code));
    match result.next_control_flow {
        ExecutionControlFlow::ExitShell => Err(Stop::Exit(status)),
        _ => Ok(status),
    }
}

/// Redirections are kept in the shell itself and `set -e` is applied here, so these never vary.
pub fn parameters() -> ExecutionParameters {
    let mut parameters = ExecutionParameters::default();
    parameters.process_group_policy = ProcessGroupPolicy::SameProcessGroup;
    parameters.suppress_errexit = true;
    parameters
}

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.expect("the system has descriptors left for the shell's runtime")
    });
    RUNTIME.block_on(work)
}

pub fn spawn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    std::thread::Builder::new().stack_size(STACK).spawn(work)
}

pub fn join<T>(thread: JoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
