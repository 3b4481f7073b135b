use super::prelude::*;

pub const KINDS: &[&str] = &["external", "null_resource", "rancher2_cluster"];

pub const RULES: &[Rule] = &[
    Rule {
        id: "shell-hook",
        severity: Warning,
        when: "An `external` data source or a `local-exec` provisioner needs a Unix shell",
        why: Own(
            "Windows cannot run it, and fails with \"is not a valid Win32 application\" or \"is \
                  not recognized\". Run `gkehook patch` after each `terraform init`",
        ),
        fix: "# Run `gkehook patch`, with --root or --module ADDRESS for modules other than Google's.\n\
              # Or, in the provisioner:\ninterpreter = [\"gkehook\", \"sh\"]",
        sources: &[
            "https://github.com/terraform-google-modules/terraform-google-gcloud/blob/main/main.tf",
        ],
        checks: &[Check::Data("external", external), Check::New(provisioners)],
    },
    Rule {
        id: "rancher-monitoring",
        severity: Error,
        when: "A new `rancher2_cluster` enables monitoring with a chart version; before chart 0.2.0 it \
               is a warning",
        why: Own(
            "Rancher answers 422, \"cluster status version is not available yet\", until nodes have \
                  registered. Create the cluster without monitoring, run `gkehook wait rancher`, then \
                  enable it",
        ),
        fix: "enable_cluster_monitoring = false",
        sources: &["https://github.com/rancher/rancher/issues/38182"],
        checks: &[Check::Resource(&["rancher2_cluster"], monitoring)],
    },
];

/// The file's name, if it is a shell or a shell script.
fn unix_program(path: &str) -> Option<&str> {
    let name = path.rsplit(['/', '\\']).next()?;
    let is_script = [".sh", ".bash"].iter().any(|end| name.ends_with(end));
    (is_script || matches!(name, "sh" | "bash" | "dash" | "zsh" | "env")).then_some(name)
}

/// What makes a command need a shell. Only that is quoted, as the rest may be a secret.
fn unix_part(command: &str) -> Option<&str> {
    let commands = command.split(['\n', ';', '|', '&']);
    let programs = commands.filter_map(|it| it.split_whitespace().next());
    let script = programs.map(|word| word.trim_matches(['"', '\''])).find_map(unix_program);
    script
        .or_else(|| ["$(", "<<", "$PATH", "/dev/null"].into_iter().find(|it| command.contains(it)))
}

fn external(_: &Site, source: Value) -> Verdict {
    let Some(program) = source.get("program").items()?.into_iter().next() else { return PASS };
    let Some(name) = unix_program(program.text()?) else { return PASS };
    let fix = "# Run `gkehook patch`, with --root or --module ADDRESS for modules other than Google's.\n\
               # Or give the command to gkehook's own shell:\nprogram = [\"gkehook\", \"sh\", \"COMMAND\"]";
    with_fix(fault(format!("Its program is {name}")), fix)
}

fn provisioners(site: &Site, resource: Value) -> Verdict {
    worst(site.plan.local_execs(resource.resource).into_iter().map(|hook| {
        // Modules keep the parts of a command in triggers, so that a destroy can use them.
        let triggers = hook.references.iter().filter_map(|it| it.strip_prefix("self.triggers."));
        let mut triggers = triggers.map(|name| (name, resource.get("triggers").field(name)));
        let part = match (hook.interpreter, hook.command) {
            (Some(""), _) => return Err(Unknown("its interpreter is computed".into())),
            (Some(interpreter), _) => unix_program(interpreter),
            (None, Some(command)) => unix_part(command),
            (None, None) => {
                let found = triggers.find_map(|(name, value)| match name {
                    "gcloud_bin_abs_path" => Some("$PATH"),
                    _ => unix_part(value.text().ok()?),
                });
                Some(found.ok_or_else(|| Unknown("the plan does not show its command".into()))?)
            }
        };
        part.map_or(PASS, |part| fault(format!("Its local-exec provisioner uses `{part}`")))
    }))
}

fn monitoring(_: &Site, cluster: Value) -> Verdict {
    if !cluster.resource.is_new() || !cluster.get("enable_cluster_monitoring").is_on()? {
        return PASS;
    }
    let version = cluster.get("cluster_monitoring_input.version").text()?;
    let facts = format!("enable_cluster_monitoring is on at creation, with chart {version}");
    // The provider waits for a hosted cluster to be active, and so to have a version.
    let hosted = [
        "aks_config",
        "aks_config_v2",
        "eks_config",
        "eks_config_v2",
        "gke_config",
        "gke_config_v2",
    ];
    let is_hosted = hosted.iter().any(|name| cluster.get(name).is_set() == Ok(true));
    match version.trim_start_matches('v') {
        "" => PASS,
        early if is_hosted || early.starts_with("0.0.") || early.starts_with("0.1.") => {
            warning(facts)
        }
        _ => fault(facts),
    }
}
