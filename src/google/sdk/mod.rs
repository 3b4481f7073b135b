//! Installing the Cloud SDK, all at once or not at all.

mod download;
mod release;

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::system::http::{self, Client, Url};
use crate::system::problem::{Hint, Problem};
use crate::system::{archive, files, lock, log, text};
use crate::wait::Deadline;

/// The one folder in Google's archives.
const ROOT: &str = "google-cloud-sdk";
const RECEIPT: &str = ".gkehook-receipt.json";
const STAGING: &str = ".gkehook-sdk-partial";
const DISPLACED: &str = ".gkehook-sdk-previous";
const LONGEST_QUEUE: Duration = Duration::from_hours(1);

pub struct Request {
    pub folder: PathBuf,
    pub version: Option<String>,
    pub url: Option<Url>,
    /// In lower case.
    pub sha256: Option<String>,
}

#[derive(Serialize)]
pub struct Sdk {
    pub root: PathBuf,
    pub bin: PathBuf,
    pub version: Option<String>,
}

/// What an SDK was installed from. `gcloud components update` changes its version, but not this.
#[derive(Serialize, Deserialize)]
struct Receipt {
    version: Option<String>,
    url_sha256: Option<String>,
    sha256: String,
}

impl Request {
    pub async fn install(&self, http: http::Settings, deadline: Deadline) -> Result<Sdk> {
        let root = self.folder.join(ROOT);
        // Asked first without the lock, so that a read-only folder that has the SDK will do.
        if !self.is_met_by(&root)? {
            fs::create_dir_all(&self.folder)
                .with_context(|| format!("cannot create {}", self.folder.display()))
                .hint("choose another folder with --dir")?;
            let _lock = lock::take(&self.folder.join(".gkehook-sdk-lock"), LONGEST_QUEUE).await?;
            let _staging = Staging::clear(&self.folder)?;
            if !self.is_met_by(&root)? {
                self.stage(http, deadline).await?;
                self.swap_in().with_context(|| format!("cannot write {}", root.display()))?;
                log::note(format_args!("installed the Cloud SDK in {}", root.display()));
            }
        }
        Ok(Sdk { version: version_of(&root), bin: root.join("bin"), root })
    }

    /// False if `root` is free, or ours to replace. We never replace what we did not unpack.
    fn is_met_by(&self, root: &Path) -> Result<bool> {
        let receipt = text::read_file(&root.join(RECEIPT), text::MIB).ok();
        if let Some(receipt) = receipt.and_then(|text| serde_json::from_str::<Receipt>(&text).ok())
        {
            let is_same_source = match (&self.url, &self.version) {
                (Some(url), _) => receipt.url_sha256 == Some(fingerprint(url)),
                (None, None) => true,
                (None, version) => *version == receipt.version || *version == version_of(root),
            };
            let is_same_bytes = self.sha256.as_ref().is_none_or(|sum| *sum == receipt.sha256);
            return Ok(is_same_source && is_same_bytes && has_gcloud(root));
        }
        if fs::read_dir(root).map_or(!root.exists(), |mut entries| entries.next().is_none()) {
            return Ok(false);
        }
        let (name, hint) = (root.display(), "remove it, or choose another folder with --dir");
        let refuse = |why: &str| Problem::failed(format!("{name} {why}")).hint(hint);
        ensure!(has_gcloud(root), refuse("is in the way, and holds no Cloud SDK"));
        ensure!(self.sha256.is_none(), refuse("was not installed by gkehook, so has no checksum"));
        if let Some(version) = version_of(root)
            && self.version.as_ref().is_some_and(|wanted| *wanted != version)
        {
            log::warn(format_args!(
                "keeping version {version}, which gkehook did not put in {name}"
            ));
        }
        Ok(true)
    }

    async fn stage(&self, http: http::Settings, deadline: Deadline) -> Result<()> {
        let client = Client::new(&http::Settings { follow_redirects: true, ..http })?;
        let urls = match &self.url {
            Some(url) => vec![url.clone()],
            None => (release::urls(self.version.as_deref(), OS, ARCH)?.iter())
                .map(|url| http::parse_url(url))
                .collect::<Result<_>>()?,
        };
        let download = download::first_of(&client, &urls, &self.folder, deadline).await?;
        let hint = "nothing was installed; check --url, --sha256 and the proxy";
        if let Some(wanted) = self.sha256.as_ref().filter(|&wanted| *wanted != download.sha256) {
            let message = format!("the archive's SHA-256 is {}, not {wanted}", download.sha256);
            return Err(Problem::failed(message).hint(hint).into());
        }
        let staging = self.folder.join(STAGING);
        let unpack = async {
            fs::create_dir(&staging)?;
            let bar = download::progress_bar("unpacking", Some(download.file.metadata()?.len()));
            archive::unpack(bar.wrap_read(&download.file), &staging).await?;
            let root = staging.join(ROOT);
            ensure!(!root.is_symlink() && has_gcloud(&root), "it has no {ROOT}/bin/gcloud");
            let url_sha256 = self.url.as_ref().map(fingerprint);
            let receipt =
                Receipt { version: version_of(&root), url_sha256, sha256: download.sha256 };
            let receipt = serde_json::to_vec(&receipt)?;
            files::replace(&root.join(RECEIPT), &receipt, files::Access::KeptOrOrdinary)
        };
        unpack.await.context("cannot unpack the archive").hint(hint)
    }

    fn swap_in(&self) -> std::io::Result<()> {
        let root = self.folder.join(ROOT);
        if root.exists() {
            files::rename(&root, &self.folder.join(DISPLACED))?;
        }
        files::rename(&self.folder.join(STAGING).join(ROOT), &root)
    }
}

/// Tidies a folder before an install, for a run that was killed, and again after it.
struct Staging<'a>(&'a Path);

impl<'a> Staging<'a> {
    fn clear(folder: &'a Path) -> Result<Self> {
        let staging = Self(folder);
        staging.tidy().with_context(|| format!("cannot clear up in {}", folder.display()))?;
        Ok(staging)
    }

    fn tidy(&self) -> std::io::Result<()> {
        let [root, staging, displaced] = [ROOT, STAGING, DISPLACED].map(|name| self.0.join(name));
        if staging.exists() {
            fs::remove_dir_all(&staging)?;
        }
        if displaced.exists() && root.exists() {
            // Under this name, a half-removed SDK is never put back.
            files::rename(&displaced, &staging)?;
            fs::remove_dir_all(&staging)?;
        } else if displaced.exists() {
            files::rename(&displaced, &root)?;
        }
        Ok(())
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // The next install tries again.
        let _ = self.tidy();
    }
}

/// A query may choose the archive, and may also be a signature that must not be stored.
fn fingerprint(url: &Url) -> String {
    text::sha256(&format!("{}?{}", http::shown(url), url.query().unwrap_or_default()))
}

fn has_gcloud(root: &Path) -> bool {
    ["bin/gcloud", "bin/gcloud.cmd"].iter().any(|program| root.join(program).is_file())
}

fn version_of(root: &Path) -> Option<String> {
    Some(text::one_line(&text::read_file(&root.join("VERSION"), 256).ok()?))
}
