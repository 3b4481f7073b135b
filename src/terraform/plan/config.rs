//! The plan's record of the configuration. It lacks `locals`, `dynamic` blocks and `lifecycle`.

use std::collections::BTreeMap;
use std::mem::take;
use std::rc::Rc;

use foldhash::HashMap;
use serde::Deserialize;

use super::address;
use super::json::Json;

/// A `resource`, `data`, `module` or `provider` block.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Block {
    address: String,
    pub expressions: Json,
    pub count_expression: Json,
    pub for_each_expression: Json,
    pub depends_on: Vec<String>,
    pub provisioners: Vec<Provisioner>,
    pub provider_config_key: String,
    pub module_address: String,
    module: Option<Box<Written>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Provisioner {
    #[serde(rename = "type")]
    pub kind: String,
    pub expressions: Json,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Output {
    pub expression: Json,
    pub depends_on: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Variable {
    sensitive: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Written {
    resources: Vec<Block>,
    /// In order, so that their blocks lie in memory as the resources do.
    module_calls: BTreeMap<String, Block>,
    outputs: HashMap<String, Output>,
    variables: HashMap<String, Variable>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Configuration {
    provider_config: HashMap<String, Block>,
    root_module: Written,
}

pub struct Module {
    pub call: Block,
    /// By address within the module.
    pub resources: HashMap<String, Rc<Block>>,
    pub outputs: HashMap<String, Output>,
}

#[derive(Default)]
pub struct Config {
    /// By full address, without instance keys. The root module's is empty.
    pub modules: HashMap<String, Module>,
    pub providers: HashMap<String, Block>,
    /// The root variables that are known and not sensitive.
    pub variables: HashMap<String, Box<str>>,
}

impl Config {
    pub fn new(written: Configuration, variables: &Json) -> Self {
        let mut config = Config { providers: written.provider_config, ..Config::default() };
        for (name, variable) in variables.entries() {
            let declared = written.root_module.variables.get(name);
            if let Some(value) = variable.get("value").and_then(Json::text)
                && declared.is_some_and(|declared| !declared.sensitive)
            {
                config.variables.insert(name.to_owned(), value.into());
            }
        }
        config.add(String::new(), Block::default(), written.root_module);
        config
    }

    fn add(&mut self, path: String, call: Block, written: Written) {
        let blocks = written.resources.into_iter();
        let resources =
            blocks.map(|mut block| (take(&mut block.address), Rc::new(block))).collect();
        for (name, mut call) in written.module_calls {
            let child = call.module.take().unwrap_or_default();
            self.add(address::join(&path, &format!("module.{name}")), call, *child);
        }
        self.modules.insert(path, Module { call, resources, outputs: written.outputs });
    }
}

/// What an expression refers to, without the shorter prefixes that follow each reference.
pub fn references(expression: &Json) -> Vec<&str> {
    let listed = expression.get("references").map(Json::items).unwrap_or_default();
    let mut previous = "";
    let mut found = Vec::new();
    for reference in listed.iter().filter_map(Json::text) {
        if !previous.strip_prefix(reference).is_some_and(|rest| rest.starts_with(['.', '['])) {
            found.push(reference);
        }
        previous = reference;
    }
    found
}

pub fn constant(expression: &Json) -> Option<&Json> {
    expression.get("constant_value")
}
