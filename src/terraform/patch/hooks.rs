//! Finding the shell hooks of a module, and telling whose module it is.

use std::path::Path;

use hcl_edit::expr::Expression;
use hcl_edit::structure::Block;

use crate::terraform::config::{Config, File};
use crate::terraform::{scripts, syntax};

/// A `local-exec` that needs a POSIX shell.
pub struct Hook<'a> {
    pub resource: &'a Block,
    pub provisioner: &'a Block,
    pub command: &'a Expression,
}

impl<'a> Hook<'a> {
    pub fn of(resource: &'a Block, provisioner: &'a Block) -> Option<Self> {
        let needs_shell = syntax::attribute(provisioner, "interpreter").is_none_or(starts_shell);
        let command = syntax::attribute(provisioner, "command")?;
        (provisioner.has_exact_labels(&["local-exec"]) && needs_shell).then_some(Self {
            resource,
            provisioner,
            command,
        })
    }

    pub fn in_resource(resource: &'a Block) -> impl Iterator<Item = Self> {
        resource.body.get_blocks("provisioner").filter_map(|block| Self::of(resource, block))
    }

    pub fn all(config: &'a Config) -> impl Iterator<Item = Self> {
        config.blocks("resource").flat_map(|(_, resource)| Self::in_resource(resource))
    }

    pub fn at_destroy(&self) -> bool {
        syntax::attribute(self.provisioner, "when").is_some_and(|when| {
            when.as_str() == Some("destroy") || syntax::reference(when) == ["destroy"]
        })
    }

    /// The expression behind a command that is only a trigger, or else the command itself.
    pub fn origin(&self) -> &'a Expression {
        self.trigger(self.command).unwrap_or(self.command)
    }

    /// What `self.triggers.KEY` is set to.
    pub fn trigger(&self, reference: &Expression) -> Option<&'a Expression> {
        let ["self", "triggers", key] = syntax::reference(reference)[..] else { return None };
        let mut triggers = syntax::triggers(self.resource).into_iter();
        triggers.rfind(|&(name, _)| name == key).map(|(_, value)| value)
    }
}

/// The `program` of an `external` data source, if it needs a POSIX shell.
pub fn shell_program(data: &Block) -> Option<&Expression> {
    let program = syntax::attribute(data, "program")?;
    (data.has_labels(&["external"]) && starts_shell(program)).then_some(program)
}

/// Whether a list of arguments begins with a shell or a shell script.
fn starts_shell(arguments: &Expression) -> bool {
    let Some(first) = arguments.as_array().and_then(|list| list.get(0)) else { return false };
    let first = first.to_string();
    let name = first.trim().trim_matches('"').rsplit('/').next().unwrap_or_default();
    matches!(name, "sh" | "bash" | "dash") || name.ends_with(".sh")
}

pub fn count(config: &Config) -> usize {
    let programs = config.blocks("data").filter_map(|(_, data)| shell_program(data));
    Hook::all(config).count() + programs.count()
}

/// A file that seems to hold hooks, but that an override cannot be derived from.
pub fn unparsed(config: &Config) -> Option<&File> {
    let has_hooks = |text: &str| text.contains("\"local-exec\"") || text.contains("\"external\"");
    config.files.iter().find(|file| file.unparsed().is_some_and(has_hooks))
}

/// Whether a folder holds a released script of the gcloud or GKE module.
pub fn has_released_script(folder: &Path) -> bool {
    let listings = [folder.join("scripts"), folder.to_owned()].map(std::fs::read_dir);
    let mut paths = listings.into_iter().flatten().flatten().flatten().map(|entry| entry.path());
    paths.any(|path| {
        path.extension().is_some_and(|end| end == "sh") && scripts::identify_file(&path).is_some()
    })
}
