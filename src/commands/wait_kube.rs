use anyhow::{Result, bail};

use super::Outcome;
use super::kube_connection::ConnectionArgs;
use super::timing::WaitTiming;
use crate::kubernetes::objects::manifest;
use crate::kubernetes::objects::selection::{self, Filters};
use crate::kubernetes::readiness::Goal;
use crate::kubernetes::requirement::{Api, Requirements};
use crate::kubernetes::version::Version;
use crate::kubernetes::waiting::{self, Summary, Wanted};
use crate::system::log::GOOD;
use crate::system::problem::Problem;
use crate::system::runtime;

/// Wait until a Kubernetes API server, or objects in it, are ready
///
/// With no resource, waits until the server is ready and accepts your credentials. With resources,
/// waits until they exist and each is ready as its kind defines that, or as --for says.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook wait kube deploy/web svc/web -n shop --timeout 5m")]
pub struct Args {
    /// As kubectl spells them: deploy/web, deploy web api, nodes, or crd/widgets.example.com
    #[arg(alias = "resources")]
    resource: Vec<String>,
    #[command(flatten)]
    timing: WaitTiming<10>,
    #[command(flatten)]
    objects: ObjectArgs,
    #[command(flatten)]
    requirements: RequirementArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Objects")]
struct ObjectArgs {
    /// Wait for the objects in a manifest, in a folder of them, or on stdin (-)
    #[arg(long, short, alias = "file", value_name = "FILE")]
    filename: Vec<String>,
    /// Where the objects are, unless their manifest says [default: the context's, or default]
    #[arg(long, short)]
    namespace: Option<String>,
    /// Look in every namespace
    #[arg(long, short = 'A')]
    all_namespaces: bool,
    /// Only objects with these labels, such as app=web,tier!=cache
    #[arg(long, short = 'l')]
    selector: Option<String>,
    /// Only objects with these fields, such as spec.nodeName=node-1
    #[arg(long, value_name = "SELECTOR")]
    field_selector: Option<String>,
    /// Every object of the kind, which is also what a kind with no name means
    #[arg(long)]
    all: bool,
    /// condition=NAME[=STATUS], jsonpath={.PATH}[=VALUE], create or delete; repeat it to ask for several
    #[arg(long = "for", value_name = "GOAL")]
    goals: Vec<Goal>,
    /// Wait until at least this many objects match, and all that match are ready
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    min: Option<u32>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Requirements of the server")]
struct RequirementArgs {
    /// Wait until it runs this version or a later one, such as 1.31
    #[arg(long, value_name = "VERSION")]
    min_version: Option<Version>,
    /// Wait until it serves this API, such as cert-manager.io/v1/Certificate; may be repeated
    #[arg(long, value_name = "GROUP/VERSION[/KIND]")]
    api: Vec<Api>,
    /// Require server-side apply, which is tested by a dry run
    #[arg(long)]
    server_side_apply: bool,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let settings = self.timing.start()?;
        let RequirementArgs { min_version, api: apis, server_side_apply } = self.requirements;
        let requirements = Requirements { min_version, apis, server_side_apply };
        let wanted = Wanted { requirements, ..self.objects.wanted(&self.resource)? };
        let is_about_objects = !wanted.references.is_empty();
        let summary = runtime::block_on(async {
            let mut client = self.connection.client(settings).await?;
            client.namespace = self.objects.namespace.unwrap_or(client.namespace);
            selection::check_namespace(&client.namespace)?;
            waiting::wait(client, wanted, settings).await
        })?;
        Ok(Outcome::report(text(&summary, is_about_objects), summary))
    }
}

impl ObjectArgs {
    fn wanted(&self, words: &[String]) -> Result<Wanted> {
        let mut references = selection::references(words)?;
        if !references.is_empty() && !self.filename.is_empty() {
            bail!(
                Problem::usage("resources and -f cannot be combined").hint("wait for each in turn")
            );
        }
        for file in &self.filename {
            references.extend(manifest::references(file)?);
        }
        let filters = Filters {
            all_namespaces: self.all_namespaces,
            labels: self.selector.clone(),
            fields: self.field_selector.clone(),
        };
        let is_about_sets = self.all || self.min.is_some() || filters != Filters::default();
        let is_deletion = self.goals.contains(&Goal::Delete);
        let refuse = |why, hint| Err(Problem::usage(why).hint(hint).into());
        // An unset shell variable must not turn a wait for objects into one for the server.
        if references.is_empty() && (is_about_sets || !self.goals.is_empty() || !words.is_empty()) {
            return refuse(
                "there is no resource to wait for",
                "name one, such as deploy/web or nodes",
            );
        }
        if is_about_sets && references.iter().any(|reference| reference.name.is_some()) {
            let why = "objects with names cannot be combined with -l, --field-selector, -A, --all or --min";
            return refuse(why, "give the names, or give only the kind");
        }
        if is_deletion && (self.goals.len() > 1 || self.min.is_some()) {
            return refuse(
                "--for delete cannot be combined with --min or another --for",
                "wait for each in turn",
            );
        }
        let least = self.min.unwrap_or(1) as usize;
        Ok(Wanted { references, filters, goals: self.goals.clone(), least, ..Wanted::default() })
    }
}

fn text(summary: &Summary, is_about_objects: bool) -> String {
    let ready = format!("{GOOD}ready{GOOD:#}");
    match (is_about_objects, &summary.objects[..]) {
        (false, _) => format!("The API server is {ready}: Kubernetes {}\n", summary.server_version),
        (true, []) => format!("{GOOD}Deleted{GOOD:#}: no such object is left\n"),
        (true, objects) => {
            let lines = objects.iter().map(|object| match object.address.as_deref() {
                None | Some("") => format!("{} is {ready}\n", object.label),
                Some(address) => format!("{} is {ready} at {address}\n", object.label),
            });
            lines.collect()
        }
    }
}
