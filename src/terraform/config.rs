//! The configuration files of one module folder, parsed.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result};
use hcl_edit::Span;
use hcl_edit::expr::Expression;
use hcl_edit::structure::{Attribute, Block, Body};

use super::syntax;
use crate::system::text::{self, MIB};

/// The one file that `patch` writes into a module.
pub const OVERRIDE_FILE: &str = "gkehook_override.tf";
pub const FILE_LIMIT: u64 = 16 * MIB;

pub struct Config {
    /// In the order that Terraform applies them: override files last.
    pub files: Vec<File>,
    locals: HashMap<String, (usize, usize, usize)>,
}

pub struct File {
    pub name: String,
    pub content: Rc<Content>,
}

pub struct Content {
    /// With LF line ends.
    pub text: String,
    /// Or why the text has not been parsed.
    pub body: Result<Body, String>,
    /// The first line that starts a heredoc whose lines end in CRLF.
    pub crlf_heredoc: Option<usize>,
}

/// Parses each distinct text once: a tree often holds many copies of one module.
#[derive(Default)]
pub struct Reader(HashMap<(bool, String), Rc<Content>>);

impl Reader {
    pub fn read(&mut self, folder: &Path) -> Result<Config> {
        let context = || format!("cannot read the folder {}", folder.display());
        let mut files = Vec::new();
        for entry in std::fs::read_dir(folder).with_context(context)? {
            let entry = entry.with_context(context)?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let read = [".tf", ".tf.json", ".tofu", ".tofu.json", ".tfvars"];
            let skipped = name.starts_with('.') || name == OVERRIDE_FILE;
            if skipped || !read.iter().any(|end| name.ends_with(end)) || entry.path().is_dir() {
                continue;
            }
            let key = (name.ends_with(".tf"), text::read_file(&entry.path(), FILE_LIMIT)?);
            let content = self.0.entry(key).or_insert_with_key(|(tf, text)| parse(text, *tf));
            files.push(File { name, content: Rc::clone(content) });
        }
        files.sort_by_cached_key(|file| (file.is_override(), file.name.clone()));
        Ok(Config { locals: index_locals(&files), files })
    }
}

fn parse(saved: &str, is_tf: bool) -> Rc<Content> {
    let text = saved.replace("\r\n", "\n");
    let body = if is_tf {
        hcl_edit::parser::parse_body(&text).map_err(|error| {
            format!("does not parse at line {}: {}", error.location().line(), error.message())
        })
    } else {
        Err("is not a .tf file".to_owned())
    };
    let crlf_heredoc = saved.split('\n').position(starts_crlf_heredoc).map(|index| index + 1);
    Rc::new(Content { text, body, crlf_heredoc })
}

fn starts_crlf_heredoc(line: &str) -> bool {
    let Some((before, word)) = line.strip_suffix('\r').and_then(|line| line.rsplit_once("<<"))
    else {
        return false;
    };
    let harmless = ["#", "//", "description"];
    !word.is_empty()
        && word.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
        && !harmless.iter().any(|start| before.trim_start().starts_with(start))
}

/// Where each local is: its file, block and attribute.
fn index_locals(files: &[File]) -> HashMap<String, (usize, usize, usize)> {
    let mut locals = HashMap::new();
    for (in_file, file) in files.iter().enumerate() {
        let blocks = file.blocks().enumerate().filter(|(_, block)| block.has_ident("locals"));
        for (in_block, block) in blocks {
            for (place, local) in block.body.attributes().enumerate() {
                locals.insert(local.key.as_str().to_owned(), (in_file, in_block, place));
            }
        }
    }
    locals
}

impl File {
    pub fn is_override(&self) -> bool {
        let name = self.name.strip_suffix(".json").unwrap_or(&self.name);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        stem == "override" || stem.ends_with("_override")
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.content.body.iter().flat_map(Body::blocks)
    }

    /// The text of a configuration file that has not been parsed.
    pub fn unparsed(&self) -> Option<&str> {
        (self.content.body.is_err() && !self.name.ends_with(".tfvars"))
            .then_some(&self.content.text)
    }

    /// A part of this file, as its author wrote it.
    pub fn source(&self, part: &impl Span) -> &str {
        let span = part.span().expect("what is parsed has a span");
        self.content.text[span].trim()
    }
}

impl Config {
    pub fn blocks<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = (&'a File, &'a Block)> {
        let all = self.files.iter().flat_map(|file| file.blocks().map(move |block| (file, block)));
        all.filter(move |(_, block)| block.has_ident(kind))
    }

    /// An attribute of the block `kind "name"`, after overrides.
    pub fn setting<'a>(&'a self, kind: &'a str, name: &str, key: &str) -> Option<&'a Expression> {
        let named = self.blocks(kind).filter(|(_, block)| block.has_exact_labels(&[name]));
        named.filter_map(|(_, block)| syntax::attribute(block, key)).last()
    }

    pub fn local(&self, name: &str) -> Option<(&File, &Attribute)> {
        let &(file, block, place) = self.locals.get(name)?;
        let file = &self.files[file];
        Some((file, file.blocks().nth(block)?.body.attributes().nth(place)?))
    }

    /// The locals that an expression uses, directly or through others.
    pub fn locals_behind(&self, expression: &Expression) -> Vec<(&File, &Attribute)> {
        let (mut seen, mut found) = (BTreeSet::new(), Vec::<(&File, &Attribute)>::new());
        let mut next = Some(expression);
        let mut done = 0;
        while let Some(expression) = next {
            syntax::walk(expression, |inner| {
                if let ["local", name, ..] = syntax::reference(inner)[..]
                    && seen.insert(name.to_owned())
                {
                    found.extend(self.local(name));
                }
            });
            next = found.get(done).map(|&(_, local)| &local.value);
            done += 1;
        }
        found
    }

    /// The text of an expression and of every local behind it.
    pub fn text_behind(&self, expression: &Expression) -> String {
        let locals = self.locals_behind(expression).into_iter();
        let texts = locals.map(|(file, local)| file.source(&local.value));
        texts.fold(expression.to_string(), |all, text| all + "\n" + text)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn either_line_end_gives_the_same_text_and_only_crlf_is_reported(
            before in "(# <<NOTE\n|\n){0,4}", lines in "([a-zé <]{0,9}\n){0,4}", dash in "-?",
        ) {
            let lf = format!("{before}a = <<{dash}EOT\n{lines}EOT\n");
            let (unix, windows) = (parse(&lf, true), parse(&lf.replace('\n', "\r\n"), true));
            prop_assert!(windows.body.is_ok());
            prop_assert_eq!(&windows.text, &unix.text);
            prop_assert_eq!(unix.crlf_heredoc, None);
            prop_assert_eq!(windows.crlf_heredoc, Some(before.lines().count() + 1));
        }
    }
}
