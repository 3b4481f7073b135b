//! The override file on disk.

use std::path::Path;

use anyhow::Result;

use super::program::Program;
use crate::system::files::{self, Access};
use crate::system::text;
use crate::terraform::config::{FILE_LIMIT, OVERRIDE_FILE};
use crate::terraform::step::{IDENTITY_FILE, remove_file};

pub const FOREIGN: &str = "it has a gkehook_override.tf that gkehook did not write";

pub enum Stored {
    Absent,
    Foreign,
    Ours(Program, String),
}

impl Stored {
    pub fn ours(&self) -> Option<(&Program, &str)> {
        let Self::Ours(program, text) = self else { return None };
        Some((program, text))
    }
}

pub fn read(folder: &Path) -> Result<Stored> {
    let path = folder.join(OVERRIDE_FILE);
    match path.symlink_metadata() {
        Err(_) => Ok(Stored::Absent),
        Ok(found) if !found.is_file() => Ok(Stored::Foreign),
        Ok(_) => {
            // Line ends count after the header: with CRLF, the file's heredocs have other values.
            let text = text::read_file(&path, FILE_LIMIT)?;
            let program = Program::from_header(&text.replace("\r\n", "\n"));
            Ok(program.map_or(Stored::Foreign, |program| Stored::Ours(program, text)))
        }
    }
}

pub fn write(folder: &Path, text: &str) -> Result<()> {
    // What hooks noted about the module's identity is older than what this text says.
    remove_file(&folder.join(IDENTITY_FILE))?;
    files::replace(&folder.join(OVERRIDE_FILE), text.as_bytes(), Access::KeptOrOrdinary)
}

pub fn remove(folder: &Path) -> Result<()> {
    remove_file(&folder.join(IDENTITY_FILE))?;
    remove_file(&folder.join(OVERRIDE_FILE))
}
