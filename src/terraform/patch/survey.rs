//! Which module folders need an override, and what it should say. Nothing here writes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail};

use super::gcloud::Steps;
use super::program::Program;
use super::render::Renderer;
use super::stored::Stored;
use super::{CrlfHeredoc, Folder, Request, Status, Survey, hooks, stored};
use crate::system::problem::Problem;
use crate::system::{env, text};
use crate::terraform::installed::{Module, Tree};

pub fn survey(request: &Request) -> Result<Survey> {
    let tree = Tree::read(&request.dir)?;
    if let Some(call) = tree.not_installed.first() {
        bail!(Problem::failed(format!("{call} is called but not installed")).hint(
            "run `terraform init` (or `tofu init`) first, with the same TF_DATA_DIR if you set one"
        ));
    }
    let program = Program::choose(request.program.as_deref(), &tree.root().folder)?;
    let surveyor = Surveyor { tree: &tree, request, chosen: chosen(&tree, request)?, program };

    let mut sharing = BTreeMap::<&Path, Vec<&Module>>::new();
    for module in &tree.modules {
        sharing.entry(&module.folder).or_default().push(module);
    }
    let mut survey = Survey::default();
    for calls in sharing.values() {
        let folder = surveyor.folder(calls)?;
        if folder.as_ref().is_none_or(|folder| !folder.is_known_family) {
            survey.crlf_heredocs.extend(surveyor.crlf_heredocs(calls[0]));
        }
        survey.modules.extend(folder);
    }
    survey.modules.sort_by(|a, b| a.addresses.cmp(&b.addresses));
    if survey.modules.is_empty() {
        survey.crlf_heredocs.clear();
    }
    Ok(survey)
}

/// The keys of the modules that the user opted in.
fn chosen<'a>(tree: &'a Tree, request: &Request) -> Result<BTreeSet<&'a str>> {
    let mut keys = BTreeSet::new();
    if request.root || tree.copy_holding(tree.root()).is_some() {
        keys.insert("");
    }
    for given in &request.modules {
        // All instances of a call share its folder.
        let parts = given.split('[').map(|part| part.rsplit(']').next().unwrap_or(part));
        let plain = parts.collect::<String>();
        let called = &tree.modules[1..];
        let Some(module) = called.iter().find(|m| m.key == plain || m.address() == plain) else {
            let addresses: Vec<_> = called.iter().map(Module::address).collect();
            let hint = match text::nearest(given, addresses.iter().map(String::as_str)) {
                Some(nearest) => format!("did you mean {nearest}? For the root module, use --root"),
                None => "this root calls no module; for the root itself, use --root".to_owned(),
            };
            bail!(Problem::usage(format!("no module has the address {given}")).hint(hint));
        };
        keys.insert(&module.key);
    }
    Ok(keys)
}

struct Surveyor<'a> {
    tree: &'a Tree,
    request: &'a Request,
    chosen: BTreeSet<&'a str>,
    program: Program,
}

impl Surveyor<'_> {
    /// None for a folder with nothing to say about it.
    fn folder(&self, calls: &[&Module]) -> Result<Option<Folder>> {
        let module = calls[0];
        let config = &*module.config;
        let stored = stored::read(&module.folder)?;
        let hook_calls: BTreeSet<_> = calls.iter().flat_map(|m| self.hook_calls(m)).collect();
        let hooks = hooks::count(config);
        let has_hooks = hooks > 0 || hooks::unparsed(config).is_some();
        if !has_hooks && hook_calls.is_empty() && stored.ours().is_none() {
            return Ok(None);
        }

        let steps = Steps::of(self.tree, calls);
        let copy = self.tree.copy_holding(module);
        let top = copy.unwrap_or(&module.folder);
        let mut package = module.folder.ancestors().take_while(|up| up.starts_with(top));
        let is_known_family =
            steps.are_the_gcloud_modules() || package.any(hooks::has_released_script);
        let mut folder = Folder::new(calls.iter().map(|m| m.address()).collect(), &module.folder);
        folder.hooks = hooks;
        folder.is_own_source = copy.is_none();

        // An override that is there was asked for earlier.
        let is_chosen = calls.iter().any(|call| self.chosen.contains(call.key.as_str()));
        if !(is_known_family && copy.is_some() || is_chosen || stored.ours().is_some()) {
            return Ok(has_hooks.then_some(folder));
        }
        folder.is_known_family = is_known_family;
        let always_downloads = env::var("GCLOUD_TF_DOWNLOAD").is_some_and(|v| v == "always");
        folder.every_machine_must_patch = is_known_family
            && (steps.store_a_machines_path() || steps.can_download() && always_downloads);

        let keeps_program = self.request.keep_program && self.request.program.is_none();
        let kept = stored.ours().map(|(program, _)| program).filter(|_| keeps_program);
        let program = kept.unwrap_or(&self.program);
        let steps = is_known_family.then_some(&steps);
        let renderer = Renderer { folder: &module.folder, config, program, steps, hook_calls };
        let wanted = match renderer.render() {
            Ok(wanted) => wanted,
            Err(reason) => return Ok(Some(folder.refused(reason))),
        };
        folder.status = match (&wanted, &stored) {
            (None, Stored::Absent | Stored::Foreign) => return Ok(None),
            (_, Stored::Foreign) => return Ok(Some(folder.refused(stored::FOREIGN))),
            (_, Stored::Absent) => Status::Missing,
            _ if !program.exists(&self.tree.root().folder) => Status::ProgramGone,
            (_, Stored::Ours(_, text)) if wanted.as_ref() == Some(text) => Status::Current,
            _ => Status::Stale,
        };
        folder.program = Some(program.to_string());
        folder.wanted = wanted;
        Ok(Some(folder))
    }

    /// The names of a module's calls that lead to a hook.
    fn hook_calls<'a>(&'a self, module: &'a Module) -> Vec<&'a str> {
        let leads_to_hook =
            |call: &&Module| hooks::count(&call.config) > 0 || !self.hook_calls(call).is_empty();
        self.tree.called_by(module).iter().filter(leads_to_hook).map(Module::name).collect()
    }

    /// Those that can reach a hook's triggers, and that no override restates.
    fn crlf_heredocs(&self, module: &Module) -> Vec<CrlfHeredoc> {
        let is_own_source = self.tree.copy_holding(module).is_none() || module.caller.is_none();
        let found = module.config.files.iter().filter_map(|file| {
            let path = format!("{}/{}", module.path, file.name);
            let file_name = path.trim_start_matches("./").to_owned();
            Some(CrlfHeredoc { file: file_name, line: file.content.crlf_heredoc?, is_own_source })
        });
        let has_hooks = || hooks::count(&module.config) > 0 || !self.hook_calls(module).is_empty();
        found.filter(|_| is_own_source || has_hooks()).collect()
    }
}
