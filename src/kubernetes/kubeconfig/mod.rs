//! Reading kubeconfig files as kubectl does.

mod connect;
mod entry;
mod lock;
mod plugin;
mod rewrite;
mod store;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};

pub use self::connect::connect;
pub use self::entry::{NewEntry, PLUGIN_API, PluginCall};
pub use self::plugin::Plugin;
use super::yaml;
use crate::system::problem::{Hint, Problem};
use crate::system::{env, text};

pub const SIZE_LIMIT: u64 = 64 * text::MIB;

/// The files that kubectl would merge: the one given, else `KUBECONFIG`'s, else `~/.kube/config`.
pub fn paths(given: Option<&Path>) -> Result<Vec<PathBuf>> {
    if let Some(path) = given {
        return Ok(vec![env::typed_path(&path.to_string_lossy())]);
    }
    let listed = env::var("KUBECONFIG").unwrap_or_default();
    let listed: Vec<PathBuf> = std::env::split_paths(env::unquoted(&listed))
        .filter(|path| !path.as_os_str().is_empty())
        .map(|path| env::typed_path(&path.to_string_lossy()))
        .collect();
    if !listed.is_empty() {
        return Ok(listed);
    }
    // kubectl tries HOME first on Windows too, where it holds a kubeconfig.
    let in_home = |home: PathBuf| home.join(".kube").join("config");
    let preferred = env::var("HOME").map(|home| in_home(home.into())).filter(|path| path.exists());
    let path = preferred.or_else(|| std::env::home_dir().map(in_home));
    let path = path.context("cannot find the home folder, which holds the kubeconfig");
    Ok(vec![path.hint("set KUBECONFIG, or pass --kubeconfig")?])
}

/// One file's contents, with every field kept. An empty file is an empty map.
pub fn read(path: &Path) -> Result<Map<String, Value>> {
    parse(&text::read_file(path, SIZE_LIMIT)?)
        .with_context(|| format!("cannot use the kubeconfig {}", path.display()))
        .hint("repair that file, or pass another with --kubeconfig")
}

pub fn parse(text: &str) -> Result<Map<String, Value>> {
    let mut documents = yaml::documents(text)?;
    ensure!(documents.len() <= 1, "it holds {} YAML documents, not one", documents.len());
    let Value::Object(config) = documents.pop().unwrap_or_else(|| Map::new().into()) else {
        anyhow::bail!("it is not a map of clusters, users and contexts");
    };
    let kind = config.get("kind").and_then(yaml::text);
    ensure!(kind.is_none_or(|kind| kind == "Config"), "its kind is not Config");
    for list in ["clusters", "users", "contexts"] {
        let entries = config.get(list).unwrap_or(&Value::Null);
        let is_list = entries.as_array().is_some_and(|list| list.iter().all(Value::is_object));
        ensure!(is_list || entries.is_null(), "its `{list}` is not a list of named entries");
    }
    Ok(config)
}

/// Several files, of which the first to name a thing wins.
struct Merged {
    files: Vec<(PathBuf, Value)>,
}

/// A cluster, user or context.
#[derive(Clone, Copy)]
struct Entry<'a> {
    fields: &'a Value,
    /// Relative paths start at the file that holds the entry.
    folder: &'a Path,
}

impl Merged {
    fn load(given: Option<&Path>) -> Result<Self> {
        let paths = paths(given)?;
        let mut files = Vec::new();
        for path in paths.iter().filter(|path| given.is_some() || path.exists()) {
            files.push((std::path::absolute(path)?, read(path)?.into()));
        }
        if files.is_empty() {
            let problem = Problem::failed(format!("there is no kubeconfig at {}", shown(&paths)));
            return Err(problem.hint("pass --kubeconfig, --cluster or --server").into());
        }
        Ok(Self { files })
    }

    fn current_context(&self) -> Result<String> {
        let current = self.files.iter().find_map(|(_, file)| yaml::text(&file["current-context"]));
        let current = current.with_context(|| format!("{} has no current context", self.name()));
        current.hint("pass --context")
    }

    /// `kind` is `cluster`, `user` or `context`.
    fn entry(&self, kind: &str, name: &str) -> Result<Entry<'_>> {
        let list = format!("{kind}s");
        let mut others = Vec::new();
        for (path, file) in &self.files {
            for entry in yaml::items(&file[&list]) {
                match yaml::text(&entry["name"]) {
                    Some(found) if found == name => {
                        let folder = path.parent().unwrap_or(path);
                        return Ok(Entry { fields: &entry[kind], folder });
                    }
                    other => others.extend(other),
                }
            }
        }
        let problem = Problem::failed(format!("{} has no {kind} named {name:?}", self.name()));
        let hint = match text::nearest(name, others.iter().map(String::as_str)) {
            Some(nearest) => format!("the nearest name is {nearest:?}"),
            None => format!("add the {kind}, or pass another file with --kubeconfig"),
        };
        Err(problem.hint(hint).into())
    }

    fn name(&self) -> String {
        format!("the kubeconfig {}", shown(self.files.iter().map(|(path, _)| path)))
    }
}

impl Entry<'_> {
    fn text(&self, key: &str) -> Option<String> {
        yaml::text(&self.fields[key])
    }

    fn path(&self, key: &str) -> Option<PathBuf> {
        Some(self.folder.join(self.text(key)?))
    }

    fn is_on(&self, key: &str) -> bool {
        self.text(key).is_some_and(|value| matches!(value.as_str(), "true" | "yes" | "on"))
    }
}

fn shown<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    let paths: Vec<_> = paths.into_iter().map(|path| path.display().to_string()).collect();
    paths.join(", ")
}
