use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

pub const NAMES: &[(&str, i32)] = &[
    ("HUP", libc::SIGHUP),
    ("INT", libc::SIGINT),
    ("QUIT", libc::SIGQUIT),
    ("ABRT", libc::SIGABRT),
    ("KILL", libc::SIGKILL),
    ("USR1", libc::SIGUSR1),
    ("USR2", libc::SIGUSR2),
    ("PIPE", libc::SIGPIPE),
    ("ALRM", libc::SIGALRM),
    ("TERM", libc::SIGTERM),
];

pub fn listen(signal: i32) {
    extern "C" fn handle(signal: libc::c_int) {
        if !super::signals::arrive(signal) {
            // SAFETY: `_exit` may be called in a signal handler.
            unsafe { libc::_exit(128 + signal) }
        }
    }
    // SAFETY: the handler only uses atomics and `_exit`.
    unsafe {
        // A signal that our parent had us ignore stays ignored.
        if libc::signal(signal, handle as *const () as libc::sighandler_t) == libc::SIG_IGN {
            libc::signal(signal, libc::SIG_IGN);
        }
    }
}

pub fn send(child: &duct::Handle, signal: i32) {
    for pid in child.pids() {
        // SAFETY: `kill` takes no pointer.
        unsafe { libc::kill(pid.cast_signed(), signal) };
    }
}

pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default())
}

/// Standard input with no read-ahead, which would take input from the next command.
pub fn unbuffered_stdin() -> io::Result<File> {
    Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
}

pub fn mode(metadata: &Metadata) -> u32 {
    metadata.permissions().mode() & 0o7777
}

pub fn set_mode(path: &Path, mode: u32) -> anyhow::Result<()> {
    Ok(fs::set_permissions(path, Permissions::from_mode(mode))?)
}

pub fn copy_link(from: &Path, to: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(from.read_link()?, to)
}

/// Signals any process, by the id that a script gave.
pub fn send_to(id: &str, signal: i32) -> io::Result<()> {
    let id = id.parse().map_err(|_| io::Error::other("that is not a process id"))?;
    // SAFETY: `kill` takes no pointer.
    if unsafe { libc::kill(id, signal) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// A new file with another's permissions, less the umask.
pub fn create_like(path: &Path, original: &Metadata) -> io::Result<File> {
    File::options().write(true).create_new(true).mode(mode(original) & 0o777).open(path)
}

pub fn remove_file(path: &Path, _metadata: &Metadata) -> io::Result<()> {
    fs::remove_file(path)
}
