//! A released script runs as the gkehook command that replaces it.

use std::path::Path;

use super::interpreter::Interpreter;
use super::program::CANNOT_RUN;
use crate::system::own_program;
use crate::terraform::scripts::{self, KubectlForm, Script};

impl Interpreter {
    /// The drop-in's status, if `path` holds a released script.
    pub fn run_drop_in(&self, path: &Path, arguments: &[String]) -> Option<i32> {
        let words = command_line(scripts::identify_file(path)?, arguments, self.until.as_deref());
        let status =
            own_program::path().and_then(|this| Ok(self.spawn(this.as_ref(), &words, false)?));
        Some(status.unwrap_or_else(|error| {
            self.fail(CANNOT_RUN, format_args!("cannot run gkehook {}: {error:#}", words[0]))
        }))
    }
}

fn command_line(script: Script, arguments: &[String], until: Option<&str>) -> Vec<String> {
    let mut words = vec![script.drop_in()];
    match script {
        Script::KubectlWrapper(form) => words.extend(["--form", form_name(form)]),
        Script::WaitForCluster { .. } => {
            words.extend(until.iter().flat_map(|until| ["--until", until]))
        }
        _ => {}
    }
    // The scripts ignore arguments beyond their own.
    let most = match script {
        Script::CheckEnv => 0,
        Script::CheckComponents | Script::WaitForCluster { located: false } => 2,
        Script::DeleteDefaultResource => 3,
        Script::WaitForCluster { located: true } => 4,
        Script::KubectlWrapper(_) | Script::KubectlFleetWrapper => usize::MAX,
    };
    words.push("--");
    words.extend(arguments.iter().take(most).map(String::as_str));
    words.into_iter().map(str::to_owned).collect()
}

fn form_name(form: KubectlForm) -> &'static str {
    match form {
        KubectlForm::Token => "token",
        KubectlForm::Cluster => "cluster",
        KubectlForm::Impersonating => "impersonation",
        KubectlForm::Gateway => "connect",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_release_keeps_its_own_argument_form() {
        let arguments = ["a", "", "-c", "d", "e"].map(str::to_owned);
        let line = |script, until| command_line(script, &arguments, until).join(" ");
        let wait = |located| Script::WaitForCluster { located };
        assert_eq!(line(wait(false), None), "wait-for-cluster -- a ");
        assert_eq!(line(wait(true), Some("idle")), "wait-for-cluster --until idle -- a  -c d");
        assert_eq!(line(Script::CheckEnv, Some("idle")), "check-env --");
        assert_eq!(line(Script::CheckComponents, None), "check-components -- a ");
        assert_eq!(line(Script::DeleteDefaultResource, None), "delete-default-resource -- a  -c");
        assert_eq!(line(Script::KubectlFleetWrapper, None), "kubectl-fleet-wrapper -- a  -c d e");
        let gateway = Script::KubectlWrapper(KubectlForm::Gateway);
        assert_eq!(line(gateway, None), "kubectl-wrapper --form connect -- a  -c d e");
    }
}
