use anyhow::Result;
use serde_json::json;

use super::Outcome;
use crate::system::env;

/// Print {"download": …} from GCLOUD_TF_DOWNLOAD (replaces check_env.sh)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook check-env")]
pub struct Args {}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let result = json!({ "download": env::var("GCLOUD_TF_DOWNLOAD").unwrap_or_default() });
        Ok(Outcome::report(format!("{result}\n"), result))
    }
}
