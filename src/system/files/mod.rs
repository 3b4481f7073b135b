//! Writing a file so that a reader, or the run after a crash, sees all of it or none.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod permissions;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

/// Who may read a file that is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Only its owner, whatever it was before.
    Private,
    /// As before. A new file is private.
    KeptOrPrivate,
    /// As before. A new file is like any other in its folder.
    KeptOrOrdinary,
}

/// Replaces the file at `path` in one step. A symlink there is replaced, not followed.
pub fn replace(path: &Path, contents: &[u8], access: Access) -> Result<()> {
    write_and_rename(path, contents, access)
        .with_context(|| format!("cannot write {}", path.display()))
}

fn write_and_rename(path: &Path, contents: &[u8], access: Access) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let prefix = format!(".gkehook-{}-", path.file_name().unwrap_or_default().display());
    remove_abandoned(folder, &prefix);
    let mut sibling = tempfile::Builder::new().prefix(&prefix).make_in(folder, |sibling| {
        permissions::create(sibling, access != Access::KeptOrOrdinary)
    })?;
    if access != Access::Private && path.exists() {
        permissions::copy(&path, sibling.path())?;
    }
    sibling.write_all(contents)?;
    sibling.as_file().sync_all()?;
    let mut sibling = sibling.into_temp_path();
    rename(&sibling, &path)?;
    sibling.disable_cleanup(true);
    Ok(())
}

/// A killed run leaves its sibling behind, and a kubeconfig's may hold other entries' secrets.
fn remove_abandoned(folder: &Path, prefix: &str) {
    const LONGEST_WRITE: Duration = Duration::from_secs(60);
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if entry.file_name().to_string_lossy().starts_with(prefix) && age() > Some(LONGEST_WRITE) {
            let _ = std::fs::remove_file(entry.path());
        }
    }
}

/// Renames a file or folder, retrying briefly on Windows, where antivirus holds new files open.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let mut retries = if cfg!(windows) { 40 } else { 0 };
    loop {
        match std::fs::rename(from, to) {
            Err(error) if retries > 0 && error.kind() != io::ErrorKind::NotFound => retries -= 1,
            result => return result,
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// The file that `path` leads to through symlinks, even one that does not exist yet.
pub fn link_target(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { break };
        path.pop();
        path.push(target);
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_clears_what_a_killed_one_left_but_not_what_is_being_written() {
        let folder = tempfile::tempdir().unwrap();
        let [old, new] =
            ["old", "new"].map(|name| folder.path().join(format!(".gkehook-config-{name}")));
        let long_ago = std::time::SystemTime::now() - Duration::from_secs(3600);
        std::fs::File::create(&old).unwrap().set_modified(long_ago).unwrap();
        std::fs::File::create(&new).unwrap();
        replace(&folder.path().join("config"), b"whole", Access::Private).unwrap();
        assert_eq!((old.exists(), new.exists()), (false, true));
    }
}
