use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Outcome;
use crate::google::config::Config;
use crate::google::sdk::Request;
use crate::system::problem::{Hint, Problem};
use crate::system::{env, http, runtime};
use crate::wait::{Deadline, parse_duration};

/// Get the Google Cloud SDK
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook sdk install")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    Install(Install),
}

/// Download and unpack the Cloud SDK for this platform, and print the folder to add to PATH
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook sdk install --version 588.0.0 --dir tools")]
struct Install {
    /// The release, such as 588.0.0 [default: the one installed, else the latest]
    #[arg(long)]
    version: Option<String>,
    /// The folder that gets google-cloud-sdk [default: .gkehook in your home folder]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Download this .tar.gz or .zip archive in place of Google's
    #[arg(long)]
    url: Option<String>,
    /// Refuse an archive with any other SHA-256 checksum
    #[arg(long, value_name = "HEX")]
    sha256: Option<String>,
    /// Give up on the download after this long
    #[arg(long, value_name = "DURATION", value_parser = parse_duration, default_value = "20m")]
    timeout: Duration,
}

impl Args {
    pub fn run(self) -> Result<Outcome> {
        let Action::Install(install) = self.action;
        let deadline = Deadline::after(install.timeout);
        let request = install.request()?;
        let sdk = runtime::block_on(request.install(Config::load()?.http_settings()?, deadline))?;
        Ok(Outcome::report(format!("{}\n", sdk.bin.display()), sdk))
    }
}

impl Install {
    fn request(self) -> Result<Request> {
        // Terraform passes an unset variable as an empty string.
        let [version, url, sha256] =
            [self.version, self.url, self.sha256].map(|flag| flag.filter(|text| !text.is_empty()));
        let is_release = |version: &String| {
            version.split('.').map(|part| part.parse::<u16>().is_ok()).eq([true; 3])
        };
        ensure!(
            version.as_ref().is_none_or(is_release),
            Problem::usage("--version is not a release")
                .hint("give three numbers, such as 588.0.0")
        );
        ensure!(
            sha256.as_ref().is_none_or(|sum| hex::decode(sum).is_ok_and(|sum| sum.len() == 32)),
            Problem::usage("--sha256 is not a checksum").hint("give its 64 hexadecimal digits")
        );
        let url = url.map(|url| http::parse_url(&url)).transpose().map_err(|error| {
            Problem::usage(format!("cannot use --url: {error}")).hint("give the archive's address")
        })?;
        let folder = match self.dir {
            Some(dir) => env::typed_path(&dir.to_string_lossy()),
            None => {
                let home = std::env::home_dir().context("cannot find the home folder");
                home.hint("pass --dir")?.join(".gkehook")
            }
        };
        let sha256 = sha256.map(|sum| sum.to_ascii_lowercase());
        Ok(Request { folder: std::path::absolute(folder)?, version, url, sha256 })
    }
}
