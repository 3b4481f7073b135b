//! Making sure that Cloud SDK components are there.

use std::ffi::OsStr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::system::problem::Problem;
use crate::system::{env, foreground, log, process, runtime, text};

const LIST_LIMIT: Duration = Duration::from_secs(120);
/// Windows copies a whole Python, past antivirus.
const COPY_LIMIT: Duration = Duration::from_secs(600);

/// Installs each component that is neither a program on PATH nor installed, and returns gcloud's
/// exit code. gcloud is not needed if PATH has them all.
pub fn ensure(gcloud: &OsStr, components: &[&str]) -> Result<i32> {
    let mut missing = components.to_vec();
    missing.retain(|id| match process::find(id) {
        Ok(path) => found(id, path.display()),
        Err(_) => true,
    });
    if missing.is_empty() {
        return Ok(0);
    }
    let gcloud = process::find(gcloud)
        .with_context(|| format!("cannot install {}, which PATH lacks", missing.join(", ")))?;
    let installed = runtime::block_on(installed(&gcloud))?;
    missing.retain(|id| !installed.iter().any(|had| had.id == *id) || found(id, "gcloud"));
    if missing.is_empty() { Ok(0) } else { install(&gcloud, &missing) }
}

/// Says where a component is, and answers that it is not missing.
fn found(id: &str, place: impl std::fmt::Display) -> bool {
    log::note(format_args!("found {id} via {place}"));
    false
}

#[derive(Deserialize)]
struct Component {
    id: String,
}

async fn installed(gcloud: &Path) -> Result<Vec<Component>> {
    // The local state needs no network, and lists only what is installed.
    let args = ["components", "list", "--only-local-state", "--format=json", "--quiet"];
    let listing = output_of(gcloud, &args, LIST_LIMIT).await?;
    serde_json::from_str(&listing).context("cannot read gcloud's list of components")
}

fn install(gcloud: &Path, components: &[&str]) -> Result<i32> {
    let list = components.join(", ");
    log::note(format_args!("installing {list}"));
    let args = [&["components", "install"], components, &["--quiet"]].concat();
    let mut command = duct::cmd(gcloud, args);
    if runs_on_bundled_windows_python(gcloud) {
        let args = ["components", "copy-bundled-python"];
        let printed = runtime::block_on(output_of(gcloud, &args, COPY_LIMIT))?;
        command = command.env("CLOUDSDK_PYTHON", printed.trim().lines().last().unwrap_or_default());
    }
    let code = foreground::run("gcloud components install", command)?;
    if code != 0 {
        let hint = "if a package manager owns this SDK, install the component with that, or put a \
                    program of its name on PATH";
        log::error(&Problem::failed(format!("gcloud did not install {list}")).hint(hint));
    }
    Ok(code)
}

/// Windows cannot replace a Python that is running, so gcloud then refuses to install anything.
fn runs_on_bundled_windows_python(gcloud: &Path) -> bool {
    let python = |root: &Path| root.join("platform/bundledpython/python.exe").exists();
    env::var("CLOUDSDK_PYTHON").is_none() && gcloud.ancestors().nth(2).is_some_and(python)
}

async fn output_of(gcloud: &Path, args: &[&str], limit: Duration) -> Result<String> {
    let name = format!("gcloud {}", args[..2].join(" "));
    let output = process::capture(&name, duct::cmd(gcloud, args), limit).await?;
    if !output.status.success() {
        let hint = format!("check that `{} version` works", gcloud.display());
        return Err(process::failure(&name, &output).hint(hint).into());
    }
    Ok(text::decode(&output.stdout).into_owned())
}
