//! A root module and every module that `terraform init` installed for it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::config::{Config, FILE_LIMIT, Reader};
use crate::system::problem::{Hint, Problem};
use crate::system::{env, text};

pub struct Tree {
    /// The root first, and each module after its caller.
    pub modules: Vec<Module>,
    /// The addresses of calls that have nothing installed.
    pub not_installed: Vec<String>,
    /// The address and folder of each module that is installed but no longer called.
    pub abandoned: Vec<(String, PathBuf)>,
    /// Where `init` puts its copies, with no symlink in the path.
    pub store: PathBuf,
}

pub struct Module {
    /// The names of the calls that lead here, joined by dots. Empty for the root.
    pub key: String,
    /// As Terraform's `path.module` has it.
    pub path: String,
    /// Absolute, with no symlink in it.
    pub folder: PathBuf,
    pub caller: Option<usize>,
    /// Where the modules that it calls are in the tree.
    called: Range<usize>,
    pub config: Rc<Config>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Manifest {
    modules: Option<Vec<Record>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Record {
    key: String,
    dir: String,
    /// The subfolder, in Terraform 0.11.
    #[serde(default)]
    root: String,
}

impl Record {
    /// Terraform 0.11, which the first GKE releases need, has keys like `1.a;SOURCE|b;SOURCE`.
    fn key_and_folder(self) -> (String, String) {
        let calls = self.key.trim_start_matches("1.").split('|');
        let names: Vec<_> = calls.filter_map(|call| call.split(';').next()).collect();
        let folder = if self.root.is_empty() { self.dir } else { self.dir + "/" + &self.root };
        (names.join("."), folder.replace('\\', "/"))
    }
}

impl Tree {
    pub fn read(root: &Path) -> Result<Self> {
        let root = dunce::canonicalize(root)
            .with_context(|| format!("cannot open the folder {}", root.display()))?;
        let data = env::var("TF_DATA_DIR").unwrap_or_else(|| ".terraform".into());
        let store = root.join(env::unquoted(&data)).join("modules");
        let mut records = read_manifest(&store.join("modules.json"))?;
        let mut reader = Reader::default();
        let config = Rc::new(reader.read(&root)?);
        ensure!(
            !config.files.is_empty() || !records.is_empty(),
            Problem::failed(format!("there are no Terraform files in {}", root.display()))
                .hint("run this in the root module's folder, or give that folder as DIR")
        );
        let mut configs = HashMap::from([(root.clone(), Rc::clone(&config))]);
        let (key, path, folder) = (String::new(), ".".to_owned(), root.clone());
        let mut modules = vec![Module { key, path, folder, caller: None, called: 0..0, config }];
        let mut not_installed = Vec::new();
        let mut caller = 0;
        while let Some(module) = modules.get(caller) {
            let first = modules.len();
            for key in module.calls(&records) {
                let path = records.remove(&key);
                let folder = path.as_ref().and_then(|dir| dunce::canonicalize(root.join(dir)).ok());
                let Some((path, folder)) = path.zip(folder) else {
                    not_installed.push(address(&key));
                    continue;
                };
                if !configs.contains_key(&folder) {
                    configs.insert(folder.clone(), Rc::new(reader.read(&folder)?));
                }
                let config = Rc::clone(&configs[&folder]);
                modules.push(Module {
                    key,
                    path,
                    folder,
                    caller: Some(caller),
                    called: 0..0,
                    config,
                });
            }
            modules[caller].called = first..modules.len();
            caller += 1;
        }
        let abandoned = records.iter().map(|(key, dir)| (address(key), root.join(dir))).collect();
        let store = dunce::canonicalize(&store).unwrap_or(store);
        Ok(Self { modules, not_installed, abandoned, store })
    }

    pub fn root(&self) -> &Module {
        &self.modules[0]
    }

    pub fn caller(&self, module: &Module) -> Option<&Module> {
        module.caller.map(|index| &self.modules[index])
    }

    pub fn called_by(&self, module: &Module) -> &[Module] {
        &self.modules[module.called.clone()]
    }

    /// The top of the copy that holds a module, or none for a folder of the user's own.
    pub fn copy_holding<'a>(&self, module: &'a Module) -> Option<&'a Path> {
        let root = &self.root().folder;
        let cache = root.ancestors().find(|folder| folder.ends_with(".terragrunt-cache"));
        let store = |top: &Path| module.folder.ancestors().find(|up| up.parent() == Some(top));
        let copy = store(&self.store).filter(|copy| !root.starts_with(copy));
        copy.or_else(|| cache.and_then(store))
    }

    /// Whether a `count` or `for_each` on the way to a module may give it many instances.
    pub fn repeats(&self, module: &Module) -> bool {
        self.caller(module).is_some_and(|caller| {
            let has = |key| caller.config.setting("module", module.name(), key).is_some();
            has("count") || has("for_each") || self.repeats(caller)
        })
    }
}

impl Module {
    /// The label of the block that calls it.
    pub fn name(&self) -> &str {
        self.key.rsplit('.').next().unwrap_or_default()
    }

    pub fn address(&self) -> String {
        address(&self.key)
    }

    /// The keys of the modules that it calls.
    fn calls(&self, records: &Records) -> BTreeSet<String> {
        let prefix = if self.key.is_empty() { String::new() } else { format!("{}.", self.key) };
        let labels = self.config.blocks("module").filter_map(|(_, call)| call.labels.first());
        let mut names: Vec<String> = labels.map(|label| label.as_str().to_owned()).collect();
        for text in self.config.files.iter().filter_map(|file| file.unparsed()) {
            let installed = records.keys().filter_map(|key| key.strip_prefix(&prefix));
            names.extend(installed.filter(|name| !name.contains('.')).map(str::to_owned));
            let json = serde_json::from_str::<serde_json::Value>(text).unwrap_or_default();
            names.extend(json["module"].as_object().into_iter().flat_map(|m| m.keys().cloned()));
        }
        names.iter().map(|name| format!("{prefix}{name}")).collect()
    }
}

/// Folders by key.
type Records = std::collections::BTreeMap<String, String>;

/// A root that calls no module has no manifest.
fn read_manifest(path: &Path) -> Result<Records> {
    if !path.exists() {
        return Ok(Records::new());
    }
    let manifest: Manifest = serde_json::from_str(&text::read_file(path, FILE_LIMIT)?)
        .with_context(|| format!("cannot parse {}", path.display()))
        .hint("delete that file and run `terraform init`")?;
    let records = manifest.modules.into_iter().flatten().filter(|record| !record.key.is_empty());
    Ok(records.map(Record::key_and_folder).collect())
}

fn address(key: &str) -> String {
    if key.is_empty() { "root".into() } else { format!("module.{}", key.replace('.', ".module.")) }
}
