//! Unpacking a `.tar.gz` or `.zip` archive so that nothing lands outside its folder.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::text;

const MOST_UNPACKED: u64 = 8 * 1024 * text::MIB;

/// Unpacks into an empty folder. It yields after each entry, so that Ctrl-C can stop it.
pub async fn unpack(archive: impl Read + Seek, folder: &Path) -> Result<()> {
    let mut archive = BufReader::with_capacity(1 << 16, archive);
    let mut magic = Vec::new();
    archive.by_ref().take(2).read_to_end(&mut magic)?;
    archive.rewind()?;
    match magic.as_slice() {
        b"\x1f\x8b" => unpack_tar(archive, folder).await,
        b"PK" => unpack_zip(archive, folder).await,
        _ => bail!("it is neither a .tar.gz nor a .zip archive"),
    }
}

async fn unpack_tar(archive: impl io::BufRead, folder: &Path) -> Result<()> {
    let mut archive = tar::Archive::new(flate2::bufread::MultiGzDecoder::new(archive));
    let mut total = 0;
    // The folder of the last entry, if that was a file: nothing since can have made it a link.
    let mut checked: Option<PathBuf> = None;
    for entry in archive.entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        admit(&path, entry.size(), &mut total)?;
        if let Some(target) = entry.link_name()? {
            let is_symlink = entry.header().entry_type().is_symlink();
            let from = path.parent().filter(|_| is_symlink).unwrap_or(Path::new(""));
            ensure!(stays_inside(from, &target), "its link {path:?} leads outside the folder");
        }
        let is_file = entry.header().entry_type().is_file() && path.file_name().is_some();
        let parent = path.parent().filter(|_| is_file);
        if parent.is_some() && parent == checked.as_deref() {
            entry.unpack(folder.join(&path))?;
        } else {
            // This refuses to write through a link that leads outside, and is slow for it.
            entry.unpack_in(folder)?;
            checked = parent.map(Path::to_owned);
        }
        tokio::task::yield_now().await;
    }
    // The checksum comes after the last entry.
    io::copy(&mut archive.into_inner().take(MOST_UNPACKED), &mut io::sink())?;
    Ok(())
}

async fn unpack_zip(archive: impl Read + Seek, folder: &Path) -> Result<()> {
    let mut archive = zip::ZipArchive::new(archive)?;
    let mut total = 0;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let name = entry.name()?.replace('\\', "/");
        let size = entry.size();
        admit(Path::new(&name), size, &mut total)?;
        ensure!(!entry.is_symlink(), "its entry {name:?} is a link");
        let path = folder.join(&name);
        if entry.is_dir() {
            fs::create_dir_all(&path)?;
            continue;
        }
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let mut file = create(&path, entry.unix_mode().is_some_and(|mode| mode & 0o100 != 0))?;
        // Reading past the declared size is what checks the checksum.
        let written = io::copy(&mut entry.by_ref().take(size + 1), &mut file)
            .with_context(|| format!("cannot unpack {name:?}"))?;
        ensure!(written == size, "its entry {name:?} is not the size that it declares");
        tokio::task::yield_now().await;
    }
    Ok(())
}

fn admit(path: &Path, size: u64, total: &mut u64) -> Result<()> {
    let is_plain = |part| match part {
        // On Windows, `a/C:b` names another drive or a hidden stream.
        Component::Normal(name) => !(cfg!(windows) && name.as_encoded_bytes().contains(&b':')),
        other => other == Component::CurDir,
    };
    ensure!(path.components().all(is_plain), "its entry {path:?} would land outside the folder");
    *total = total.saturating_add(size);
    ensure!(*total <= MOST_UNPACKED, "it unpacks to over {}", text::size(MOST_UNPACKED));
    Ok(())
}

/// Whether a link in the folder `from` leads to somewhere under the same root.
fn stays_inside(from: &Path, target: &Path) -> bool {
    let depth = from.join(target).components().try_fold(0_usize, |depth, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    });
    depth.is_some()
}

#[cfg(unix)]
fn create(path: &Path, executable: bool) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let mode = if executable { 0o777 } else { 0o666 };
    File::options().write(true).create(true).truncate(true).mode(mode).open(path)
}

#[cfg(windows)]
fn create(path: &Path, _executable: bool) -> io::Result<File> {
    File::create(path)
}
