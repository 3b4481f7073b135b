//! Keeping the values that a module stores in state the same on Linux and Windows.

use hcl_edit::expr::Expression;
use hcl_edit::structure::{Attribute, Block};

use crate::terraform::config::{Config, File};
use crate::terraform::syntax::{self, quoted};

/// An attribute written again so that it has its Linux value everywhere, if it would not.
pub fn restated(file: &File, attribute: &Attribute) -> Option<String> {
    let mut source = file.source(attribute).to_owned();
    let (mut has_heredoc, mut reads) = (false, Vec::new());
    syntax::walk(&attribute.value, |inner| {
        has_heredoc |= inner.is_heredoc_template();
        reads.extend(read_with_lf(inner).map(|with_lf| (file.source(inner).to_owned(), with_lf)));
    });
    reads.sort();
    reads.dedup();
    for (read, with_lf) in &reads {
        source = source.replace(read, with_lf);
    }
    (has_heredoc || !reads.is_empty()).then_some(source)
}

/// Git gives the module's other files CRLF too, which changes their text and their hashes.
fn read_with_lf(expression: &Expression) -> Option<String> {
    let function = expression.as_func_call()?.name.name.as_str();
    let path = syntax::argument_of(function, expression)?.to_string();
    let path = Some(path.trim()).filter(|path| path.starts_with("\"${path.module}/"))?;
    let text = format!(r#"replace(file({path}), "\r\n", "\n")"#);
    match function.strip_prefix("file")? {
        "" => Some(text),
        hash @ ("md5" | "sha1" | "sha256" | "sha512") if path.ends_with(".sh\"") => {
            Some(format!("{hash}({text})"))
        }
        _ => None,
    }
}

/// On Windows, `abspath` puts a drive letter before a path that Linux leaves as it is.
pub fn without_drive(local: &Attribute) -> Option<String> {
    let path = syntax::argument_of("abspath", &local.value)?.to_string();
    let (name, path) = (local.key.as_str(), path.trim());
    Some(format!("{name} = substr({path}, 0, 1) == \"/\" ? {path} : abspath({path})"))
}

/// A resource's `ignore_changes`, with the triggers that depend on the machine added.
pub fn ignore_changes(config: &Config, resource: &Block) -> Option<String> {
    let unstable = syntax::triggers(resource).into_iter().filter(|(_, value)| {
        let text = config.text_behind(value);
        text.contains("abspath(") || text.contains("fileexists(")
    });
    let added: Vec<_> = unstable.map(|(key, _)| format!("triggers[{}]", quoted(key))).collect();
    let mut lifecycles = resource.body.get_blocks("lifecycle");
    // An override's list replaces the module's own; `all` needs nothing added.
    let own = match lifecycles.find_map(|block| syntax::attribute(block, "ignore_changes")) {
        Some(list) => list.as_array()?.iter().map(|key| key.to_string().trim().into()).collect(),
        None => Vec::new(),
    };
    (!added.is_empty()).then(|| format!("ignore_changes = [{}]", [own, added].concat().join(", ")))
}
