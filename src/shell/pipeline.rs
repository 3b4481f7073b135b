//! Subshells that are joined by pipes. Each has a thread, so no amount of data can deadlock them.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::thread::JoinHandle;

use brush_core::openfiles::OpenFile;
use brush_parser::ast;

use super::Dialect;
use super::interpreter::{self, Flow, Interpreter};
use crate::system::posix;

impl Interpreter {
    pub fn run_pipeline(&mut self, commands: &[ast::Command]) -> Flow {
        let statuses = match commands {
            [command] => vec![self.run_command(command)?],
            _ => self.run_stages(commands)?,
        };
        *self.brush.last_pipeline_statuses_mut() =
            statuses.iter().map(|&status| status as u8).collect();
        let pipefail = self.brush.options().return_last_failure_from_pipeline;
        Ok(statuses.into_iter().rfind(|&status| status != 0 || !pipefail).unwrap_or(0))
    }

    fn run_stages(&self, commands: &[ast::Command]) -> Flow<Vec<i32>> {
        let mut stages = Vec::new();
        let mut input: Option<PipeReader> = None;
        for (index, command) in commands.iter().cloned().enumerate() {
            let mut stage = self.subshell();
            if let Some(input) = input.take() {
                stage.brush.open_files_mut().set_fd(0, input.into());
            }
            if index + 1 < commands.len() {
                let (reader, writer) = self.pipe()?;
                stage.brush.open_files_mut().set_fd(1, writer.into());
                input = Some(reader);
            }
            stages.push(self.start(stage, move |shell| shell.run_command(&command))?);
        }
        Ok(stages.into_iter().map(interpreter::join).collect())
    }

    /// `$(text)`
    pub fn substitute(&mut self, text: &str) -> Flow<String> {
        let mut subshell = self.subshell();
        let mut text = text.to_owned();
        if self.dialect == Dialect::Bash {
            let options = subshell.brush.options_mut();
            options.exit_on_nonzero_command_exit &= options.command_subst_inherits_errexit;
        } else {
            subshell.tested = false;
        }
        // bash's `$(<file)`. To dash it is empty, which nobody means.
        if text.trim_start().starts_with('<')
            && shlex::split(&text.replacen('<', "", 1)).is_some_and(|words| words.len() == 1)
        {
            text.insert_str(0, "cat ");
        }
        let program = self.parse(&text)?;
        let (mut reader, writer) = self.pipe()?;
        subshell.brush.open_files_mut().set_fd(1, writer.into());
        let thread =
            self.start(subshell, move |shell| shell.nested(|shell| shell.run_parsed(&program)))?;
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(|error| self.fatal(error))?;
        self.substituted = Some(interpreter::join(thread));
        let mut output = String::from_utf8_lossy(&bytes).replace('\0', "");
        if posix::PRINTS_CRLF {
            output = output.replace("\r\n", "\n");
        }
        output.truncate(output.trim_end_matches('\n').len());
        Ok(output)
    }

    /// Starts `<(list)` or `>(list)`, and returns our end of its pipe.
    pub fn open_process(
        &self,
        kind: &ast::ProcessSubstitutionKind,
        body: &ast::SubshellCommand,
    ) -> Flow<OpenFile> {
        let (reader, writer) = self.pipe()?;
        let (descriptor, theirs, ours) = match kind {
            ast::ProcessSubstitutionKind::Read => (1, writer.into(), reader.into()),
            ast::ProcessSubstitutionKind::Write => (0, reader.into(), writer.into()),
        };
        let mut subshell = self.subshell();
        subshell.brush.open_files_mut().set_fd(descriptor, theirs);
        let list = body.list.clone();
        let thread = self.start(subshell, move |shell| shell.run_list(&list))?;
        if descriptor == 0 {
            self.jobs.finish_before_exit(thread);
        }
        Ok(ours)
    }

    /// Runs `body` in `subshell`, on its own thread.
    pub fn start(
        &self,
        subshell: Self,
        body: impl FnOnce(&mut Self) -> Flow + Send + 'static,
    ) -> Flow<JoinHandle<i32>> {
        interpreter::spawn(move || subshell.run_to_end(body))
            .map_err(|error| self.fatal(format_args!("cannot start a subshell: {error}")))
    }

    pub fn run_to_end(mut self, body: impl FnOnce(&mut Self) -> Flow) -> i32 {
        let flow = body(&mut self);
        self.finish(flow)
    }

    pub fn pipe(&self) -> Flow<(PipeReader, PipeWriter)> {
        io::pipe().map_err(|error| self.fatal(format_args!("cannot make a pipe: {error}")))
    }
}
