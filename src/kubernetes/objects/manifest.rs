//! The objects that `-f` names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::selection::{Reference, check_name, check_namespace, is_dotted_name};
use crate::kubernetes::resource::KindName;
use crate::kubernetes::yaml;
use crate::system::problem::Problem;
use crate::system::{env, text};

const SIZE_LIMIT: u64 = 64 * text::MIB;

/// `given` is a file, a folder of them, or `-` for stdin.
pub fn references(given: &str) -> Result<Vec<Reference>> {
    read(given).map_err(|error| {
        let problem = Problem::failed(format!("cannot use -f {given}: {error:#}"));
        problem
            .hint("give YAML or JSON objects, each with apiVersion, kind and metadata.name")
            .into()
    })
}

fn read(given: &str) -> Result<Vec<Reference>> {
    ensure!(!given.contains("://"), "it is a URL; download it first");
    let path = env::typed_path(given);
    let mut found = Vec::new();
    if given == "-" {
        found = parse(&text::read(std::io::stdin(), SIZE_LIMIT)?)?;
    } else if path.is_dir() {
        for file in manifests_in(&path)? {
            let parsed = parse(&text::read_file(&file, SIZE_LIMIT)?);
            found.extend(parsed.with_context(|| file.display().to_string())?);
        }
    } else {
        found = parse(&text::read_file(&path, SIZE_LIMIT)?)?;
    }
    ensure!(!found.is_empty(), "it holds no object");
    Ok(found)
}

fn manifests_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let files = folder.read_dir()?.map(|entry| Ok(entry?.path()));
    let mut files = files.collect::<Result<Vec<_>>>()?;
    files.retain(|file| {
        let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
        ["yaml", "yml", "json"].iter().any(|known| extension == *known) && file.is_file()
    });
    files.sort();
    Ok(files)
}

pub fn parse(text: &str) -> Result<Vec<Reference>> {
    // JSON objects may simply follow one another, which is not YAML.
    let stream = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let documents = stream.collect::<Result<_, _>>().or_else(|_| yaml::documents(text))?;
    let mut found = Vec::new();
    for (number, document) in (1..).zip(&documents) {
        collect(document, &mut found).with_context(|| format!("document {number}"))?;
    }
    Ok(found)
}

fn collect(object: &Value, found: &mut Vec<Reference>) -> Result<()> {
    let field = |value: &Value, name| yaml::text(value).context(format!("it has no {name}"));
    let kind = field(&object["kind"], "kind")?;
    if kind.ends_with("List") && object.get("items").is_some() {
        return yaml::items(&object["items"]).iter().try_for_each(|item| collect(item, found));
    }
    let api = field(&object["apiVersion"], "apiVersion")?;
    let name = field(&object["metadata"]["name"], "metadata.name")?;
    let namespace = yaml::text(&object["metadata"]["namespace"]);
    ensure!(api.splitn(2, '/').all(is_dotted_name), "{api:?} cannot be an apiVersion");
    ensure!(is_dotted_name(&kind), "{kind:?} cannot be a kind");
    check_name(&name)?;
    namespace.as_deref().map(check_namespace).transpose()?;
    found.push(Reference { kind: KindName::declared(&api, &kind), namespace, name: Some(name) });
    Ok(())
}
