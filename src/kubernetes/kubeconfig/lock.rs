//! kubectl's lock on a kubeconfig: whoever creates `FILE.lock` may write `FILE`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::system::{lock, log};

/// What our lock files hold. kubectl's are empty.
const MARK: &[u8] = b"gkehook\n";
/// kubectl holds its lock for milliseconds, and leaves no way to tell whether it is still alive.
const ABANDONED_AFTER: Duration = Duration::from_secs(10);
const LONGEST_QUEUE: Duration = Duration::from_secs(120);

pub struct Lock {
    path: PathBuf,
    /// Puts gkehook runs in a queue, so that only one at a time judges a lock to be abandoned.
    _turn: lock::Lock,
}

impl Lock {
    /// `named` is the path that kubectl knows, and `target` is where its symlinks lead.
    pub async fn take(named: &Path, target: &Path) -> Result<Self> {
        let turn = lock::take(&target.with_added_extension("gkehook-lock"), LONGEST_QUEUE).await?;
        let path = named.with_added_extension("lock");
        create(&path).await.with_context(|| format!("cannot take the lock {}", path.display()))?;
        Ok(Self { path, _turn: turn })
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // If this fails, the next run sees our mark and removes it.
        let _ = fs::remove_file(&self.path);
    }
}

async fn create(path: &Path) -> io::Result<()> {
    let started = Instant::now();
    loop {
        match File::create_new(path) {
            Ok(mut file) => {
                // Without the mark the lock still works, and is only slower to break.
                let _ = file.write_all(MARK);
                return Ok(());
            }
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            // Windows denies a name whose file is still being deleted.
            Err(_) if started.elapsed() < Duration::from_millis(500) => {}
            Err(error) => return Err(error),
        }
        if is_abandoned(path, started) {
            log::debug(format_args!("removing the abandoned lock {}", path.display()));
            match fs::remove_file(path) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => continue,
            }
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

fn is_abandoned(path: &Path, waiting_since: Instant) -> bool {
    let Ok(modified) = fs::symlink_metadata(path).and_then(|file| file.modified()) else {
        return false;
    };
    // A file server's clock may be ahead of ours.
    let age = modified.elapsed().unwrap_or_else(|_| waiting_since.elapsed());
    // It is our turn, so the gkehook that made a marked lock is dead.
    age > ABANDONED_AFTER || fs::read(path).is_ok_and(|contents| contents == MARK)
}
