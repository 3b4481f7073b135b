use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub(super) fn try_take(path: &Path) -> io::Result<Option<Self>> {
        let file = File::options().write(true).create(true).truncate(false).open(path);
        // One left by a run under sudo can still be locked through a read-only descriptor.
        let file = file.or_else(|error| File::open(path).map_err(|_| error))?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error),
        }
        // The last holder may have removed the file after we opened it.
        let locked = file.metadata()?.ino();
        let still_there = fs::metadata(path).is_ok_and(|there| there.ino() == locked);
        Ok(still_there.then(|| Self { path: path.to_owned(), _file: file }))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A file that stays behind blocks nobody.
        let _ = fs::remove_file(&self.path);
    }
}
