//! Activating the module's service account, with no key left in its folder.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::identity::{VARIABLE, key_path};
use super::{ACTIVATE, Identity, Step, remove_file};
use crate::system::files::{self, Access};
use crate::system::problem::{Hint, Problem};
use crate::system::{env, foreground, log, process};

const COPY_KEY: &str = r#"printf "%s" "$GOOGLE_CREDENTIALS" > "#;

impl Step {
    pub fn sign_in(&self) -> Result<i32> {
        let statements: Vec<_> = self.statements().collect();
        let (copy, activation) = match statements[..] {
            [activation] => (None, activation),
            [copy, activation] if copy.starts_with(COPY_KEY) => {
                (copy.strip_prefix(COPY_KEY).map(Path::new), activation)
            }
            _ => return self.run_as_it_stands(),
        };
        match (copy, activation.split_once(ACTIVATE)) {
            (Some(copy), Some((gcloud, _))) => {
                // An unpatched run leaves its copy behind.
                remove_file(copy)?;
                let key = variable()?;
                if key.trim_start().starts_with('{') {
                    self.activate(gcloud, &Identity::Variable, Path::new("-"), &key)
                } else {
                    self.activate(gcloud, &Identity::Variable, &env::typed_path(&key), "")
                }
            }
            (Some(copy), None) if activation == "true" => {
                files::replace(copy, variable()?.as_bytes(), Access::Private)?;
                Ok(0)
            }
            (None, Some((gcloud, word))) => {
                let key = key_path(word)?;
                std::fs::File::open(&key)
                    .with_context(|| format!("cannot read the key file {}", key.display()))
                    .hint("check the module's service_account_key_file")?;
                self.activate(gcloud, &Identity::KeyFile(word.trim().to_owned()), &key, "")
            }
            _ => self.run_as_it_stands(),
        }
    }

    fn activate(&self, gcloud: &str, identity: &Identity, key: &Path, input: &str) -> Result<i32> {
        self.remember(identity);
        self.restore_named_sdk()?;
        let gcloud = match process::find(gcloud) {
            Err(_) if gcloud == "gcloud" => {
                log::note("there is no gcloud to sign in; waits and kubectl use the key directly");
                return Ok(0);
            }
            found => found?,
        };
        let key_file = format!("--key-file={}", key.display());
        let activation = duct::cmd!(gcloud, "auth", "activate-service-account", key_file);
        foreground::run("gcloud auth activate-service-account", activation.stdin_bytes(input))
    }
}

fn variable() -> Result<String> {
    let key = env::var(VARIABLE).unwrap_or_default();
    ensure!(
        !key.is_empty(),
        Problem::failed("the module signs in with GOOGLE_CREDENTIALS, which is not set")
            .hint("set it to the key, or turn use_tf_google_credentials_env_var off")
    );
    Ok(key)
}
