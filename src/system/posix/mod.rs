//! What a POSIX shell expects of the machine, and the nearest thing that Windows has.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
pub mod signals;

use std::path::{Path, PathBuf};

pub use platform::{
    copy_link, create_like, exit_code, mode, remove_file, set_mode, unbuffered_stdin,
};

/// Whether the system itself can run a file that begins with `#!`.
pub const RUNS_SHEBANGS: bool = cfg!(unix);
/// Whether programs end their lines with CRLF.
pub const PRINTS_CRLF: bool = cfg!(windows);
pub const PATH_SEPARATOR: char = if cfg!(windows) { ';' } else { ':' };

/// An exit code as this system keeps it.
pub fn narrowed(code: i32) -> i32 {
    if cfg!(windows) { code } else { code & 0xff }
}

/// A path as shell text can hold it: to `echo` and to patterns, a backslash is an escape.
pub fn shown(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}

/// The environment, under the names that scripts use. Values that are not Unicode are left out.
pub fn variables() -> Vec<(String, String)> {
    let unicode = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let mut variables: Vec<_> = unicode.collect();
    if cfg!(windows) {
        for (name, _) in &mut variables {
            if name.eq_ignore_ascii_case("PATH") {
                name.make_ascii_uppercase();
            }
        }
        for (name, folder) in
            [("HOME", std::env::home_dir()), ("TMPDIR", Some(std::env::temp_dir()))]
        {
            let folder = std::env::var_os(name).map(PathBuf::from).or(folder);
            variables.extend(
                folder.map(|folder| (name.to_owned(), shown(folder.components().as_path()))),
            );
        }
    }
    variables
}

/// The folders of PATH. On Windows, `PATH=bin:$PATH` has mixed both separators.
pub fn path_folders(path: &str) -> Vec<PathBuf> {
    let entries = std::env::split_paths(path);
    if cfg!(windows) {
        entries.flat_map(|entry| split_at_colons(&entry.to_string_lossy())).collect()
    } else {
        entries.collect()
    }
}

fn split_at_colons(entry: &str) -> Vec<PathBuf> {
    let mut folders: Vec<String> = Vec::new();
    for piece in entry.split(':') {
        match folders.last_mut() {
            Some(drive) if is_drive(drive) && piece.starts_with(['/', '\\']) => {
                *drive = format!("{drive}:{piece}");
            }
            _ => folders.push(piece.to_owned()),
        }
    }
    folders.into_iter().filter(|folder| !folder.is_empty()).map(PathBuf::from).collect()
}

fn is_drive(text: &str) -> bool {
    let letter = text.strip_prefix(r"\\?\").unwrap_or(text);
    matches!(letter.as_bytes(), [letter] if letter.is_ascii_alphabetic())
}

/// PATH as a child can read it.
pub fn native_path(path: &str) -> std::ffi::OsString {
    std::env::join_paths(path_folders(path)).unwrap_or_else(|_| path.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_drive_letters_colon_separates_nothing(
            folders in prop::collection::vec(r"([A-Z]:[/\\]|/|\./)[a-z ]{1,5}", 1..5),
        ) {
            let expected: Vec<_> = folders.iter().map(PathBuf::from).collect();
            prop_assert_eq!(split_at_colons(&folders.join(":")), expected);
        }
    }
}
