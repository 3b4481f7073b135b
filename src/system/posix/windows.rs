use std::fs::{self, File, Metadata};
use std::io;
use std::os::windows::fs::{FileTypeExt, symlink_dir, symlink_file};
use std::os::windows::io::AsHandle;
use std::path::Path;
use std::process::ExitStatus;

use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::core::BOOL;

use super::signals::{self, INTERRUPT};
use crate::system::files::{self, Access};

/// Linux's numbers. Only INT can come from outside; the rest serve `kill` and `trap`.
pub const NAMES: &[(&str, i32)] = &[
    ("HUP", 1),
    ("INT", 2),
    ("QUIT", 3),
    ("ABRT", 6),
    ("KILL", 9),
    ("USR1", 10),
    ("USR2", 12),
    ("PIPE", 13),
    ("ALRM", 14),
    ("TERM", 15),
];

pub fn listen(signal: i32) {
    extern "system" fn handle(event: u32) -> BOOL {
        let interrupt = matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT);
        if interrupt && !signals::arrive(INTERRUPT) {
            std::process::exit(128 + INTERRUPT);
        }
        interrupt.into()
    }
    if signal == INTERRUPT {
        // SAFETY: the handler is a function, so it outlives the registration.
        unsafe { SetConsoleCtrlHandler(Some(handle), 1) };
    }
}

pub fn send(child: &duct::Handle, _signal: i32) {
    // Fails only for a child that is already gone.
    let _ = child.kill();
}

pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or(1)
}

/// Standard input with no read-ahead, which would take input from the next command.
pub fn unbuffered_stdin() -> io::Result<File> {
    Ok(io::stdin().as_handle().try_clone_to_owned()?.into())
}

pub fn mode(metadata: &Metadata) -> u32 {
    if metadata.permissions().readonly() { 0o555 } else { 0o755 }
}

/// Windows can express two things about a file: read-only, and for its owner alone.
pub fn set_mode(path: &Path, mode: u32) -> anyhow::Result<()> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Ok(());
    }
    let set_read_only = |read_only| {
        let mut permissions = metadata.permissions();
        permissions.set_readonly(read_only);
        fs::set_permissions(path, permissions)
    };
    if mode & 0o066 == 0 {
        set_read_only(false)?;
        files::replace(&files::link_target(path), &fs::read(path)?, Access::Private)?;
    }
    Ok(set_read_only(mode & 0o200 == 0)?)
}

pub fn copy_link(from: &Path, to: &Path) -> io::Result<()> {
    let target = from.read_link()?;
    if from.is_dir() { symlink_dir(target, to) } else { symlink_file(target, to) }
}

pub fn send_to(_id: &str, _signal: i32) -> io::Result<()> {
    Err(io::Error::other("on Windows, only this shell's own jobs can be signalled"))
}

/// A new file, which takes its access list from its folder.
pub fn create_like(path: &Path, _original: &Metadata) -> io::Result<File> {
    File::create_new(path)
}

/// Removes a file or a link, even a read-only one, as Git's objects are.
pub fn remove_file(path: &Path, metadata: &Metadata) -> io::Result<()> {
    if metadata.file_type().is_symlink_dir() {
        return fs::remove_dir(path);
    }
    if metadata.is_file() && metadata.permissions().readonly() {
        set_mode(path, 0o666).map_err(io::Error::other)?;
    }
    fs::remove_file(path)
}
