//! Finding programs, and running one for its output.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::problem::{Kind, Problem};
use super::{env, log, text};

/// The full path of a program, such as `gcloud.cmd` for `gcloud`. A missing one is exit 127.
pub fn find(program: impl AsRef<OsStr>) -> Result<PathBuf> {
    let program = Path::new(program.as_ref());
    which::which(program)
        .map_err(|_| not_found(program, &env::var("PATH").unwrap_or_default()).into())
}

/// `path` is the value of PATH that was searched.
pub fn not_found(program: &Path, path: &str) -> Problem {
    let place = if program.components().count() > 1 {
        "there is no program at that path".to_owned()
    } else {
        format!("it is in no folder of PATH ({path})")
    };
    let remedy = match program.file_stem().and_then(OsStr::to_str) {
        Some("gcloud" | "gsutil" | "bq") => {
            "run `gkehook sdk install`, and add the folder that it prints to PATH"
        }
        Some("kubectl") => "install kubectl: https://kubernetes.io/docs/tasks/tools/",
        _ => "install it, add its folder to PATH, or give its full path",
    };
    let message = format!("cannot find the program {}: {place}", program.display());
    Problem::new(Kind::ProgramNotFound, message).hint(remedy)
}

/// Runs a helper program with no input, whatever its exit code. Outlasting `limit` is a passing
/// error. The child is killed then, and also when this future is dropped at a deadline.
pub async fn capture(name: &str, command: duct::Expression, limit: Duration) -> Result<Output> {
    log::debug(format_args!("running {name}"));
    let command = command.stdin_null().stdout_capture().stderr_capture().unchecked();
    let child = command.start().with_context(|| format!("cannot start {name}"))?;
    let child = KillOnDrop(Arc::new(child));
    let handle = Arc::clone(&child.0);
    let finished = tokio::task::spawn_blocking(move || handle.wait().cloned());
    match tokio::time::timeout(limit, finished).await {
        Ok(output) => output?.with_context(|| format!("cannot run {name}")),
        Err(_) => {
            let limit = humantime::format_duration(limit);
            Err(Problem::passing(format!("{name} gave no answer in {limit}")).into())
        }
    }
}

/// Why a program failed, from its stderr alone: stdout may hold a token.
pub fn failure(name: &str, output: &Output) -> Problem {
    let stderr = text::one_line(&text::decode(&output.stderr));
    Problem::failed(format!("{name} failed ({}): {stderr}", output.status))
}

struct KillOnDrop(Arc<duct::Handle>);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        // Fails only for a child that is already gone.
        let _ = self.0.kill();
    }
}
