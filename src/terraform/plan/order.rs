//! What the apply finishes before it starts on a resource.

use foldhash::HashSet;

use super::address::{self, Step};
use super::config::{self, Block};
use super::json::Json;
use super::{Plan, Resource};

pub struct Prerequisites<'a> {
    plan: &'a Plan,
    /// Resources, whole modules, inputs and outputs, by address without keys.
    reached: HashSet<String>,
    /// References still to follow, each with its module.
    queue: Vec<(String, &'a str)>,
    /// A local value was met, and the plan does not show what those refer to.
    pub is_partial: bool,
}

impl Plan {
    pub fn prerequisites<'a>(&'a self, resource: &'a Resource) -> Prerequisites<'a> {
        let is_partial = resource.block.is_none();
        let (reached, queue) = Default::default();
        let mut found = Prerequisites { plan: self, reached, queue, is_partial };
        if let Some(block) = &resource.block {
            found.add_resource(&address::keyless(&resource.module), block);
        }
        while let Some((module, reference)) = found.queue.pop() {
            found.follow(&module, &address::steps(reference));
        }
        found
    }
}

impl<'a> Prerequisites<'a> {
    pub fn include(&self, resource: &Resource) -> bool {
        let address = address::keyless(&resource.address);
        let mut modules = address.match_indices('.').map(|(end, _)| &address[..end]);
        self.reached.contains(&*address) || modules.any(|module| self.reached.contains(module))
    }

    fn add_resource(&mut self, module: &str, block: &'a Block) {
        self.add_references(module, &block.expressions);
        self.add_meta_arguments(module, block);
        self.add_callers(module);
    }

    fn add_callers(&mut self, mut module: &str) {
        while let Some((parent, _)) = address::parent(module) {
            if let Some(config) = self.plan.config.modules.get(module) {
                self.add_meta_arguments(parent, &config.call);
            }
            module = parent;
        }
    }

    fn add_meta_arguments(&mut self, module: &str, block: &'a Block) {
        self.add_references(module, &block.count_expression);
        self.add_references(module, &block.for_each_expression);
        self.add_named(module, &block.depends_on);
    }

    fn add_named(&mut self, module: &str, references: &'a [String]) {
        self.queue.extend(references.iter().map(|name| (module.to_owned(), name.as_str())));
    }

    fn add_references(&mut self, module: &str, json: &'a Json) {
        self.queue.extend(config::references(json).into_iter().map(|it| (module.to_owned(), it)));
        let nested = json.entries().map(|(_, value)| value).chain(json.items());
        nested.for_each(|value| self.add_references(module, value));
    }

    fn follow(&mut self, module: &str, steps: &[Step]) -> Option<()> {
        let config = &self.plan.config;
        let names: Vec<&str> = steps.iter().map(|step| step.name).collect();
        let length = if matches!(names[..], ["data" | "module", _, _, ..]) { 3 } else { 2 };
        let local = names.get(..length)?.join(".");
        let address = address::join(module, &local);
        if !self.reached.insert(address.clone()) {
            return None;
        }
        match names[..] {
            ["local", ..] => self.is_partial = true,
            ["var", name, ..] => {
                let input = config.modules.get(module)?.call.expressions.get(name)?;
                self.add_references(address::parent(module)?.0, input);
            }
            ["module", _] => {
                self.add_references(module, &config.modules.get(&address)?.call.expressions);
                self.add_callers(&address);
            }
            ["module", _, output, ..] => {
                let child = address.rsplit_once('.')?.0;
                let output = config.modules.get(child)?.outputs.get(output)?;
                self.add_references(child, &output.expression);
                self.add_named(child, &output.depends_on);
            }
            _ => self.add_resource(module, config.modules.get(module)?.resources.get(&local)?),
        }
        Some(())
    }
}
