//! Making installed modules call gkehook in place of a shell, with one override file each.

mod gcloud;
mod hooks;
mod program;
mod render;
mod stable;
mod stored;
mod survey;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

pub use self::survey::survey;
use super::installed::Tree;

/// Each write waits for the disk, so several go at once.
const WRITERS: usize = 8;

pub struct Request {
    pub dir: PathBuf,
    /// Addresses of modules to patch besides the known families.
    pub modules: Vec<String>,
    pub root: bool,
    pub program: Option<String>,
    /// With no `program`, judge each override by the one that it was written with.
    pub keep_program: bool,
}

impl Request {
    /// What `gkehook patch --check DIR` asks.
    pub fn of(dir: impl Into<PathBuf>) -> Self {
        Self {
            dir: dir.into(),
            modules: Vec::new(),
            root: false,
            program: None,
            keep_program: true,
        }
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Survey {
    pub modules: Vec<Folder>,
    pub crlf_heredocs: Vec<CrlfHeredoc>,
}

/// A module folder with shell hooks.
#[derive(Debug, Serialize)]
pub struct Folder {
    /// Of every call that shares the folder.
    pub addresses: Vec<String>,
    #[serde(rename = "dir")]
    pub path: PathBuf,
    pub status: Status,
    /// Why it was refused.
    pub reason: Option<String>,
    pub hooks: usize,
    pub program: Option<String>,
    pub is_own_source: bool,
    pub every_machine_must_patch: bool,
    #[serde(skip)]
    is_known_family: bool,
    #[serde(skip)]
    wanted: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Missing,
    Stale,
    ProgramGone,
    Current,
    Patched,
    Removed,
    /// It cannot be patched faithfully.
    Refused,
    /// It has shell hooks, and is patched only on request.
    NotChosen,
}

/// A heredoc whose value differs between a Windows and a Linux checkout.
#[derive(Debug, Serialize)]
pub struct CrlfHeredoc {
    pub file: String,
    pub line: usize,
    pub is_own_source: bool,
}

impl Survey {
    pub fn needing_patch(&self) -> impl Iterator<Item = &Folder> {
        self.modules.iter().filter(|folder| folder.needs_patch())
    }

    pub fn refused(&self) -> impl Iterator<Item = &Folder> {
        self.modules.iter().filter(|folder| folder.status == Status::Refused)
    }

    /// Writes each override that is missing or stale. A folder that refuses does not stop the rest.
    pub fn write(&mut self) {
        let mut due: Vec<_> = self.modules.iter_mut().filter(|f| f.needs_patch()).collect();
        let share = due.len().div_ceil(WRITERS).max(1);
        std::thread::scope(|scope| {
            for folders in due.chunks_mut(share) {
                scope.spawn(|| folders.iter_mut().for_each(|folder| folder.write()));
            }
        });
    }
}

/// Removes every override that `patch` wrote, in modules that are no longer called too.
pub fn undo(dir: &Path) -> Result<Survey> {
    let tree = Tree::read(dir)?;
    let called = tree.modules.iter().map(|module| (module.address(), module.folder.clone()));
    let mut survey = Survey::default();
    for (address, path) in called.chain(tree.abandoned.iter().cloned()) {
        if stored::read(&path)?.ours().is_some() {
            let mut folder = Folder::new(vec![address], &path);
            folder.write();
            survey.modules.push(folder);
        }
    }
    Ok(survey)
}

impl Folder {
    fn new(addresses: Vec<String>, path: &Path) -> Self {
        Self {
            addresses,
            path: path.to_owned(),
            status: Status::NotChosen,
            reason: None,
            hooks: 0,
            program: None,
            is_own_source: false,
            every_machine_must_patch: false,
            is_known_family: false,
            wanted: None,
        }
    }

    fn refused(self, reason: impl Into<String>) -> Self {
        Self { status: Status::Refused, reason: Some(reason.into()), ..self }
    }

    fn needs_patch(&self) -> bool {
        matches!(self.status, Status::Missing | Status::Stale | Status::ProgramGone)
    }

    fn write(&mut self) {
        let written = match &self.wanted {
            Some(text) => stored::write(&self.path, text).map(|()| Status::Patched),
            None => stored::remove(&self.path).map(|()| Status::Removed),
        };
        self.reason = written.as_ref().err().map(|error| format!("{error:#}"));
        self.status = written.unwrap_or(Status::Refused);
    }
}
