//! The builtins that deal in commands or processes, or where brush's differ from `/bin/sh`'s.

mod output;
mod read;
mod signals;

use std::collections::HashMap;

use brush_builtins::{BuiltinSet, default_builtins};
use brush_core::builtins::Registration;
use brush_core::extensions::DefaultShellExtensions;
use brush_core::{CommandArg, ExecutionContext};

pub use self::signals::{ERR_TRAP, EXIT_TRAP};
use super::Dialect;
use super::interpreter::{BROKEN_PIPE, Flow, Interpreter, Stop, block_on, flow_of, parameters};
use super::lookup::Found;
use super::program::NOT_FOUND;
use crate::system::posix;

type Builtin = fn(&mut Interpreter, &[String]) -> Flow;

const FROM_BRUSH: &[&str] = &[
    "[",
    "cd",
    "declare",
    "dirs",
    "export",
    "getopts",
    "hash",
    "kill",
    "let",
    "local",
    "mapfile",
    "popd",
    "printf",
    "pushd",
    "pwd",
    "readarray",
    "readonly",
    "set",
    "shift",
    "shopt",
    "test",
    "times",
    "typeset",
    "ulimit",
    "umask",
    "unset",
];

pub fn from_brush() -> HashMap<String, Registration<DefaultShellExtensions>> {
    let mut builtins = default_builtins(BuiltinSet::BashMode);
    builtins.retain(|name, _| FROM_BRUSH.contains(&name.as_str()));
    builtins
}

pub fn find(name: &str) -> Option<Builtin> {
    Some(match name {
        ":" | "true" => |_, _| Ok(0),
        "false" => |_, _| Ok(1),
        "." | "source" => Interpreter::source,
        "break" => |shell, arguments| leave_loops(shell, arguments, Stop::Break),
        "continue" => |shell, arguments| leave_loops(shell, arguments, Stop::Continue),
        "exit" => |shell, arguments| leave(shell, arguments, Stop::Exit),
        "return" => |shell, arguments| leave(shell, arguments, Stop::Return),
        "eval" => |shell, arguments| shell.nested(|shell| shell.run_text(&arguments.join(" "))),
        "builtin" => |shell, arguments| shell.run_words(arguments, false),
        "[" => |shell, arguments| test(shell, "[", arguments),
        "test" => |shell, arguments| test(shell, "test", arguments),
        "cd" => cd,
        "command" => command,
        "echo" => output::echo,
        "printf" => output::printf,
        "exec" => exec,
        "kill" => signals::kill,
        "pwd" => pwd,
        "read" => read::read,
        "trap" => signals::trap,
        "type" => |shell, names| describe(shell, names, true),
        "wait" => signals::wait,
        _ => return None,
    })
}

/// POSIX's special builtins, whose errors end the shell.
pub fn is_special(name: &str) -> bool {
    matches!(
        name,
        "." | ":"
            | "break"
            | "continue"
            | "eval"
            | "exec"
            | "exit"
            | "export"
            | "readonly"
            | "return"
            | "set"
            | "shift"
            | "times"
            | "trap"
            | "unset"
    )
}

pub fn is_also_a_program(name: &str) -> bool {
    matches!(name, "[" | "echo" | "false" | "printf" | "pwd" | "test" | "true")
}

impl Interpreter {
    pub fn run_brush_builtin(
        &mut self,
        name: &str,
        arguments: impl IntoIterator<Item = CommandArg>,
    ) -> Flow {
        let Some(builtin) = self.brush.builtins().get(name).map(|builtin| builtin.execute_func)
        else {
            return Ok(
                self.fail(1, format_args!("{name}: that use is not supported on this system"))
            );
        };
        let arguments = [name.to_owned().into()].into_iter().chain(arguments).collect();
        let context = ExecutionContext {
            shell: &mut self.brush,
            command_name: name.to_owned(),
            params: parameters(),
        };
        let status = match block_on(builtin(context, arguments)) {
            Ok(result) => flow_of(&result)?,
            Err(error)
                if error
                    .as_io_error()
                    .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
            {
                return Err(Stop::Exit(BROKEN_PIPE));
            }
            Err(error) => {
                let message = error.to_string();
                let message = message.strip_prefix(&format!("{name}: ")).unwrap_or(&message);
                self.fail(
                    if name == "cd" {
                        self.error_status()
                    } else {
                        flow_of(&error.into_result(&self.brush))?
                    },
                    format_args!("{name}: {message}"),
                )
            }
        };
        if status != 0 && is_special(name) && (self.dialect == Dialect::Posix || name == "set") {
            return Err(Stop::Exit(2));
        }
        Ok(status)
    }
}

/// `exit` and `return`
fn leave(shell: &Interpreter, arguments: &[String], stop: fn(i32) -> Stop) -> Flow {
    let Some(number) = arguments.first() else { return Err(stop(shell.status)) };
    let Ok(code) = number.parse() else {
        let status = shell.fail(2, format_args!("`{number}` is not an exit code"));
        return Err(if shell.dialect == Dialect::Bash { stop(status) } else { Stop::Exit(status) });
    };
    Err(stop(posix::narrowed(code)))
}

/// brush calls a comparison with something that is no number false, and says nothing.
fn test(shell: &mut Interpreter, name: &str, arguments: &[String]) -> Flow {
    let comparisons = arguments.windows(3).filter(|words| {
        matches!(words[1].as_str(), "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge")
            && words[2] != "]"
            && !matches!(words[0].as_str(), "=" | "!=")
    });
    let mut operands = comparisons.flat_map(|words| [&words[0], &words[2]]);
    match operands.find(|operand| operand.trim().parse::<i64>().is_err()) {
        Some(operand) => {
            Ok(shell.fail(2, format_args!("{name}: `{operand}` is not a whole number")))
        }
        None => shell.run_brush_builtin(name, arguments.iter().map(CommandArg::from)),
    }
}

fn leave_loops(shell: &Interpreter, arguments: &[String], stop: fn(usize) -> Stop) -> Flow {
    match arguments.first().map_or(Ok(1), |count| count.parse::<usize>()) {
        Ok(0) | Err(_) => Err(shell.fatal("the number of loops must be 1 or more")),
        Ok(_) if shell.loops == 0 => Ok(0),
        Ok(count) => Err(stop(count.min(shell.loops) - 1)),
    }
}

fn cd(shell: &mut Interpreter, arguments: &[String]) -> Flow {
    let before = posix::shown(shell.brush.working_dir());
    let target = arguments.last().filter(|name| !name.starts_with('-'));
    if let Some(name) = target.filter(|name| !shell.brush.working_dir().join(name).is_dir()) {
        return Ok(shell.fail(shell.error_status(), format_args!("cd: there is no folder {name}")));
    }
    if target.is_some_and(String::is_empty) {
        return Ok(0);
    }
    let status = shell.run_brush_builtin("cd", arguments.iter().map(CommandArg::from))?;
    if status == 0 {
        shell.set_variable("OLDPWD", before)?;
        shell.set_variable("PWD", posix::shown(shell.brush.working_dir()))?;
    }
    Ok(status)
}

fn pwd(shell: &mut Interpreter, arguments: &[String]) -> Flow {
    let here = shell.brush.working_dir();
    let folder = match arguments.last().map(String::as_str) {
        None | Some("-L") => here.to_owned(),
        Some("-P") => {
            dunce::canonicalize(here).map_err(|error| shell.fatal(format_args!("pwd: {error}")))?
        }
        Some(other) => {
            return Ok(shell.fail(2, format_args!("pwd: the option {other} is not supported")));
        }
    };
    shell.print(posix::shown(&folder) + "\n")
}

fn exec(shell: &mut Interpreter, words: &[String]) -> Flow {
    let Some((program, arguments)) = words.split_first() else { return Ok(0) };
    shell.traps.remove(&EXIT_TRAP);
    Err(Stop::Exit(shell.run_program(program, arguments, false)?))
}

fn command(shell: &mut Interpreter, words: &[String]) -> Flow {
    match words.first().map(String::as_str) {
        Some("-v") => describe(shell, &words[1..], false),
        Some("-V") => describe(shell, &words[1..], true),
        Some("--") => shell.run_words(&words[1..], false),
        Some(option) if option.starts_with('-') => {
            Ok(shell.fail(2, format_args!("command: the option {option} is not supported")))
        }
        _ => shell.run_words(words, false),
    }
}

/// `command -v`, or in a sentence, `type`.
fn describe(shell: &mut Interpreter, names: &[String], sentence: bool) -> Flow {
    let mut status = 0;
    for name in names {
        if name.starts_with('-') {
            return Ok(shell.fail(2, format_args!("type: the option {name} is not supported")));
        }
        let function = shell.brush.funcs().get(name).is_some();
        let builtin = find(name).is_some() || shell.brush.builtins().contains_key(name);
        let (place, kind) = match shell.look_up(name) {
            _ if function => (name.clone(), "a shell function".to_owned()),
            Some(Found::File(path)) if !builtin => (posix::shown(&path), posix::shown(&path)),
            None if !builtin => {
                status = if shell.dialect == Dialect::Posix { NOT_FOUND } else { 1 };
                if sentence {
                    shell.fail(status, format_args!("{name}: not found"));
                }
                continue;
            }
            _ => (name.clone(), "a shell builtin".to_owned()),
        };
        shell.print(if sentence { format!("{name} is {kind}\n") } else { place + "\n" })?;
    }
    Ok(status)
}
