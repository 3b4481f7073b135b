//! Tools that change files.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};

use super::{Options, SLASHES, mode};
use crate::shell::interpreter::Interpreter;
use crate::system::posix;

pub fn mkdir(shell: &Interpreter, options: &Options) -> Result<i32> {
    shell.for_each("mkdir", &options.operands, |name| {
        ensure!(!name.is_empty(), "the name is empty");
        Ok(fs::DirBuilder::new()
            .recursive(options.has('p'))
            .create(shell.brush.absolute_path(name))?)
    })
}

pub fn touch(shell: &Interpreter, options: &Options) -> Result<i32> {
    shell.for_each("touch", &options.operands, |name| {
        let file = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(shell.brush.absolute_path(name))?;
        Ok(file.set_modified(SystemTime::now())?)
    })
}

pub fn mktemp(shell: &Interpreter, options: &Options) -> Result<i32> {
    let template = match options.operands.as_slice() {
        [] => {
            let folder = shell.brush.env_str("TMPDIR").filter(|folder| !folder.is_empty());
            format!("{}/tmp.XXXXXXXXXX", folder.as_deref().unwrap_or("/tmp"))
        }
        [template] => template.clone(),
        _ => bail!("give one template at most"),
    };
    let (folder, name) = template.split_at(template.rfind(SLASHES).map_or(0, |index| index + 1));
    let (stem, suffix) = name.split_at(name.rfind("XXX").context("the template needs XXX")? + 3);
    let prefix = stem.trim_end_matches('X');
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix).suffix(suffix).rand_bytes(stem.len() - prefix.len());
    let place = shell.brush.working_dir().join(folder);
    let path = if options.has('d') {
        let path = builder.tempdir_in(place)?.keep();
        posix::set_mode(&path, 0o700)?;
        path
    } else {
        builder.tempfile_in(place)?.keep()?.1
    };
    shell.print_line(&format!("{folder}{}", path.file_name().unwrap_or_default().display()))
}

pub fn rm(shell: &Interpreter, options: &Options) -> Result<i32> {
    if options.has('f') && options.operands.is_empty() {
        return Ok(0);
    }
    shell.for_each("rm", &options.operands, |name| {
        let path = shell.brush.absolute_path(name);
        let metadata = match fs::symlink_metadata(&path) {
            Err(error)
                if options.has('f')
                    && matches!(
                        error.kind(),
                        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename
                    ) =>
            {
                return Ok(());
            }
            metadata => metadata?,
        };
        if metadata.is_dir() {
            ensure!(recursive(options), "it is a folder, which needs -r");
            let last = name.rsplit(SLASHES).find(|name| !name.is_empty());
            let is_root = dunce::canonicalize(&path)?.parent().is_none();
            ensure!(
                !is_root && !matches!(last, None | Some("." | "..")),
                "refusing to remove `.`, `..` or a root"
            );
        }
        Ok(remove(&path)?)
    })
}

/// Never follows a link.
fn remove(path: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(path)?;
    if metadata.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| remove(&entry?.path()))?;
        return fs::remove_dir(path);
    }
    posix::remove_file(path, &metadata)
}

pub fn chmod(shell: &Interpreter, options: &Options) -> Result<i32> {
    let (change, names) = options.operands.split_first().context("give a mode and a file")?;
    shell.for_each("chmod", names, |name| {
        change_mode(&shell.brush.absolute_path(name), change, recursive(options))
    })
}

fn change_mode(path: &Path, change: &str, recursive: bool) -> Result<()> {
    let metadata = fs::metadata(path)?;
    let mode = mode::apply(change, posix::mode(&metadata), metadata.is_dir());
    posix::set_mode(path, mode.with_context(|| format!("the mode {change} is not supported"))?)?;
    if recursive && metadata.is_dir() {
        for entry in fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()? {
            if !entry.file_type()?.is_symlink() {
                change_mode(&entry.path(), change, true)?;
            }
        }
    }
    Ok(())
}

pub fn cp(shell: &Interpreter, options: &Options) -> Result<i32> {
    let how = Copying {
        recursive: recursive(options),
        force: options.has('f'),
        preserve: options.has('p') || options.has('a'),
    };
    transfer(shell, "cp", options, |from, to| how.copy(from, to))
}

pub fn mv(shell: &Interpreter, options: &Options) -> Result<i32> {
    transfer(shell, "mv", options, |from, to| match fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            Copying { recursive: true, force: true, preserve: true }.copy(from, to)?;
            Ok(remove(from)?)
        }
        renamed => Ok(renamed?),
    })
}

fn recursive(options: &Options) -> bool {
    ['r', 'R', 'a'].into_iter().any(|letter| options.has(letter))
}

/// Pairs each source with its destination, as `cp` and `mv` do.
fn transfer(
    shell: &Interpreter,
    tool: &str,
    options: &Options,
    work: impl Fn(&Path, &Path) -> Result<()>,
) -> Result<i32> {
    let (target, sources) = options
        .operands
        .split_last()
        .filter(|(_, sources)| !sources.is_empty())
        .context("give a source and a destination")?;
    let destination = shell.brush.absolute_path(target);
    let into_folder = destination.is_dir();
    ensure!(into_folder || sources.len() == 1, "{target} is not a folder");
    shell.for_each(tool, sources, |name| {
        let from = shell.brush.absolute_path(name);
        fs::symlink_metadata(&from)?;
        let last = name.rsplit(SLASHES).find(|name| !name.is_empty()).filter(|name| *name != "..");
        let to =
            if into_folder { destination.join(last.unwrap_or(".")) } else { destination.clone() };
        let nested =
            resolved(&from).zip(resolved(&to)).is_some_and(|(from, to)| to.starts_with(from));
        ensure!(!nested, "{target} is the same file, or is inside it");
        work(&from, &to).with_context(|| format!("cannot put it at {target}"))
    })
}

/// With links followed, even if the last name does not exist yet.
fn resolved(path: &Path) -> Option<PathBuf> {
    dunce::canonicalize(path)
        .ok()
        .or_else(|| Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?)))
}

struct Copying {
    recursive: bool,
    force: bool,
    preserve: bool,
}

impl Copying {
    fn copy(&self, from: &Path, to: &Path) -> Result<()> {
        let metadata =
            if self.recursive { fs::symlink_metadata(from) } else { fs::metadata(from) }?;
        if metadata.is_symlink() {
            if let Ok(old) = fs::symlink_metadata(to) {
                posix::remove_file(to, &old)?;
            }
            return Ok(posix::copy_link(from, to)?);
        }
        if !metadata.is_dir() {
            return self.copy_file(from, to, &metadata);
        }
        ensure!(self.recursive, "it is a folder, which needs -r");
        let is_new = !to.is_dir();
        if is_new {
            // Without the `/.` that `cp -r a/. b` leaves.
            fs::create_dir(to.components().as_path())?;
        }
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            self.copy(&entry.path(), &to.join(entry.file_name()))?;
        }
        if is_new || self.preserve {
            fs::set_permissions(to, metadata.permissions())?;
        }
        Ok(())
    }

    fn copy_file(&self, from: &Path, to: &Path, metadata: &fs::Metadata) -> Result<()> {
        let mut source = File::open(from)?;
        // A file that is there keeps its permissions. It is cut only afterwards, in case it is a
        // hard link to the source.
        let mut copy = match File::options().write(true).open(to) {
            Ok(existing) => existing,
            Err(error) => {
                match fs::symlink_metadata(to) {
                    Ok(old) if self.force => posix::remove_file(to, &old)?,
                    Ok(_) => return Err(error.into()),
                    Err(_) => {}
                }
                posix::create_like(to, metadata)?
            }
        };
        let size = io::copy(&mut source, &mut copy)?;
        if copy.metadata()?.is_file() {
            copy.set_len(size)?;
        }
        if self.preserve {
            copy.set_modified(metadata.modified()?)?;
            fs::set_permissions(to, metadata.permissions())?;
        }
        Ok(())
    }
}
