//! `name=value` on its own, before a command, and after `export` or `local`.

use brush_core::env::{EnvironmentLookup, EnvironmentScope, valid_variable_name};
use brush_core::variables::ShellValueUnsetType;
use brush_core::{CommandArg, ShellValue, ShellVariable};
use brush_parser::ast::{self, Assignment, AssignmentName, AssignmentValue};

use super::Dialect;
use super::interpreter::{Flow, Interpreter, Stop};
use super::words::quote;

impl Interpreter {
    /// The same assignment, with final text in place of its words.
    pub fn expand_assignment(&mut self, assignment: &Assignment) -> Flow<Assignment> {
        let value = match &assignment.value {
            AssignmentValue::Scalar(word) => {
                AssignmentValue::Scalar(self.expand_assigned(&word.value)?.into())
            }
            AssignmentValue::Array(elements) => {
                let mut expanded = Vec::new();
                for (key, word) in elements {
                    match key {
                        Some(key) => expanded.push((
                            Some(self.expand_text(&key.value)?.into()),
                            self.expand_assigned(&word.value)?.into(),
                        )),
                        None => expanded.extend(
                            self.expand_words([word])?.into_iter().map(|text| (None, text.into())),
                        ),
                    }
                }
                AssignmentValue::Array(expanded)
            }
        };
        Ok(Assignment {
            value,
            name: assignment.name.clone(),
            loc: assignment.loc.clone(),
            append: assignment.append,
        })
    }

    pub fn assign(&mut self, assignment: &Assignment) -> Flow<()> {
        let mut assignment = self.expand_assignment(assignment)?;
        if self.brush.options().print_commands_and_arguments {
            self.trace(&[assignment.to_string()]);
        }
        let requote = |word: &mut ast::Word| word.value = quote(&word.value);
        match (&assignment.name, &mut assignment.value) {
            (AssignmentName::VariableName(name), AssignmentValue::Scalar(word))
                if !assignment.append =>
            {
                return self.set_variable(name, std::mem::take(&mut word.value));
            }
            (_, AssignmentValue::Scalar(word)) => requote(word),
            (_, AssignmentValue::Array(elements)) => {
                elements
                    .iter_mut()
                    .flat_map(|(key, word)| key.iter_mut().chain([word]))
                    .for_each(requote);
            }
        }
        let item = ast::CommandPrefixOrSuffixItem::AssignmentWord(assignment, String::new().into());
        let command = ast::SimpleCommand {
            prefix: Some(ast::CommandPrefix(vec![item])),
            word_or_name: None,
            suffix: None,
        };
        match self.delegate(ast::Command::Simple(command))? {
            0 => Ok(()),
            status => Err(Stop::Exit(status)),
        }
    }

    pub fn assign_for_command(&mut self, assignment: &Assignment) -> Flow<()> {
        let name = name_of(assignment);
        let mut variable = self.brush.env_var(name).cloned().unwrap_or_else(unset);
        variable.export();
        self.add_variable(name, variable, EnvironmentScope::Command)?;
        self.assign(assignment)
    }

    /// Whether the command so far is one such as `export`, whose arguments are assignments.
    pub fn declares(&self, arguments: &[CommandArg]) -> bool {
        matches!(arguments.first(), Some(CommandArg::String(name))
            if self.brush.builtins().get(name).is_some_and(|builtin| builtin.declaration_builtin))
    }

    /// brush is not told of function calls, so local variables are made here for it to fill.
    pub fn declare(&mut self, mut arguments: Vec<CommandArg>) -> Flow {
        let command = arguments.remove(0).to_string();
        if command == "local" && self.functions == 0 {
            return Err(self.fatal("local: not in a function"));
        }
        let global = |argument: &CommandArg| matches!(argument, CommandArg::String(flags) if flags.starts_with('-') && flags.contains(['g', 'p']));
        let local = self.functions > 0
            && !matches!(command.as_str(), "export" | "readonly")
            && !arguments.iter().any(global);
        let names_functions = |argument: &CommandArg| matches!(argument, CommandArg::String(flags) if flags == "-f" || flags == "-F");
        if arguments.iter().any(names_functions) {
            return self.run_brush_builtin(&command, arguments);
        }
        for argument in &mut arguments {
            // As in `export "$line"`, which is an assignment only once it is expanded.
            if let CommandArg::String(text) = argument
                && let Some((name, value)) =
                    text.split_once('=').filter(|(name, _)| valid_variable_name(name))
            {
                *argument = CommandArg::Assignment(Assignment {
                    name: AssignmentName::VariableName(name.to_owned()),
                    value: AssignmentValue::Scalar(value.to_owned().into()),
                    append: false,
                    loc: Default::default(),
                });
            }
            let name = match argument {
                CommandArg::String(name) => name,
                CommandArg::Assignment(assignment) => name_of(assignment),
            };
            if name.starts_with(['-', '+']) || name.contains('[') {
                continue;
            }
            if !valid_variable_name(name) {
                // What follows `=` may be a secret.
                let name = name.split('=').next().unwrap_or_default();
                let message = format!("{command}: `{name}` is not a variable's name");
                return if self.dialect == Dialect::Posix {
                    Err(self.fatal(message))
                } else {
                    Ok(self.fail(1, message))
                };
            }
            if local {
                self.make_local(name)?;
            } else if command == "export" && self.brush.env_var(name).is_none() {
                self.add_variable(name, unset(), EnvironmentScope::Global)?;
            }
        }
        self.run_brush_builtin(if command == "local" { "declare" } else { &command }, arguments)
    }

    fn make_local(&mut self, name: &str) -> Flow<()> {
        if self.brush.env().get_using_policy(name, EnvironmentLookup::OnlyInCurrentLocal).is_some()
        {
            return Ok(());
        }
        let mut variable = unset();
        match self.brush.env_var(name) {
            Some(outer) if self.dialect == Dialect::Posix => variable = outer.clone(),
            Some(outer) if outer.is_exported() => drop(variable.export()),
            _ => {}
        }
        self.add_variable(name, variable, EnvironmentScope::Local)
    }

    fn add_variable(
        &mut self,
        name: &str,
        variable: ShellVariable,
        scope: EnvironmentScope,
    ) -> Flow<()> {
        self.brush.env_mut().add(name, variable, scope).map_err(|error| self.fatal(error))
    }
}

fn unset() -> ShellVariable {
    ShellVariable::new(ShellValue::Unset(ShellValueUnsetType::Untyped))
}

fn name_of(assignment: &Assignment) -> &str {
    let (AssignmentName::VariableName(name) | AssignmentName::ArrayElementName(name, _)) =
        &assignment.name;
    name
}
