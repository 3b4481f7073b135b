//! A kubeconfig's new text, in which what has not changed is as the user wrote it.

use std::ops::Range;

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};

type Config = Map<String, Value>;

/// `text` holds `old`. The result has been read back, and holds `new`.
pub fn rewrite(text: &str, old: &Config, new: &Config) -> Result<String> {
    let holds_new = |text: &str| super::parse(text).is_ok_and(|read| read == *new);
    if text.trim_start().starts_with('{') && serde_json::from_str::<Value>(text).is_ok() {
        return Ok(serde_json::to_string_pretty(new)? + "\n");
    }
    let edited = edit(text, old, new)?;
    if holds_new(&edited) {
        return Ok(edited);
    }
    // Layouts that go by more than lines, such as flow style or anchors in our own entry.
    let whole = yaml(new)?;
    ensure!(holds_new(&whole), "it holds a value that would not be written back the same");
    Ok(whole)
}

fn edit(text: &str, old: &Config, new: &Config) -> Result<String> {
    let mut lines: Vec<String> = text.lines().map(|line| format!("{line}\n")).collect();
    for (key, value) in new.iter().filter(|&(key, value)| old.get(key) != Some(value)) {
        let section = section(&lines, key);
        let items = items(&lines, section.clone());
        match (old.get(key), value) {
            (Some(Value::Array(before)), Value::Array(after))
                if !items.is_empty() && items.len() == before.len() =>
            {
                let indent = " ".repeat(indentation(&lines[items[0].start]));
                // From the end, so that earlier ranges stay true.
                for index in (0..before.len().max(after.len())).rev() {
                    if before.get(index) != after.get(index) {
                        let item = after.get(index).map(|item| yaml(&[item])).transpose()?;
                        let item = item.unwrap_or_default();
                        let range = items.get(index).cloned().unwrap_or(section.end..section.end);
                        lines.splice(range, item.lines().map(|line| format!("{indent}{line}\n")));
                    }
                }
            }
            _ => drop(lines.splice(section, [yaml(&json!({ key: value }))?])),
        }
    }
    Ok(lines.concat())
}

/// The lines of a top-level key, or the end of the file.
fn section(lines: &[String], key: &str) -> Range<usize> {
    let is_key = |line: &String| line.strip_prefix(key).is_some_and(|rest| rest.starts_with(':'));
    let Some(start) = lines.iter().position(is_key) else { return lines.len()..lines.len() };
    let is_next_key = |line: &String| is_content(line) && indentation(line) == 0 && !is_item(line);
    let length = lines[start + 1..].iter().take_while(|line| !is_next_key(line)).count();
    trimmed(lines, start..start + 1 + length)
}

/// The lines of each item of the list in `section`.
fn items(lines: &[String], section: Range<usize>) -> Vec<Range<usize>> {
    let mut starts: Vec<usize> = section.clone().filter(|&at| is_item(&lines[at])).collect();
    let outermost = starts.first().map(|&first| indentation(&lines[first]));
    starts.retain(|&at| Some(indentation(&lines[at])) == outermost);
    starts.push(section.end);
    starts.windows(2).map(|pair| trimmed(lines, pair[0]..pair[1])).collect()
}

/// Comments at the end of a range are about what follows it.
fn trimmed(lines: &[String], range: Range<usize>) -> Range<usize> {
    let last = range.clone().rfind(|&at| is_content(&lines[at]));
    range.start..last.unwrap_or(range.start) + 1
}

fn is_content(line: &str) -> bool {
    !matches!(line.trim_start().chars().next(), None | Some('#'))
}

fn is_item(line: &str) -> bool {
    line.split_whitespace().next() == Some("-")
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn yaml(value: &impl serde::Serialize) -> Result<String> {
    let options =
        serde_saphyr::ser_options! { compact_list_indent: true, prefer_block_scalars: false };
    Ok(serde_saphyr::to_string_with_options(value, options)?)
}
