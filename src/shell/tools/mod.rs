//! The few programs that hooks commonly call, for systems that have none.

mod files;
mod mode;
mod options;
mod streams;

use std::io;
use std::time::Duration;

use anyhow::{Context, Result, bail};

pub use self::options::Options;
use super::interpreter::{BROKEN_PIPE, Interpreter};
use crate::system::problem::Problem;

#[derive(Clone, Copy)]
pub struct Tool {
    name: &'static str,
    /// In the form that [`Options::parse`] takes.
    options: &'static str,
    run: fn(&Interpreter, &Options) -> Result<i32>,
}

const TOOLS: &[Tool] = &[
    Tool { name: "base64", options: "d|decode w:|wrap", run: streams::base64 },
    Tool { name: "basename", options: "", run: basename },
    Tool { name: "cat", options: "", run: streams::cat },
    Tool { name: "chmod", options: "R|recursive", run: files::chmod },
    Tool { name: "cp", options: "r R|recursive f|force p a|archive", run: files::cp },
    Tool { name: "dirname", options: "", run: dirname },
    Tool { name: "env", options: "+ i|ignore-environment u:|unset", run: env },
    Tool { name: "mkdir", options: "p|parents", run: files::mkdir },
    Tool { name: "mktemp", options: "d|directory", run: files::mktemp },
    Tool { name: "mv", options: "f|force", run: files::mv },
    Tool { name: "rm", options: "r R|recursive f|force", run: files::rm },
    Tool { name: "seq", options: "", run: streams::seq },
    Tool { name: "sleep", options: "", run: sleep },
    Tool { name: "tee", options: "a|append", run: streams::tee },
    Tool { name: "touch", options: "", run: files::touch },
];

pub fn find(name: &str) -> Option<Tool> {
    TOOLS.iter().copied().find(|tool| tool.name == name)
}

impl Interpreter {
    pub fn run_tool(&self, tool: Tool, arguments: &[String]) -> i32 {
        let options = match Options::parse(arguments, tool.options) {
            Ok(options) => options,
            // `env` is ours even where the system has one.
            Err(_) if let Some(path) = self.find_file(tool.name) => {
                return self
                    .spawn(&path, arguments, false)
                    .unwrap_or_else(|error| self.fail(1, error));
            }
            Err(error) => {
                let hint = format!(
                    "gkehook's own {0} stands in here; put a full {0} on PATH, or do without the option",
                    tool.name
                );
                self.report(&Problem::usage(format!("{}: {error}", tool.name)).hint(hint));
                return 2;
            }
        };
        (tool.run)(self, &options).unwrap_or_else(|error| self.tool_failed(tool.name, &error))
    }

    fn tool_failed(&self, name: &str, error: &anyhow::Error) -> i32 {
        match error.downcast_ref::<io::Error>() {
            Some(error) if error.kind() == io::ErrorKind::BrokenPipe => BROKEN_PIPE,
            _ => self.fail(1, format_args!("{name}: {error:#}")),
        }
    }

    /// Does `work` on each operand, going on after one fails, as the real tools do.
    fn for_each(
        &self,
        tool: &str,
        operands: &[String],
        mut work: impl FnMut(&str) -> Result<()>,
    ) -> Result<i32> {
        if operands.is_empty() {
            bail!("name at least one file");
        }
        let statuses = operands.iter().map(|name| {
            work(name)
                .with_context(|| name.clone())
                .map_or_else(|error| self.tool_failed(tool, &error), |()| 0)
        });
        Ok(statuses.max().unwrap_or(0))
    }

    fn print_line(&self, line: &str) -> Result<i32> {
        self.write(1, format!("{line}\n").as_bytes())?;
        Ok(0)
    }
}

const SLASHES: [char; 2] = ['/', '\\'];

fn basename(shell: &Interpreter, options: &Options) -> Result<i32> {
    let (path, suffix) = match options.operands.as_slice() {
        [path] => (path, ""),
        [path, suffix] => (path, suffix.as_str()),
        _ => bail!("give a path, and perhaps a suffix"),
    };
    let name =
        path.rsplit(SLASHES).find(|name| !name.is_empty()).unwrap_or(&path[..path.len().min(1)]);
    shell.print_line(name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name))
}

fn dirname(shell: &Interpreter, options: &Options) -> Result<i32> {
    shell.for_each("dirname", &options.operands, |path| {
        let folder = path
            .trim_end_matches(SLASHES)
            .trim_end_matches(|character| !SLASHES.contains(&character));
        let folder = match folder.trim_end_matches(SLASHES) {
            "" if path.starts_with(SLASHES) => &path[..1],
            "" => ".",
            drive if drive.len() == 2 && drive.ends_with(':') => folder,
            folder => folder,
        };
        shell.print_line(folder).map(drop)
    })
}

fn env(shell: &Interpreter, options: &Options) -> Result<i32> {
    let mut variables = if options.has('i') { Vec::new() } else { shell.exported() };
    variables.retain(|(name, _)| options.values('u').all(|unwanted| unwanted != name));
    let mut words = options.operands.as_slice();
    while let Some((name, value)) = words.first().and_then(|word| word.split_once('=')) {
        variables.retain(|(other, _)| other != name);
        variables.push((name.to_owned(), value.to_owned()));
        words = &words[1..];
    }
    let Some((program, arguments)) = words.split_first() else {
        return variables
            .iter()
            .try_fold(0, |_, (name, value)| shell.print_line(&format!("{name}={value}")));
    };
    let child = shell.child_shell(super::Dialect::Posix, variables, Vec::new())?;
    Ok(child.run_to_end(|child| child.nested(|child| child.run_program(program, arguments, false))))
}

fn sleep(shell: &Interpreter, options: &Options) -> Result<i32> {
    let parse = |time: &String| {
        let (number, seconds) = [('s', 1.0), ('m', 60.0), ('h', 3600.0), ('d', 86400.0)]
            .into_iter()
            .find_map(|(unit, seconds)| Some((time.strip_suffix(unit)?, seconds)))
            .unwrap_or((time, 1.0));
        let number = number.parse::<f64>().ok().filter(|number| *number >= 0.0);
        number
            .map(|number| number * seconds)
            .with_context(|| format!("{time} is not a time such as 5, 0.5 or 2m"))
    };
    if options.operands.is_empty() {
        bail!("say how long");
    }
    let seconds = options.operands.iter().map(parse).sum::<Result<f64>>()?;
    let time = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
    Ok(shell.pause(time, || false).err().unwrap_or(0))
}
