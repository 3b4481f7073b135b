//! Getting a plan from a file or stdin, through Terraform if it is a saved one.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use memmap2::MmapOptions;

use super::Plan;
use crate::system::problem::{Hint, Kind, Problem};
use crate::system::{process, runtime, text};

const LIMIT: u64 = 1024 * text::MIB;
/// A copy would be most of the memory, and virtual machines are slow to find that much of it.
const MAPPED_FROM: u64 = 4 * text::MIB;
const CONVERSION_TIME: Duration = Duration::from_secs(600);
/// A saved plan is a zip archive.
const SAVED: &[u8] = b"PK\x03\x04";
const CONVERT_BY_HAND: &str =
    "in the plan's own folder, run `terraform show -json tfplan | gkehook preflight -`";

/// Reads `path`, or stdin for `-`. `program` converts a saved plan; by default Terraform does, or
/// else OpenTofu.
pub fn read(path: &Path, program: Option<&OsStr>, wanted: fn(&str) -> bool) -> Result<Plan> {
    let is_stdin = path == "-";
    let name = if is_stdin { "on stdin".into() } else { path.display().to_string() };
    let plan = || {
        let mut bytes = if is_stdin { up_to_limit(std::io::stdin())? } else { file(path)? };
        if is_saved(&bytes) {
            if is_stdin {
                let cause = "it is a saved plan, which Terraform converts only from a file";
                bail!(Problem::failed(cause).hint("give its path instead of `-`"));
            }
            bytes = runtime::block_on(convert(path, program))?.into();
        }
        Plan::parse(&text::decode(&bytes), wanted)
    };
    plan().with_context(|| format!("cannot read the plan {name}"))
}

fn is_saved(bytes: &[u8]) -> bool {
    // OpenTofu wraps an encrypted plan in JSON, with this as its last key.
    let end = &bytes[bytes.len().saturating_sub(40)..];
    bytes.starts_with(SAVED) || String::from_utf8_lossy(end).contains("\"encryption_version\"")
}

fn file(path: &Path) -> Result<Bytes> {
    ensure!(!path.is_dir(), Problem::failed("it is a folder").hint(super::parse::HOW_TO_PLAN));
    let file = File::open(path).hint(super::parse::HOW_TO_PLAN)?;
    let size = file.metadata()?.len();
    within_limit(size)?;
    if size < MAPPED_FROM {
        return up_to_limit(file);
    }
    // SAFETY: nothing here writes the file. Another program that cuts it short ends this one.
    Ok(Bytes::from_owner(unsafe { MmapOptions::new().map_copy_read_only(&file) }?))
}

fn up_to_limit(reader: impl Read) -> Result<Bytes> {
    let mut bytes = Vec::new();
    reader.take(LIMIT + 1).read_to_end(&mut bytes)?;
    within_limit(bytes.len() as u64)?;
    Ok(bytes.into())
}

fn within_limit(size: u64) -> Result<()> {
    let cause = || format!("it is over the limit of {}", text::size(LIMIT));
    ensure!(size <= LIMIT, Problem::failed(cause()).hint("plan a part of it, with -target"));
    Ok(())
}

/// Only the program that made a plan can read it, so each is tried in turn.
async fn convert(path: &Path, program: Option<&OsStr>) -> Result<Vec<u8>> {
    let programs: Vec<PathBuf> = match program {
        Some(program) => vec![process::find(program)?],
        None => ["terraform", "tofu"].iter().filter_map(|name| process::find(name).ok()).collect(),
    };
    if programs.is_empty() {
        let cause = "it is a saved plan, and neither terraform nor tofu is on PATH to convert it";
        bail!(Problem::new(Kind::ProgramNotFound, cause).hint("name one with --terraform PROGRAM"));
    }
    // Absolute, so that no name is taken for an option.
    let path = std::path::absolute(path)?;
    let folder = path.parent().filter(|folder| folder.join(".terraform").is_dir());
    let mut failures = Vec::new();
    for program in programs {
        let name = format!("`{} show`", program.file_stem().unwrap_or_default().display());
        let mut command = duct::cmd!(&program, "show", "-json", "-no-color", &path);
        // The providers are needed, and they are where `init` ran.
        if let Some(folder) = folder {
            command = command.dir(folder);
        }
        let output = process::capture(&name, command, CONVERSION_TIME).await?;
        if output.status.success() {
            within_limit(output.stdout.len() as u64)?;
            return Ok(output.stdout);
        }
        failures.push(process::failure(&name, &output).message);
    }
    bail!(Problem::failed(failures.join("; ")).hint(CONVERT_BY_HAND))
}
