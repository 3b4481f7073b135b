//! Environment variables, where an empty one is unset.

use std::path::PathBuf;

pub fn var(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

/// The first of `names` that is set, with its name.
pub fn first(names: &[&'static str]) -> Option<(&'static str, String)> {
    names.iter().find_map(|&name| Some((name, var(name)?)))
}

/// A value without the spaces and quotes that cmd's `set X="value" ` keeps.
pub fn unquoted(value: &str) -> &str {
    let value = value.trim();
    let inner = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.unwrap_or(value)
}

/// A path as people type it: perhaps quoted, perhaps starting with `~`.
pub fn typed_path(value: &str) -> PathBuf {
    let path = PathBuf::from(unquoted(value));
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}

/// Where programs keep a user's settings: `%APPDATA%` on Windows, `~/.config` elsewhere.
pub fn settings_dir() -> Option<PathBuf> {
    if cfg!(windows) {
        var("APPDATA").map(PathBuf::from)
    } else {
        Some(std::env::home_dir()?.join(".config"))
    }
}
