//! Unquoted Windows paths, whose backslashes a shell would drop.

use super::interpreter::Interpreter;

impl Interpreter {
    /// The word with `/` for `\`, if it is plainly a path. Any other backslash stays an escape.
    pub fn with_forward_slashes(&self, word: &str) -> String {
        let (flag, path) = word.split_at(word.find('=').map_or(0, |index| index + 1));
        if !flag.contains(['\'', '"', '$', '`', '\\']) && looks_like_path(path) {
            let path = path.replace('\\', "/");
            if is_anchored(&path) || self.leads_somewhere(&path) {
                return format!("{flag}{path}");
            }
        }
        word.to_owned()
    }

    /// A new file's folder is enough, except before a dot: `name\.ext` is a regular expression.
    fn leads_somewhere(&self, path: &str) -> bool {
        let (folder, name) = path.rsplit_once('/').unwrap_or_default();
        self.brush.absolute_path(path).exists()
            || (!name.starts_with('.') && self.brush.absolute_path(folder).is_dir())
    }
}

/// Names with backslashes between them, where no backslash has anything to escape.
fn looks_like_path(word: &str) -> bool {
    let plain = |character: char| character.is_alphanumeric() || "._-".contains(character);
    word.contains('\\')
        && !word.contains(['\'', '"', '$', '`'])
        && word
            .split('\\')
            .enumerate()
            .all(|(index, name)| name.starts_with(plain) || (index == 0 && name.starts_with('/')))
}

fn is_anchored(path: &str) -> bool {
    matches!(path.as_bytes(), [drive, b':', b'/', ..] if drive.is_ascii_uppercase())
        || path.starts_with("./")
        || path.starts_with("../")
}
