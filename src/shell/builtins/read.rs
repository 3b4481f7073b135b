//! `read`. brush's takes each byte for a character, which garbles UTF-8.

use std::io::{self, Read};

use brush_core::openfiles::OpenFile;
use brush_core::{ShellValue, ShellVariable};

use crate::shell::fields::{self, Part, text_of};
use crate::shell::interpreter::{Flow, Interpreter};
use crate::shell::tools::Options;
use crate::system::posix;

pub fn read(shell: &mut Interpreter, arguments: &[String]) -> Flow {
    let options = match Options::parse(arguments, "r a: d: u:") {
        Ok(options) => options,
        Err(error) => return Ok(shell.fail(2, format_args!("read: {error}"))),
    };
    let end = options.value('d').map_or(b'\n', |end| end.bytes().next().unwrap_or(0));
    let descriptor = options.value('u').map_or(0, |number| number.parse().unwrap_or(-1));
    let line = |input: &mut dyn Read| read_line(input, end, options.has('r'));
    let line = match shell.brush.open_files().try_fd(descriptor) {
        Some(OpenFile::PipeReader(pipe)) => line(&mut &*pipe),
        Some(OpenFile::File(file)) => line(&mut &*file),
        _ => shell.descriptor(descriptor).and_then(|mut input| line(&mut input)),
    };
    let (parts, ended) = match line {
        Ok(line) => line,
        Err(error) => return Ok(shell.fail(1, format_args!("read: {error}"))),
    };
    let (names, ifs) = (&options.operands, shell.brush.ifs().into_owned());
    if let Some(name) = options.value('a') {
        let values: Vec<_> =
            fields::split(parts, &ifs, usize::MAX).iter().map(|field| text_of(field)).collect();
        let array = ShellValue::indexed_array_from_strings(values);
        match shell.brush.env_mut().get_mut(name) {
            Some((_, variable)) => *variable = ShellVariable::new(array),
            None => shell
                .brush
                .set_env_global(name, ShellVariable::new(array))
                .map_err(|error| shell.fatal(error))?,
        }
    } else if names.is_empty() {
        shell.set_variable("REPLY", text_of(&parts))?;
    } else {
        let mut values = fields::split(parts, &ifs, names.len()).into_iter();
        for name in names {
            shell.set_variable(name, text_of(&values.next().unwrap_or_default()))?;
        }
    }
    Ok(i32::from(!ended))
}

/// One line, and whether its end was there.
fn read_line(input: &mut dyn Read, end: u8, raw: bool) -> io::Result<(Vec<Part>, bool)> {
    let mut parts = Vec::new();
    loop {
        let (line, ended) = read_until(input, end)?;
        let mut rest = line.as_str();
        let mut continued = false;
        while let Some((before, after)) = rest.split_once('\\').filter(|_| !raw) {
            parts.push(Part::Expanded(before.to_owned()));
            let escaped = after.chars().next();
            parts.extend(escaped.map(|character| Part::Quoted(character.to_string())));
            continued = escaped.is_none();
            rest = &after[escaped.map_or(0, char::len_utf8)..];
        }
        parts.push(Part::Expanded(rest.to_owned()));
        if !(continued && ended) {
            return Ok((parts, ended));
        }
    }
}

/// A byte at a time, since what follows belongs to the next command.
fn read_until(input: &mut dyn Read, end: u8) -> io::Result<(String, bool)> {
    let (mut bytes, mut byte) = (Vec::new(), [0]);
    let ended = loop {
        match input.read(&mut byte)? {
            0 => break false,
            _ if byte[0] == end => break true,
            _ => bytes.extend(byte.into_iter().filter(|&byte| byte != 0)),
        }
    };
    if posix::PRINTS_CRLF && end == b'\n' {
        bytes.pop_if(|last| *last == b'\r');
    }
    Ok((String::from_utf8_lossy(&bytes).into_owned(), ended))
}
