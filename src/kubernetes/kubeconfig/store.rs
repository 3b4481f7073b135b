//! Writing an entry into the user's kubeconfig, or into a private one.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};
use tempfile::TempDir;

use super::lock::Lock;
use super::{NewEntry, SIZE_LIMIT, parse, rewrite};
use crate::system::files::{self, Access};
use crate::system::problem::Hint;
use crate::system::{private_folder, text};

impl NewEntry {
    /// Adds this to the kubeconfig at `path`, which is left as it was if anything fails.
    pub async fn store(&self, path: &Path) -> Result<()> {
        let stored = async {
            let target = files::link_target(path);
            // Such as /dev/null, which people give to mean no kubeconfig.
            ensure!(target.is_file() || !target.exists(), "it is not an ordinary file");
            target.parent().map(fs::create_dir_all).transpose()?;
            let _lock = Lock::take(path, &target).await?;
            match self.changed_text(&target)? {
                Some(text) => files::replace(&target, text.as_bytes(), Access::KeptOrPrivate),
                None => Ok(()),
            }
        };
        (stored.await)
            .with_context(|| format!("cannot update the kubeconfig {}", path.display()))
            .hint("nothing was changed; repair that file, or pass another with --kubeconfig")
    }

    fn changed_text(&self, path: &Path) -> Result<Option<String>> {
        let text = if path.exists() { text::read_file(path, SIZE_LIMIT)? } else { String::new() };
        // Those bytes would be lost in writing the text back.
        ensure!(!text.contains(char::REPLACEMENT_CHARACTER), "it is not UTF-8 or UTF-16 text");
        let old = parse(&text)?;
        let mut new = old.clone();
        self.merge_into(&mut new)?;
        (new != old).then(|| rewrite::rewrite(&text, &old, &new)).transpose()
    }

    /// A kubeconfig of this entry alone, until the result is dropped.
    pub fn private(&self) -> Result<Private> {
        let mut config = Map::new();
        self.merge_into(&mut config)?;
        let write = || {
            // A folder, since kubectl puts its lock beside the file.
            let private = Private { folder: private_folder::create()? };
            fs::write(private.path(), Value::Object(config).to_string())?;
            anyhow::Ok(private)
        };
        write()
            .context("cannot write a private kubeconfig")
            .hint("point TMPDIR (on Windows, TMP) at a folder that you can write")
    }
}

pub struct Private {
    folder: TempDir,
}

impl Private {
    pub fn path(&self) -> PathBuf {
        self.folder.path().join("config")
    }
}
