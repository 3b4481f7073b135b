//! Which resource an unknown value comes from, by following references through modules.

use super::address::{self, Step};
use super::config::{self, Block};
use super::json::Json;
use super::{Action, Plan, Resource, Value};

/// Bounds the work on references that fan out, or that go round in a damaged plan.
const MOST_STEPS: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Link {
    pub id: usize,
    /// The plan lists an expression's references, but not how it combines them.
    pub guessed: bool,
}

/// Where an expression is evaluated: in which instance of which block, within which module.
#[derive(Clone, Copy)]
struct Scope<'a> {
    module: &'a str,
    block: &'a Block,
    key: &'a str,
}

/// The key that probably picks among a target's instances.
#[derive(Clone, Copy, Default)]
struct Pick<'a> {
    key: &'a str,
    is_sure: bool,
}

struct Search<'a> {
    plan: &'a Plan,
    found: Vec<Link>,
    /// Some reference led nowhere that the plan shows, such as to a local value.
    is_opaque: bool,
    steps: usize,
}

impl Plan {
    /// The one resource of type `kind` from which an unknown value comes.
    pub fn source(&self, value: Value, kind: &str) -> Option<Link> {
        let search = self.search(value.resource, value.expression()?)?;
        search.only(|resource| resource.kind == kind && resource.action != Action::Keep)
    }

    /// The one resource of type `kind` that gives a setting of `resource`'s provider.
    pub fn provider_source(&self, resource: &Resource, setting: &str, kind: &str) -> Option<Link> {
        let block = self.provider(resource)?;
        let mut search = Search::new(self);
        let scope = Scope { module: &block.module_address, block, key: "" };
        search.follow(scope, block.expressions.get(setting)?, Pick::default(), false);
        search.only(|resource| resource.kind == kind)
    }

    /// Whether the expression has its final value, as it uses nothing that the apply changes.
    pub(super) fn is_settled(&self, resource: &Resource, expression: &Json) -> bool {
        let search = self.search(resource, expression);
        let is_kept = |link: &Link| self.resources[link.id].action == Action::Keep;
        search.is_some_and(|search| !search.is_opaque && search.found.iter().all(is_kept))
    }

    fn search(&self, resource: &Resource, expression: &Json) -> Option<Search<'_>> {
        let block = resource.block.as_deref()?;
        let scope = Scope { module: &resource.module, block, key: resource.key() };
        let mut search = Search::new(self);
        search.follow(scope, expression, Pick::default(), false);
        Some(search)
    }
}

impl<'a> Search<'a> {
    fn new(plan: &'a Plan) -> Self {
        Self { plan, found: Vec::new(), is_opaque: false, steps: 0 }
    }

    fn only(&self, wanted: impl Fn(&Resource) -> bool) -> Option<Link> {
        let mut links = self.found.iter().filter(|link| wanted(&self.plan.resources[link.id]));
        let first = *links.next()?;
        let guessed = first.guessed || self.is_opaque;
        links.all(|link| link.id == first.id).then_some(Link { guessed, ..first })
    }

    fn follow(&mut self, scope: Scope, expression: &Json, outer: Pick, guessed: bool) {
        let references = config::references(expression);
        self.steps += 1;
        // With neither, it is a function of literals, which may be timestamp().
        let is_blank = references.is_empty() && config::constant(expression).is_none();
        if is_blank || self.steps > MOST_STEPS {
            self.is_opaque = true;
            return;
        }
        let pick = if references.contains(&"each.key") {
            Pick { key: scope.key, is_sure: references.len() == 2 }
        } else if references.contains(&"count.index") {
            // Arithmetic on the index is common, and the plan does not show it.
            Pick { key: scope.key, is_sure: false }
        } else {
            outer
        };
        for reference in references {
            if self.reference(scope, &address::steps(reference), pick, guessed).is_none() {
                self.is_opaque = true;
            }
        }
    }

    fn reference(&mut self, scope: Scope, steps: &[Step], pick: Pick, guessed: bool) -> Option<()> {
        let modules = &self.plan.config.modules;
        // A key after a variable or an output picks from whatever that holds.
        let keyed = |step: &Step<'_>| !step.key.is_empty();
        match steps {
            [root, name, ..] if root.name == "var" => {
                let Some((module, own)) = address::parent(scope.module) else { return Some(()) };
                let block = &modules.get(&*address::keyless(scope.module))?.call;
                let pick = if keyed(name) { Pick { key: name.key, is_sure: false } } else { pick };
                if let Some(input) = block.expressions.get(name.name) {
                    self.follow(Scope { module, block, key: own.key }, input, pick, guessed);
                }
            }
            [root, name, ..] if root.name == "each" && name.name == "value" => {
                let over = &scope.block.for_each_expression;
                let pick = Pick { key: scope.key, is_sure: config::references(over).len() == 1 };
                self.follow(scope, over, pick, guessed);
            }
            [root, ..] if matches!(root.name, "each" | "count" | "path" | "terraform") => {}
            [root, call, output @ ..] if root.name == "module" => {
                let name = format!("module.{}", call.name);
                let (key, link) = self.instance(scope, &name, call.key, pick)?;
                let module = &address::join(scope.module, &(name + key));
                let config = modules.get(&*address::keyless(module))?;
                let scope = Scope { module, block: &config.call, key: "" };
                let guessed = guessed || link.guessed;
                match output.first() {
                    Some(name) => {
                        let own = Pick { key: name.key, is_sure: false };
                        let pick = if keyed(name) { own } else { pick };
                        self.follow(
                            scope,
                            &config.outputs.get(name.name)?.expression,
                            pick,
                            guessed,
                        );
                    }
                    // After a computed key, the plan does not say which output is used.
                    None => config.outputs.values().for_each(|output| {
                        self.follow(scope, &output.expression, Pick::default(), guessed);
                    }),
                }
            }
            [root, kind, name, ..] if root.name == "data" => {
                let local = format!("data.{}.{}", kind.name, name.name);
                self.resource(scope, &local, name.key, pick, guessed)?;
            }
            [kind, name, ..] if kind.name != "local" => {
                let local = format!("{}.{}", kind.name, name.name);
                self.resource(scope, &local, name.key, pick, guessed)?;
            }
            _ => return None,
        }
        Some(())
    }

    fn resource(
        &mut self,
        scope: Scope,
        name: &str,
        key: &str,
        pick: Pick,
        guessed: bool,
    ) -> Option<()> {
        let (_, link) = self.instance(scope, name, key, pick)?;
        self.found.push(Link { guessed: guessed || link.guessed, ..link });
        Some(())
    }

    fn instance(&self, scope: Scope, name: &str, key: &str, pick: Pick) -> Option<(&'a str, Link)> {
        let instances = self.plan.instances.get(scope.module, name)?;
        let (found, guessed) = match instances.len() {
            _ if !key.is_empty() => (instances.get_key_value(key), false),
            1 => (instances.iter().next(), false),
            _ => (instances.get_key_value(pick.key), !pick.is_sure),
        };
        found.map(|(key, &id)| (key.as_str(), Link { id, guessed }))
    }
}
