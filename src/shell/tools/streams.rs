//! Tools that read or write streams.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use brush_core::openfiles::OpenFile;

use super::Options;
use crate::shell::interpreter::Interpreter;

fn input(shell: &Interpreter, name: &str) -> io::Result<OpenFile> {
    if name == "-" { shell.descriptor(0) } else { shell.open(name, File::options().read(true)) }
}

pub fn cat(shell: &Interpreter, options: &Options) -> Result<i32> {
    let standard = ["-".to_owned()];
    let names = if options.operands.is_empty() { &standard[..] } else { &options.operands };
    shell.for_each("cat", names, |name| {
        let (input, mut output) = (input(shell, name)?, shell.descriptor(1)?);
        // `cat a >> a` would otherwise fill the disk.
        let size = match &input {
            OpenFile::File(file) => file
                .metadata()
                .ok()
                .filter(|file| file.is_file() && file.len() > 0)
                .map(|file| file.len()),
            _ => None,
        };
        io::copy(&mut input.take(size.unwrap_or(u64::MAX)), &mut output)?;
        Ok(output.flush()?)
    })
}

pub fn tee(shell: &Interpreter, options: &Options) -> Result<i32> {
    let mut how = File::options();
    how.create(true).write(true).append(options.has('a')).truncate(!options.has('a'));
    let mut outputs = vec![shell.descriptor(1)?];
    for name in &options.operands {
        outputs.push(shell.open(name, &how).with_context(|| name.clone())?);
    }
    let (mut input, mut buffer) = (shell.descriptor(0)?, [0; 8192]);
    while let size @ 1.. = input.read(&mut buffer)? {
        for output in &mut outputs {
            output.write_all(&buffer[..size])?;
            output.flush()?;
        }
    }
    Ok(0)
}

pub fn base64(shell: &Interpreter, options: &Options) -> Result<i32> {
    ensure!(options.operands.len() < 2, "give one file at most");
    let name = options.operands.first().map_or("-", String::as_str);
    let mut bytes = Vec::new();
    input(shell, name)
        .and_then(|mut input| input.read_to_end(&mut bytes))
        .with_context(|| name.to_owned())?;
    let output = if options.has('d') {
        bytes.retain(|byte| !matches!(byte, b'\r' | b'\n'));
        BASE64_STANDARD.decode(bytes).ok().context("the input is not base64")?
    } else {
        let text = BASE64_STANDARD.encode(bytes).into_bytes();
        match options.value('w').map_or(Ok(76), str::parse).context("the width is not a number")? {
            0 => text,
            width => text.chunks(width).flat_map(|line| [line, b"\n"].concat()).collect(),
        }
    };
    shell.write(1, &output)?;
    Ok(0)
}

pub fn seq(shell: &Interpreter, options: &Options) -> Result<i32> {
    let parse =
        |number: &String| number.parse().with_context(|| format!("{number} is not a whole number"));
    let (first, step, last) =
        match options.operands.iter().map(parse).collect::<Result<Vec<i64>>>()?[..] {
            [last] => (1, 1, last),
            [first, last] => (first, 1, last),
            [first, step, last] if step != 0 => (first, step, last),
            _ => bail!("give LAST, FIRST LAST, or FIRST STEP LAST with a step that is not 0"),
        };
    let mut output = BufWriter::new(shell.descriptor(1)?);
    let numbers = std::iter::successors(Some(first), |number| number.checked_add(step));
    for number in
        numbers.take_while(|&number| if step > 0 { number <= last } else { number >= last })
    {
        writeln!(output, "{number}")?;
    }
    output.flush()?;
    Ok(0)
}
