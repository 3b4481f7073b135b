//! The text of a module's override file.

use std::collections::BTreeSet;
use std::path::Path;

use hcl_edit::expr::Expression;
use hcl_edit::structure::{Block, Structure};

use super::gcloud::{PathLine, Steps};
use super::hooks::{self, Hook};
use super::program::Program;
use super::stable;
use crate::terraform::config::{Config, File};
use crate::terraform::scripts::{Script, identify_file};
use crate::terraform::step::UNTIL_IDLE;
use crate::terraform::syntax::{self, quoted};

/// Runs its arguments as a command, so that none of them is ever read as shell text.
const RUN_ARGUMENTS: &str = r#""$0" "$@""#;

pub struct Renderer<'a> {
    pub folder: &'a Path,
    pub config: &'a Config,
    pub program: &'a Program,
    /// For the two known families only: other modules' values are not ours to change.
    pub steps: Option<&'a Steps<'a>>,
    /// The calls whose arguments end up in the gcloud module's triggers.
    pub hook_calls: BTreeSet<&'a str>,
}

/// What an override says about one block of the module.
struct Section {
    heading: String,
    /// The names by which another override file would touch the same things.
    names: Vec<String>,
    lines: Vec<String>,
}

impl Renderer<'_> {
    /// Nothing for a module that needs no override, and the reason for one that cannot have it.
    pub fn render(&self) -> Result<Option<String>, String> {
        if let Some(file) = hooks::unparsed(self.config) {
            let why = file.content.body.as_ref().err().map_or("", String::as_str);
            return Err(format!("{} has hooks, but it {why}", file.name));
        }
        let mut sections = Vec::new();
        for file in &self.config.files {
            for block in file.blocks() {
                sections.extend(self.section(file, block)?);
            }
        }
        for file in self.config.files.iter().filter(|file| file.is_override()) {
            if let Some(name) = sections.iter().find_map(|section| section.shared_with(file)) {
                return Err(format!("its own {} overrides {name} too", file.name));
            }
        }
        let blocks = sections.iter().map(|Section { heading, lines, .. }| {
            format!("\n{heading} {{\n  {}\n}}\n", lines.join("\n  "))
        });
        Ok((!sections.is_empty()).then(|| self.program.header() + &blocks.collect::<String>()))
    }

    fn section(&self, file: &File, block: &Block) -> Result<Option<Section>, String> {
        let heading = syntax::heading(block);
        let mut names = vec![heading.clone()];
        let is_hook_call =
            || block.labels.iter().any(|name| self.hook_calls.contains(name.as_str()));
        let lines = match block.ident.as_str() {
            "resource" if Hook::in_resource(block).next().is_some() => self.resource(file, block),
            // Terraform allows no override of these.
            "removed" if Hook::in_resource(block).next().is_some() => {
                return Err(format!("{} has a hook in a `removed` block", file.name));
            }
            "data" => Vec::from_iter(hooks::shell_program(block).map(|list| self.data(file, list))),
            "locals" if self.steps.is_some() && self.feeds_hooks() => {
                let restated = block.body.attributes().filter_map(|local| {
                    let drive = stable::without_drive(local).filter(|_| self.is_gcloud());
                    let line = drive.or_else(|| stable::restated(file, local))?;
                    Some((format!("local.{}", local.key.as_str()), line))
                });
                let lines;
                (names, lines) = restated.unzip();
                lines
            }
            "module" if self.steps.is_some() && is_hook_call() => {
                block.body.attributes().filter_map(|given| stable::restated(file, given)).collect()
            }
            _ => Vec::new(),
        };
        Ok((!lines.is_empty()).then_some(Section { heading, names, lines }))
    }

    fn feeds_hooks(&self) -> bool {
        !self.hook_calls.is_empty() || Hook::all(self.config).next().is_some()
    }

    fn is_gcloud(&self) -> bool {
        self.steps.is_some_and(Steps::can_download)
    }

    fn data(&self, file: &File, program: &Expression) -> String {
        let first = program.as_array().and_then(|list| list.get(0)).map(|name| file.source(name));
        let script = first.and_then(|name| name.trim_matches('"').strip_prefix("${path.module}/"));
        // This one runs at every plan, so it is spared the shell.
        let arguments = match script.and_then(|path| identify_file(&self.folder.join(path))) {
            Some(script @ Script::CheckEnv) => vec![quoted(script.drop_in())],
            _ => [vec![quoted("sh")], run(file, program)].concat(),
        };
        format!("program = [{}, {}]", self.program.hcl(), arguments.join(", "))
    }

    /// An override replaces all of a resource's provisioners, so each is written again in order.
    fn resource(&self, file: &File, resource: &Block) -> Vec<String> {
        let mut lines = Vec::new();
        if self.steps.is_some() {
            let triggers = resource.body.get_attribute("triggers");
            lines.extend(triggers.and_then(|triggers| stable::restated(file, triggers)));
            let ignored = stable::ignore_changes(self.config, resource);
            lines.extend(ignored.map(|line| format!("lifecycle {{\n    {line}\n  }}")));
        }
        lines.extend(resource.body.get_blocks("provisioner").map(|provisioner| {
            match Hook::of(resource, provisioner) {
                Some(hook) => self.provisioner(file, &hook),
                None => file.source(provisioner).to_owned(),
            }
        }));
        lines
    }

    fn provisioner(&self, file: &File, hook: &Hook) -> String {
        let own_shell = syntax::attribute(hook.provisioner, "interpreter");
        let steps = self.steps.filter(|_| own_shell.is_none());
        let path = steps.and_then(|_| PathLine::of(hook, file.source(hook.command)));
        let step = steps.and_then(|steps| steps.arguments(hook, path.as_ref()));

        let program = self.program.hcl();
        let is_relative = matches!(self.program, Program::InRoot(_));
        let mut arguments = vec![if is_relative { anchored(hook, &program) } else { program }];
        if let Some(step) = step {
            arguments.extend(step);
        } else {
            arguments.push(quoted("sh"));
            arguments.extend(hook.at_destroy().then(|| quoted(UNTIL_IDLE)));
            arguments.extend(own_shell.map_or(vec![quoted("-c")], |shell| run(file, shell)));
        }
        let interpreter = match arguments.join(", ") {
            short if short.len() < 70 => format!("interpreter = [{short}]"),
            _ => format!("interpreter = [\n      {},\n    ]", arguments.join(",\n      ")),
        };

        let kept = hook.provisioner.body.iter().filter_map(|part| match part {
            Structure::Attribute(own) if own.has_key("interpreter") => None,
            Structure::Attribute(command) if command.has_key("command") => {
                let line = path.as_ref().map_or("", |path| &path.line);
                Some(file.source(command).replacen(line, "", 1))
            }
            other => Some(file.source(other).to_owned()),
        });
        let lines: Vec<_> = kept.chain([interpreter]).collect();
        format!("provisioner \"local-exec\" {{\n    {}\n  }}", lines.join("\n    "))
    }
}

/// A path expression that still holds in the hook's `working_dir`.
pub fn anchored(hook: &Hook, path: &str) -> String {
    if hook.provisioner.body.has_attribute("working_dir") {
        format!("abspath({path})")
    } else {
        path.to_owned()
    }
}

/// The arguments with which `sh` runs a list of a program and its arguments.
fn run(file: &File, list: &Expression) -> Vec<String> {
    let given = list.as_array().into_iter().flatten().map(|argument| {
        // A heredoc's closing word must end its line.
        let end = if argument.is_heredoc_template() { "\n" } else { "" };
        format!("{}{end}", file.source(argument))
    });
    [quoted("-c"), quoted(RUN_ARGUMENTS)].into_iter().chain(given).collect()
}

impl Section {
    /// What this section and one of the module's own override files both set.
    fn shared_with(&self, file: &File) -> Option<&String> {
        self.names.iter().find(|name| {
            let local = name.strip_prefix("local.");
            let label = local.or_else(|| name.rsplit('"').nth(1)).unwrap_or(name);
            file.unparsed().is_some_and(|text| text.contains(label))
                || file.blocks().any(|block| match local {
                    Some(local) => block.has_ident("locals") && block.body.has_attribute(local),
                    None => syntax::heading(block) == **name,
                })
        })
    }
}
