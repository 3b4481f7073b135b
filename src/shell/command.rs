//! One simple command: its words, redirections and assignments, then whatever it names.

use brush_core::CommandArg;
use brush_core::env::EnvironmentScope;
use brush_core::escape::{QuoteMode, quote_if_needed};
use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item};

use super::interpreter::{Flow, Interpreter, Stop};
use super::redirect::Saved;
use super::{Dialect, builtins};

/// Where bash puts the first `<(…)`.
const FIRST_PROCESS_DESCRIPTOR: i32 = 63;

impl Interpreter {
    /// `whole_job` says that a background job consists of this command alone.
    pub fn run_simple(&mut self, command: &ast::SimpleCommand, whole_job: bool) -> Flow {
        let mut saved = Saved::new();
        let flow = self.expand_and_run(command, whole_job, &mut saved);
        self.restore(saved);
        flow
    }

    fn expand_and_run(
        &mut self,
        command: &ast::SimpleCommand,
        whole_job: bool,
        saved: &mut Saved,
    ) -> Flow {
        let name = command.word_or_name.clone().map(Item::Word);
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0);
        let suffix = command.suffix.iter().flat_map(|suffix| &suffix.0);
        let (mut assignments, mut redirects) = (Vec::new(), Vec::new());
        let mut arguments: Vec<CommandArg> = Vec::new();
        self.substituted = None;
        for item in prefix.clone() {
            if let Item::AssignmentWord(assignment, _) = item {
                assignments.push(assignment);
            }
        }
        let prefix = prefix.filter(|item| !matches!(item, Item::AssignmentWord(..)));
        for item in prefix.chain(&name).chain(suffix) {
            match item {
                Item::IoRedirect(redirect) => redirects.push(redirect),
                Item::AssignmentWord(assignment, _) if self.declares(&arguments) => {
                    arguments.push(CommandArg::Assignment(self.expand_assignment(assignment)?));
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    arguments
                        .extend(self.expand_words([word])?.into_iter().map(CommandArg::String));
                }
                Item::ProcessSubstitution(kind, body) => {
                    let descriptor = FIRST_PROCESS_DESCRIPTOR + saved.len() as i32;
                    self.replace(descriptor, Some(self.open_process(kind, body)?), saved);
                    arguments.push(format!("/dev/fd/{descriptor}").into());
                }
            }
        }
        let words: Vec<String> = arguments.iter().map(ToString::to_string).collect();
        self.trace(&words);
        let special = self.dialect == Dialect::Posix
            && words.first().is_some_and(|name| builtins::is_special(name));
        if !self.redirect(redirects.into_iter(), saved)? {
            return if special { Err(Stop::Exit(2)) } else { Ok(self.error_status()) };
        }
        if words == ["exec"] {
            saved.clear();
        }
        if words.is_empty() || (special && words[0] != "exec") {
            assignments.drain(..).try_for_each(|assignment| self.assign(assignment))?;
        }
        let Some(name) = words.first() else {
            return Ok(self.substituted.unwrap_or(0));
        };
        self.scoped(EnvironmentScope::Command, |shell| {
            assignments
                .into_iter()
                .try_for_each(|assignment| shell.assign_for_command(assignment))?;
            if let Some(function) = shell.brush.funcs().get(name).cloned() {
                shell.call(&function.definition().body, &words[1..])
            } else if shell.declares(&arguments) {
                shell.declare(arguments)
            } else {
                shell.run_words(&words, whole_job)
            }
        })
    }

    /// Runs a builtin or a program, never a function.
    pub fn run_words(&mut self, words: &[String], whole_job: bool) -> Flow {
        let Some((name, arguments)) = words.split_first() else { return Ok(0) };
        if let Some(builtin) = builtins::find(name) {
            builtin(self, arguments)
        } else if self.brush.builtins().contains_key(name) {
            self.run_brush_builtin(name, arguments.iter().map(CommandArg::from))
        } else {
            self.run_program(name, arguments, whole_job)
        }
    }

    fn call(&mut self, function: &ast::FunctionBody, arguments: &[String]) -> Flow {
        let loops = std::mem::take(&mut self.loops);
        self.functions += 1;
        let flow = self.returning(Some(arguments), |shell| {
            shell.scoped(EnvironmentScope::Local, |shell| {
                shell.redirected(function.1.as_ref(), |shell| shell.run_compound(&function.0))
            })
        });
        self.functions -= 1;
        self.loops = loops;
        flow
    }

    /// Runs what `return` can leave, with positional parameters of its own if any are given.
    pub fn returning(
        &mut self,
        arguments: Option<&[String]>,
        body: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let outer = arguments
            .map(|inner| std::mem::replace(self.brush.current_shell_args_mut(), inner.to_vec()));
        let flow = self.nested(body);
        if let Some(outer) = outer {
            *self.brush.current_shell_args_mut() = outer;
        }
        match flow {
            Err(Stop::Return(status)) => Ok(status),
            flow => flow,
        }
    }

    fn scoped(&mut self, scope: EnvironmentScope, body: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.brush.env_mut().push_scope(scope);
        let flow = body(self);
        self.brush.env_mut().pop_scope(scope).map_err(|error| self.fatal(error))?;
        flow
    }

    /// `set -x`
    pub fn trace(&self, words: &[String]) {
        if self.brush.options().print_commands_and_arguments && !words.is_empty() {
            let words: Vec<_> =
                words.iter().map(|word| quote_if_needed(word, QuoteMode::SingleQuote)).collect();
            let _ = self.write(2, format!("+ {}\n", words.join(" ")).as_bytes());
        }
    }
}
