//! From the text of `terraform show -json` to a [`Plan`], decoding only what will be read.

use std::borrow::Cow;

use anyhow::Result;
use foldhash::HashSet;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::error::Category;
use serde_json::value::RawValue;

use super::config::{Config, Configuration};
use super::json::Json;
use super::{Action, Plan, Resource, address};
use crate::system::problem::Problem;

pub const HOW_TO_PLAN: &str =
    "run `terraform plan -out tfplan`, then `gkehook preflight tfplan` in the same folder";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Document<'a> {
    format_version: Option<String>,
    planned_values: Option<IgnoredAny>,
    lineage: Option<IgnoredAny>,
    errored: bool,
    variables: Json,
    #[serde(borrow)]
    resource_changes: Option<Vec<Entry<'a>>>,
    prior_state: Option<State<'a>>,
    relevant_attributes: Vec<Relevant>,
    configuration: Configuration,
}

/// A resource among the changes, or in the prior state.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry<'a> {
    address: String,
    module_address: String,
    #[serde(borrow)]
    mode: Cow<'a, str>,
    #[serde(rename = "type")]
    kind: String,
    deposed: Option<IgnoredAny>,
    change: Change<'a>,
    values: Option<&'a RawValue>,
    sensitive_values: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Change<'a> {
    actions: Vec<Verb>,
    #[serde(borrow)]
    before: Option<&'a RawValue>,
    after: Option<&'a RawValue>,
    after_unknown: Option<&'a RawValue>,
    before_sensitive: Option<&'a RawValue>,
    after_sensitive: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Verb {
    NoOp,
    Create,
    Read,
    Update,
    Delete,
    #[serde(other)]
    Other,
}

/// The prior state, its `values`, or one of its modules.
#[derive(Default, Deserialize)]
#[serde(default)]
struct State<'a> {
    #[serde(borrow, alias = "root_module")]
    values: Option<Box<State<'a>>>,
    address: String,
    resources: Vec<Entry<'a>>,
    child_modules: Vec<State<'a>>,
}

#[derive(Deserialize)]
struct Relevant {
    resource: String,
}

impl Plan {
    /// Keeps the values of the resource types that are `wanted`.
    pub fn parse(text: &str, wanted: fn(&str) -> bool) -> Result<Plan> {
        let document = document(text).map_err(|cause| Problem::failed(cause).hint(HOW_TO_PLAN))?;
        if document.errored {
            let cause = "the planning failed, so the plan is incomplete and cannot be applied";
            let hint = "fix the error that `terraform plan` printed, and plan again";
            return Err(Problem::failed(cause).hint(hint).into());
        }
        let mut plan = Plan {
            resources: Vec::new(),
            config: Config::new(document.configuration, &document.variables),
            instances: Default::default(),
            pending_inputs: HashSet::default(),
            reads: Default::default(),
        };
        let mut entries = document.resource_changes.unwrap_or_default();
        entries.retain(|entry| entry.deposed.is_none());
        if let Some(state) = document.prior_state {
            let data = entries.iter().filter(|entry| entry.mode == "data");
            let postponed = data.map(|entry| entry.address.clone()).collect();
            add_data_sources(state, &postponed, &mut entries);
        }
        plan.resources.reserve_exact(entries.len());
        for entry in entries {
            plan.add(entry, wanted)?;
        }
        let changing = plan.resources.iter().filter(|resource| resource.action != Action::Keep);
        let changing: HashSet<&str> = changing.map(|resource| resource.kind.as_str()).collect();
        for Relevant { resource } in &document.relevant_attributes {
            if let [.., kind, _] = address::steps(resource)[..]
                && changing.contains(kind.name)
            {
                plan.pending_inputs.insert(kind.name.to_owned());
            }
        }
        Ok(plan)
    }

    fn add(&mut self, entry: Entry, wanted: fn(&str) -> bool) -> Result<()> {
        let Entry { address, module_address: module, kind, change, .. } = entry;
        let action = match change.actions[..] {
            [Verb::NoOp] => Action::Keep,
            [Verb::Create] | [Verb::Create, Verb::Other] | [Verb::Other, Verb::Create] => {
                Action::Create
            }
            [Verb::Create, Verb::Delete] | [Verb::Delete, Verb::Create] => Action::Replace,
            [Verb::Update] => Action::Update,
            [Verb::Delete] => Action::Delete,
            [Verb::Read] => Action::Read,
            // Forgotten, so it stays as it is and the plan has no values for it.
            _ => return Ok(()),
        };
        let (mut before, mut after) = (Json::Null, Json::Null);
        if wanted(&kind) {
            after = values(change.after, change.after_unknown, change.after_sensitive)?;
            if action != Action::Keep {
                before = values(change.before, None, change.before_sensitive)?;
            }
        }
        let id = self.resources.len();
        let local = address::keyless(address::within(&module, &address));
        let written = self.config.modules.get(&*address::keyless(&module));
        let block = written.and_then(|module| module.resources.get(&*local)).cloned();
        let is_data = entry.mode == "data";
        let resource =
            Resource { id, address, kind, is_data, action, module, before, after, block };
        if action != Action::Delete {
            self.instances.add(&resource);
        }
        self.resources.push(resource);
        Ok(())
    }
}

/// A data source that was read while planning is only in the prior state.
fn add_data_sources<'a>(state: State<'a>, postponed: &HashSet<String>, to: &mut Vec<Entry<'a>>) {
    for mut entry in state.resources.into_iter().filter(|entry| entry.mode == "data") {
        // Terraform 0.12 gives an address within the module.
        if !entry.address.starts_with("module.") {
            entry.address = address::join(&state.address, &entry.address);
        }
        entry.module_address.clone_from(&state.address);
        entry.change.actions = vec![Verb::NoOp];
        (entry.change.after, entry.change.after_sensitive) = (entry.values, entry.sensitive_values);
        if !postponed.contains(&entry.address) {
            to.push(entry);
        }
    }
    for inner in state.values.map(|inner| *inner).into_iter().chain(state.child_modules) {
        add_data_sources(inner, postponed, to);
    }
}

fn values(
    known: Option<&RawValue>,
    unknown: Option<&RawValue>,
    sensitive: Option<&RawValue>,
) -> Result<Json> {
    let decode = |raw: Option<&RawValue>| serde_json::from_str(raw.map_or("null", RawValue::get));
    let known: Json = decode(known)?;
    let values = known.marked(&decode(unknown)?, |_| Json::Unknown);
    // Most resources have no secret, and a mask as large as their values to say so.
    let sensitive = sensitive.filter(|mask| mask.get().contains("true"));
    Ok(values.marked(&decode(sensitive)?, |value| Json::Secret(value.into())))
}

/// The plan, or what the text is instead. It never quotes the text, which may hold secrets.
fn document(text: &str) -> Result<Document<'_>, String> {
    let start = text.trim_start();
    if start.is_empty() {
        return Err("it is empty".into());
    }
    if start.starts_with("{\"@level\"") {
        return Err("it is the log that `terraform plan -json` prints, not the plan".into());
    }
    if !start.starts_with('{') {
        let signs = ["will perform the following actions", "No changes.", "Changes to Outputs:"];
        return Err(match signs.iter().any(|sign| text.contains(sign)) {
            true => "it is a plan's human-readable text, which lacks most of the values".into(),
            false => "it is neither a saved plan nor the JSON of `terraform show -json`".into(),
        });
    }
    let document: Document = serde_json::from_str(text).map_err(|error| {
        let place = format!("line {}, column {}", error.line(), error.column());
        match error.classify() {
            Category::Eof => format!("it is truncated: the JSON breaks off at {place}"),
            Category::Data => format!("its JSON does not have a plan's shape at {place}"),
            _ => format!("its JSON is malformed at {place}"),
        }
    })?;
    let is_plan = document.planned_values.is_some() || document.resource_changes.is_some();
    match document.format_version.as_deref().map(|version| version.split('.').next()) {
        None if document.lineage.is_some() => Err("it is a state file, not a plan".into()),
        None => Err("it is JSON, but has no format_version, so it is not a plan".into()),
        Some(Some("0" | "1")) if is_plan || document.errored => Ok(document),
        Some(Some("0" | "1")) => {
            Err("it is a state, which `terraform show -json` prints when given no plan".into())
        }
        Some(_) => Err("its format_version is newer than 1.x, which this gkehook reads".into()),
    }
}
