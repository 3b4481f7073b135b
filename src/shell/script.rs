//! Script files and nested shells.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Result;

use super::Dialect;
use super::interpreter::{Flow, Interpreter, Start};
use super::lookup::standard_name;
use super::program::{CANNOT_RUN, NOT_FOUND};
use crate::system::problem::Problem;
use crate::system::text::{self, MIB};

const LARGEST_SCRIPT: u64 = 64 * MIB;
const HEADER_SIZE: u64 = 512;

/// What a file's first line says about running it.
pub enum Header {
    /// With the options that follow the shell's name.
    Shell(Dialect, Vec<String>),
    /// Another interpreter's command line.
    Other(Vec<String>),
    /// Text with no `#!` and no extension, which a shell takes for its own.
    Text,
    Program,
}

pub fn dialect_of(name: &str) -> Option<Dialect> {
    match name.strip_suffix(".exe").unwrap_or(name) {
        "sh" | "dash" => Some(Dialect::Posix),
        "bash" => Some(Dialect::Bash),
        _ => None,
    }
}

pub fn is_named_as_one(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sh"))
}

pub fn header(path: &Path) -> Header {
    let mut bytes = Vec::new();
    // An unreadable file may still be runnable; if not, running it gives the reason.
    let _ = File::open(path).and_then(|file| file.take(HEADER_SIZE).read_to_end(&mut bytes));
    let start = text::decode(&bytes);
    let Some(line) = start.lines().next().and_then(|line| line.strip_prefix("#!")) else {
        return if is_named_as_one(path) {
            Header::Shell(Dialect::Posix, Vec::new())
        } else if path.extension().is_none() && !bytes.is_empty() && !bytes.contains(&0) {
            Header::Text
        } else {
            Header::Program
        };
    };
    let words =
        line.split_whitespace().map(standard_name).skip_while(|word| matches!(*word, "env" | "-S"));
    let words: Vec<String> = words.map(str::to_owned).collect();
    match words.first().and_then(|program| dialect_of(program.rsplit('/').next()?)) {
        Some(dialect) => Header::Shell(dialect, words[1..].to_vec()),
        None if words.is_empty() => Header::Shell(Dialect::Posix, words),
        None => Header::Other(words),
    }
}

pub fn read(path: &Path) -> Result<String> {
    text::read_file(path, LARGEST_SCRIPT)
}

impl Interpreter {
    /// `sh [OPTIONS] -c TEXT`, `sh FILE`, or `sh` reading its input.
    pub fn run_nested_shell(&mut self, dialect: Dialect, arguments: &[String]) -> i32 {
        let (mut options, mut has_text, mut from_input) = (Vec::new(), false, false);
        let mut rest = arguments.iter().peekable();
        while let Some(option) = rest.next_if(|word| word.starts_with(['-', '+'])) {
            match option.as_str() {
                "-" | "--" => break,
                // No start-up file is ever read.
                "--norc" | "--noprofile" => continue,
                long if long.starts_with("--") => {
                    return self.fail(2, format_args!("sh: the option {long} is not supported"));
                }
                _ => {}
            }
            has_text |= option.contains('c');
            from_input |= option.contains('s');
            options.extend(Some(option.replace(['c', 's'], "")).filter(|flags| flags.len() > 1));
            if option.ends_with('o') {
                options.extend(rest.next().cloned());
            }
        }
        let rest: Vec<String> = rest.cloned().collect();
        match rest.split_first() {
            Some((text, arguments)) if has_text => {
                self.interpret(dialect, &options, text, arguments.to_vec())
            }
            None if has_text => self.fail(2, "sh: -c needs the text to run"),
            Some((name, arguments)) if !from_input => {
                let mut places = self.places(name);
                places.insert(0, self.brush.absolute_path(name));
                let Some(path) = places.iter().find(|place| place.is_file()) else {
                    return self.fail(
                        if dialect == Dialect::Bash { NOT_FOUND } else { 2 },
                        format_args!("sh: there is no script {name}"),
                    );
                };
                let drop_in = options
                    .iter()
                    .all(|flags| flags != "-n")
                    .then(|| self.run_drop_in(path, arguments));
                drop_in.flatten().unwrap_or_else(|| {
                    self.interpret_file(dialect, &options, name, path, arguments)
                })
            }
            _ => match self
                .descriptor(0)
                .map_err(Into::into)
                .and_then(|input| text::read(input, LARGEST_SCRIPT))
            {
                Ok(text) => {
                    self.interpret(dialect, &options, &text, [vec!["sh".to_owned()], rest].concat())
                }
                Err(error) => self.fail(2, format_args!("sh: cannot read the input: {error}")),
            },
        }
    }

    pub fn interpret_file(
        &self,
        dialect: Dialect,
        options: &[String],
        name: &str,
        path: &Path,
        arguments: &[String],
    ) -> i32 {
        match read(path) {
            Ok(text) => {
                self.interpret(dialect, options, &text, [&[name.to_owned()], arguments].concat())
            }
            Err(error) => self.fail(CANNOT_RUN, format_args!("{error:#}")),
        }
    }

    /// Runs text in a new shell, which inherits what a child process would.
    fn interpret(
        &self,
        dialect: Dialect,
        options: &[String],
        text: &str,
        arguments: Vec<String>,
    ) -> i32 {
        match self.child_shell(dialect, self.exported(), arguments) {
            Ok(child) => child.run_to_end(|shell| {
                if !options.is_empty() {
                    shell.run_words(&[&["set".to_owned()], options].concat(), false)?;
                }
                shell.nested(|shell| shell.run_text(text))
            }),
            Err(error) => self.fail(CANNOT_RUN, format_args!("{error:#}")),
        }
    }

    pub fn child_shell(
        &self,
        dialect: Dialect,
        variables: Vec<(String, String)>,
        arguments: Vec<String>,
    ) -> Result<Self> {
        let name = arguments.first().cloned().unwrap_or_default();
        let start =
            Start { dialect, variables, arguments, folder: self.brush.working_dir().to_owned() };
        let mut child = Self::new(start, self.until.clone())?;
        *child.brush.open_files_mut() = self.brush.open_files().clone();
        if dialect == Dialect::Bash {
            child.name_source(&name)?;
            for (name, function) in
                self.brush.funcs().iter().filter(|(_, function)| function.is_exported())
            {
                child.brush.funcs_mut().update(name.clone(), function.clone());
            }
        }
        Ok(Self {
            depth: self.depth,
            seen: self.seen,
            jobs: self.jobs.clone(),
            job: self.job.clone(),
            ..child
        })
    }

    /// `. FILE [ARGUMENT…]`
    pub fn source(&mut self, words: &[String]) -> Flow {
        let Some((name, arguments)) = words.split_first() else {
            return Err(self.fatal(".: name a file"));
        };
        let mut places = self.places(name);
        places.push(self.brush.absolute_path(name));
        let path = places.iter().find(|place| place.is_file());
        let text = path
            .ok_or_else(|| Problem::failed(format!("there is no script {name}")).into())
            .and_then(|path| read(path));
        let text = match text {
            Ok(text) => text,
            Err(error) if self.dialect == Dialect::Bash => {
                return Ok(self.fail(1, format_args!("{error:#}")));
            }
            Err(error) => return Err(self.fatal(format_args!("{error:#}"))),
        };
        let outer = self.brush.env_str("BASH_SOURCE").map(|name| name.into_owned());
        let rename = |shell: &mut Self, name: &str| {
            shell.name_source(name).map_err(|error| shell.fatal(error))
        };
        if outer.is_some() {
            rename(self, name)?;
        }
        let flow = self
            .returning((!arguments.is_empty()).then_some(arguments), |shell| shell.run_text(&text));
        outer.map(|outer| rename(self, &outer)).transpose()?;
        flow
    }

    /// Scripts find their own folder through `BASH_SOURCE`.
    fn name_source(&mut self, name: &str) -> Result<()> {
        let names = brush_core::ShellValue::indexed_array_from_strs(&[name]);
        Ok(self.brush.set_env_global("BASH_SOURCE", brush_core::ShellVariable::new(names))?)
    }
}
