use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, chown};
use std::path::Path;

pub fn create(path: &Path, private: bool) -> io::Result<File> {
    let mode = if private { 0o600 } else { 0o666 };
    File::options().write(true).create_new(true).mode(mode).open(path)
}

pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let original = fs::metadata(from)?;
    // Only root may give a file away, and it is under sudo that the owner would change.
    let _ = chown(to, Some(original.uid()), Some(original.gid()))
        .or_else(|_| chown(to, None, Some(original.gid())));
    fs::set_permissions(to, original.permissions())
}
