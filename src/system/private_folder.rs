//! A temporary folder that only its owner can enter.

use std::io;

use tempfile::TempDir;

/// On Windows the temporary folder is already the user's own.
pub fn create() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("gkehook-").tempdir()
}
