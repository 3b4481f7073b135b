//! The gcloud module's steps, known by what their commands do, and the arguments that
//! `module-step` needs in order to take their place.

use hcl_edit::expr::Expression;
use hcl_edit::parser::parse_expr;
use hcl_edit::template::Element;
use serde_json::Value;

use super::hooks::Hook;
use crate::terraform::config::Config;
use crate::terraform::evaluate::Evaluator;
use crate::terraform::installed::{Module, Tree};
use crate::terraform::step::{ACTIVATE, ARCHIVE, SDK_FOLDER};
use crate::terraform::syntax::{self, quoted};

/// A command whose first line puts a folder on PATH.
pub struct PathLine {
    /// The line as it is written, with its end.
    pub line: String,
    pub folder: Expression,
}

impl PathLine {
    pub fn of(hook: &Hook, source: &str) -> Option<Self> {
        hook.command.as_heredoc_template()?;
        let line = source.split_inclusive('\n').nth(1)?;
        let value = line.trim().trim_start_matches("export ").strip_prefix("PATH=")?;
        let folder = value.trim_matches('"').strip_prefix("${")?.strip_suffix("}:$PATH")?;
        Some(Self { line: line.to_owned(), folder: parse_expr(folder).ok()? })
    }
}

/// Something that the module does only where a resource's `count` says so.
struct Optional {
    /// An expression that is true where it is done.
    done: String,
    /// The expression for the URL or file that it is done with.
    with: String,
}

pub struct Steps<'a> {
    tree: &'a Tree,
    /// Every call that shares the folder.
    calls: &'a [&'a Module],
    config: &'a Config,
    sdk: Option<Optional>,
    jq: Option<Optional>,
    /// The expression for what `--identity` takes.
    identity: String,
}

impl<'a> Steps<'a> {
    pub fn of(tree: &'a Tree, calls: &'a [&'a Module]) -> Self {
        let config = &*calls[0].config;
        let (sdk, jq) = (optional(config, &format!("{ARCHIVE} ")), optional(config, "/jq "));
        Self { tree, calls, config, sdk, jq, identity: identity(config) }
    }

    /// The gcloud module's first releases have no script to be known by.
    pub fn are_the_gcloud_modules(&self) -> bool {
        let has_path_line = |hook: Hook| PathLine::of(&hook, &hook.command.to_string()).is_some();
        self.sdk.is_some() && Hook::all(self.config).any(has_path_line)
    }

    /// Whether an unpatched machine would see its own folder in a trigger.
    pub fn store_a_machines_path(&self) -> bool {
        let locals = self.config.blocks("locals").flat_map(|(_, block)| block.body.attributes());
        let mut paths = locals.filter_map(|local| syntax::argument_of("abspath", &local.value));
        self.sdk.is_some() && paths.any(|path| self.known(&path.to_string()).is_none())
    }

    pub fn can_download(&self) -> bool {
        self.sdk.is_some()
    }

    /// The arguments, as HCL, that run a hook as a step. None for a hook that is only shell.
    pub fn arguments(&self, hook: &Hook, path: Option<&PathLine>) -> Option<Vec<String>> {
        let text = self.config.text_behind(hook.origin());
        let kind = match path {
            Some(_) => "sh",
            None if text.contains(ARCHIVE) || text.contains("/jq ") => "download",
            None if text.contains(ACTIVATE) => "sign-in",
            None if text.contains(SDK_FOLDER) => "components",
            None => return None,
        };
        let module = super::render::anchored(hook, "path.module");
        let mut arguments = vec![quoted("module-step"), quoted(kind), flag("module", &module)];
        for (name, download) in [("sdk-url", &self.sdk), ("jq-url", &self.jq)] {
            let url = |download| self.url(name, download, hook, kind == "download");
            arguments.extend(download.as_ref().and_then(url));
        }
        if let Some(PathLine { folder, .. }) = path {
            arguments.push(flag("path", &folder.to_string()));
            let stored = self.config.text_behind(hook.trigger(folder).unwrap_or(folder));
            let below = stored.split_once("${path.module}/").and_then(|(_, p)| p.split_once("/$"));
            arguments.extend(below.map(|(cache, _)| format!("\"--cache={cache}\"")));
            arguments.push(if hook.at_destroy() {
                let known = self.known(&self.identity);
                let identity = known.as_ref().and_then(Value::as_str).unwrap_or("unknown");
                quoted(&format!("--identity={identity}"))
            } else {
                flag("identity", &self.identity)
            });
        }
        let is_shared = self.calls.len() > 1 || self.tree.repeats(self.calls[0]);
        if is_shared && matches!(kind, "sh" | "sign-in") {
            arguments.push(quoted("--shared"));
        }
        arguments.extend(hook.at_destroy().then(|| quoted("--destroy")));
        Some(arguments)
    }

    fn url(&self, name: &str, download: &Optional, hook: &Hook, needed: bool) -> Option<String> {
        let Optional { done, with } = download;
        if !hook.at_destroy() {
            return Some(flag(name, &format!("{done} ? {with} : \"\"")));
        }
        if !needed && self.known(done) == Some(false.into()) {
            return None;
        }
        let url = Evaluator::likely(self.tree, self.calls[0], &parse_expr(with).ok()?)?;
        Some(quoted(&format!("--{name}={}", url.as_str()?)))
    }

    /// The value that an expression has in every call.
    fn known(&self, expression: &str) -> Option<Value> {
        let expression = parse_expr(expression.trim()).ok()?;
        let mut values = self.calls.iter().map(|m| Evaluator::known(self.tree, m, &expression));
        let first = values.next()?;
        values.all(|value| value == first).then_some(first)?
    }
}

fn flag(name: &str, expression: &str) -> String {
    format!("\"--{name}=${{{}}}\"", expression.trim())
}

fn is_done(hook: &Hook) -> String {
    let count = syntax::attribute(hook.resource, "count");
    count.map_or("true".into(), |count| format!("({}) > 0", count.to_string().trim()))
}

/// The create-time step whose command has a value right after the words `before`.
fn optional(config: &Config, before: &str) -> Option<Optional> {
    Hook::all(config).filter(|hook| !hook.at_destroy()).find_map(|hook| {
        let ["local", name] = syntax::reference(hook.origin())[..] else { return None };
        let command = config.local(name)?.1.value.as_string_template()?;
        let elements: Vec<_> = command.iter().collect();
        let with = elements.windows(2).find_map(|pair| match pair {
            [Element::Literal(text), Element::Interpolation(value)] if text.ends_with(before) => {
                Some(value.expr.to_string().trim().to_owned())
            }
            _ => None,
        })?;
        Some(Optional { done: is_done(&hook), with })
    })
}

fn identity(config: &Config) -> String {
    let from_variable = Hook::all(config).find(|hook| {
        !hook.at_destroy() && config.text_behind(hook.origin()).contains("$GOOGLE_CREDENTIALS")
    });
    let mut identity = quoted("none");
    if let Some(hook) = from_variable {
        let mut done = is_done(&hook);
        // Later releases can write the key without activating it.
        for (_, local) in config.locals_behind(hook.origin()) {
            if let Some(choice) = local.value.as_conditional()
                && choice.true_expr.to_string().contains(ACTIVATE)
            {
                done += &format!(" && ({})", choice.cond_expr.to_string().trim());
            }
        }
        identity = format!("{done} ? \"variable\" : {identity}");
    }
    match optional(config, &format!("{ACTIVATE} ")) {
        Some(Optional { done, with }) => format!("{done} ? \"file:${{{with}}}\" : ({identity})"),
        None => identity,
    }
}
