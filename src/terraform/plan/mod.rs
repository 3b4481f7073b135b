//! A Terraform or OpenTofu plan: what each resource will be, and what is not yet known of it.

pub mod address;
mod config;
mod instances;
mod json;
mod links;
mod order;
mod parse;
mod read;
mod value;

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashSet;

use config::{Block, Config};
use instances::Instances;
use json::Json;
pub use links::Link;
pub use read::read;
pub use value::{Known, Reads, Unknown, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Left alone, as is a data source that has been read.
    Keep,
    Create,
    Update,
    Replace,
    Delete,
    /// A data source that will be read during the apply.
    Read,
}

/// A block of the configuration, which all its instances share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlockId(usize);

pub struct Resource {
    /// Its position in [`Plan::resources`].
    pub id: usize,
    pub address: String,
    pub kind: String,
    pub is_data: bool,
    pub action: Action,
    module: String,
    before: Json,
    after: Json,
    block: Option<Rc<Block>>,
}

impl Resource {
    pub fn is_new(&self) -> bool {
        matches!(self.action, Action::Create | Action::Replace)
    }

    /// Whether the apply creates or updates it.
    pub fn is_written(&self) -> bool {
        self.is_new() || self.action == Action::Update
    }

    /// Whether both are instances of one block of the configuration.
    pub fn shares_block_with(&self, other: &Resource) -> bool {
        self.block.is_some() && self.block_id() == other.block_id()
    }

    pub fn block_id(&self) -> Option<BlockId> {
        self.block.as_ref().map(|block| BlockId(Rc::as_ptr(block).addr()))
    }

    /// Names its provider block, alias and all.
    pub fn provider_key(&self) -> &str {
        self.block.as_ref().map_or("", |block| &block.provider_config_key)
    }

    fn key(&self) -> &str {
        address::steps(&self.address).last().map_or("", |step| step.key)
    }
}

/// A `local-exec` provisioner, as far as the plan shows it.
pub struct LocalExec<'a> {
    /// `None` if there is none; empty if it is computed.
    pub interpreter: Option<&'a str>,
    pub command: Option<&'a str>,
    /// What a computed command refers to.
    pub references: Vec<&'a str>,
}

pub struct Plan {
    pub resources: Vec<Resource>,
    config: Config,
    instances: Instances,
    /// The types of the changing resources whose attributes others use.
    pending_inputs: HashSet<String>,
    reads: RefCell<Reads>,
}

impl Plan {
    /// Whether something other than `expected` feeds a value into the plan that only the apply
    /// may settle. Such a value could be the `for_each` of a `dynamic` block.
    pub fn has_pending_input_besides(&self, expected: &[&str]) -> bool {
        self.pending_inputs.iter().any(|kind| !expected.contains(&kind.as_str()))
    }

    /// A setting of the resource's provider block, if it is a constant or a plain root variable.
    pub fn provider_setting(&self, resource: &Resource, name: &str) -> Option<&str> {
        let provider = self.provider(resource)?;
        let expression = provider.expressions.get(name)?;
        match config::references(expression)[..] {
            [only] if provider.module_address.is_empty() => {
                self.config.variables.get(only.strip_prefix("var.")?).map(|value| &**value)
            }
            _ => config::constant(expression)?.text(),
        }
    }

    /// Whether the resource's provider block has a project, even one that the plan does not show.
    pub fn sets_project(&self, resource: &Resource) -> bool {
        self.provider(resource).is_some_and(|block| block.expressions.get("project").is_some())
    }

    pub fn local_execs<'a>(&self, resource: &'a Resource) -> Vec<LocalExec<'a>> {
        let provisioners = resource.block.iter().flat_map(|block| &block.provisioners);
        let local = provisioners.filter(|provisioner| provisioner.kind == "local-exec");
        let program = |list| config::constant(list)?.items().first()?.text();
        local
            .map(|config::Provisioner { expressions, .. }| {
                let command = expressions.get("command").unwrap_or(&Json::Null);
                LocalExec {
                    interpreter: expressions.get("interpreter").map(|it| program(it).unwrap_or("")),
                    command: config::constant(command).and_then(Json::text),
                    references: config::references(command),
                }
            })
            .collect()
    }

    fn provider(&self, resource: &Resource) -> Option<&Block> {
        let key = resource.provider_key();
        // Before Terraform 1.2, a module's key for an inherited provider named no block.
        let inherited = || self.config.providers.get(key.rsplit_once(':')?.1);
        let is_only_one = || self.config.providers.keys().all(|key| !key.contains('.'));
        self.config.providers.get(key).or_else(|| inherited().filter(|_| is_only_one()))
    }
}
