//! Bytes from users and programs, as text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::BinaryBytes;

pub const MIB: u64 = 1 << 20;

/// UTF-8, or UTF-16 where a byte order mark says so.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

pub fn read(reader: impl Read, limit: u64) -> Result<String> {
    let mut bytes = Vec::new();
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limit, "it is over the limit of {}", size(limit));
    Ok(decode(&bytes).into_owned())
}

pub fn read_file(path: &Path, limit: u64) -> Result<String> {
    let text = File::open(path).map_err(Into::into).and_then(|file| read(file, limit));
    text.with_context(|| format!("cannot read {}", path.display()))
}

/// In lower-case hexadecimal.
pub fn sha256(text: &str) -> String {
    hex::encode(ring::digest::digest(&ring::digest::SHA256, text.as_bytes()))
}

/// `4 MiB`, for naming a limit.
pub fn size(bytes: u64) -> String {
    BinaryBytes(bytes).to_string().replace(".00", "")
}

/// Another program's words on one line, with no control characters to disturb a terminal.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The candidate that is most like `word`.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |candidate: &str| strsim::jaro_winkler(word, candidate);
    candidates.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
