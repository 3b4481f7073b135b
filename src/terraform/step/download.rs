//! Getting the Cloud SDK and jq for the real platform, in place of curl, tar and cp.

use std::env::consts::{EXE_SUFFIX, OS};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::{ARCHIVE, SDK_FOLDER, Step, gkehook};
use crate::system::files::{self, Access};
use crate::system::problem::Problem;
use crate::system::{env, foreground, http, log, posix, runtime};

const GOOGLE: &str = "https://dl.google.com/dl/cloudsdk/channels/rapid/downloads/google-cloud-sdk-";
const JQ_RELEASES: &str = "https://github.com/stedolan/jq/releases/download/";
const JQ_TIME_LIMIT: Duration = Duration::from_secs(120);

/// What a chain of download commands asks for.
#[derive(Debug, Default, PartialEq)]
struct Wanted<'a> {
    cache: &'a str,
    sdk_url: Option<&'a str>,
    jq_url: Option<&'a str>,
    unpack: bool,
}

impl<'a> Wanted<'a> {
    fn of(statements: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut wanted = Self::default();
        for statement in statements {
            if let Some(rest) = statement.strip_prefix("curl -sL -o ") {
                let (target, url) = rest.rsplit_once(' ')?;
                let (cache, file) = target.rsplit_once('/')?;
                let url = Some(url.trim_matches(['"', '\'']));
                wanted.cache = cache;
                match file {
                    ARCHIVE => wanted.sdk_url = url,
                    "jq" => wanted.jq_url = url,
                    _ => return None,
                }
            } else if let Some(rest) = statement.strip_prefix("tar -xzf ") {
                (wanted.cache, _) = rest.split_once(&format!("/{ARCHIVE} -C "))?;
                wanted.unpack = true;
            } else {
                let places_jq = ["chmod +x ", "cp "].iter().any(|s| statement.starts_with(s));
                (statement.starts_with("mkdir ") || places_jq && statement.contains("/jq"))
                    .then_some(())?;
            }
        }
        (!wanted.cache.is_empty()).then_some(wanted)
    }
}

impl Step {
    pub fn download(&self) -> Result<i32> {
        let Some(wanted) = Wanted::of(self.statements()) else { return self.run_as_it_stands() };
        let cache = Path::new(wanted.cache);
        let sdk_url = wanted.sdk_url.or(self.sdk_url.as_deref());
        if wanted.unpack {
            install_sdk(cache, sdk_url)?;
            install_jq(cache, wanted.jq_url.or(self.jq_url.as_deref()));
        } else if wanted.sdk_url.is_some() {
            install_sdk(cache, sdk_url)?;
        } else {
            log::note("jq is fetched when the SDK is in place");
        }
        Ok(0)
    }

    /// A fresh runner lacks what earlier steps downloaded, though the state says they are done.
    pub(super) fn restore_sdk(&self, cache: &Path) -> Result<()> {
        let never = env::var("GCLOUD_TF_DOWNLOAD").is_some_and(|value| value == "never");
        if self.sdk_url.is_some() && !never && !cache.join(SDK_FOLDER).exists() {
            install_sdk(cache, self.sdk_url.as_deref())?;
            install_jq(cache, self.jq_url.as_deref());
        }
        Ok(())
    }

    /// As `restore_sdk`, for the SDK whose gcloud the command names.
    pub(super) fn restore_named_sdk(&self) -> Result<()> {
        let gcloud = format!("/{SDK_FOLDER}/bin/gcloud");
        let cache = self.command.split_whitespace().find_map(|word| word.strip_suffix(&gcloud));
        cache.map_or(Ok(()), |cache| self.restore_sdk(Path::new(cache)))
    }
}

fn install_sdk(cache: &Path, url: Option<&str>) -> Result<()> {
    if cache.join(SDK_FOLDER).join("bin").exists() {
        return Ok(());
    }
    let Some(url) = url else {
        bail!(
            Problem::failed("the state does not say where the module's SDK came from")
                .hint(format!("run `gkehook sdk install --dir {}`", cache.display()))
        );
    };
    let source = google_version(url).map_or(format!("--url={url}"), |v| format!("--version={v}"));
    let install = gkehook(["sdk", "install", &format!("--dir={}", cache.display()), &source])?;
    let code = foreground::run("gkehook sdk install", install)?;
    ensure!(
        code == 0,
        Problem::failed(format!("cannot install the Cloud SDK in {}", cache.display()))
            .hint("see the error above; to use the machine's own gcloud, set skip_download = true")
    );
    Ok(())
}

/// The version in one of Google's own addresses, whose platform may not be this machine's.
fn google_version(url: &str) -> Option<&str> {
    Some(url.strip_prefix(GOOGLE)?.split_once('-')?.0)
}

/// Most hooks never call jq, and the module's curl does not fail on a missing one either.
fn install_jq(cache: &Path, url: Option<&str>) {
    let jq = cache.join(SDK_FOLDER).join("bin").join(format!("jq{EXE_SUFFIX}"));
    let Some(url) = url.filter(|_| !jq.exists()) else { return };
    let fetched = runtime::block_on(async {
        let url = jq_url_for(url, OS);
        tokio::time::timeout(JQ_TIME_LIMIT, fetch(&url)).await.context("it took too long")?
    });
    let installed = fetched.and_then(|program| {
        files::replace(&jq, &program, Access::KeptOrOrdinary)?;
        posix::set_mode(&jq, 0o755)
    });
    if let Err(error) = installed {
        log::warn(format_args!("cannot download jq, so hooks get the one on PATH: {error:#}"));
    }
}

fn jq_url_for(url: &str, os: &str) -> String {
    let Some((release, _)) = url.rsplit_once('/').filter(|_| url.starts_with(JQ_RELEASES)) else {
        return url.to_owned();
    };
    match os {
        "windows" => format!("{release}/jq-win64.exe"),
        "macos" => format!("{release}/jq-osx-amd64"),
        _ => format!("{release}/jq-linux64"),
    }
}

async fn fetch(url: &str) -> Result<Vec<u8>> {
    let url = http::parse_url(url)?;
    let settings = http::Settings { follow_redirects: true, ..Default::default() };
    let client = http::Client::new(&settings)?;
    let reply = client.send(client.get(url)).await?;
    ensure!(reply.status.is_success(), "{} gave {}", http::shown(&reply.url), reply.status);
    Ok(reply.body)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_modules_own_addresses_become_this_platforms_and_a_mirror_is_kept() {
        assert_eq!(
            google_version(&format!("{GOOGLE}281.0.0-linux-x86_64.tar.gz")),
            Some("281.0.0")
        );
        assert_eq!(google_version("https://mirror.test/google-cloud-sdk-1-linux.tar.gz"), None);
        let linux = format!("{JQ_RELEASES}jq-1.6/jq-linux64");
        assert_eq!(jq_url_for(&linux, "windows"), format!("{JQ_RELEASES}jq-1.6/jq-win64.exe"));
        assert_eq!(jq_url_for("https://mirror.test/jq", "windows"), "https://mirror.test/jq");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_chain_is_understood_whole_or_not_at_all(
            cache in "[a-zé.][a-z /]{0,12}", url in "https://[a-z/?=&]{1,12}", other in "[d-l ]{1,9}",
        ) {
            let chain = [
                format!("mkdir -p {cache}"),
                format!("curl -sL -o {cache}/{ARCHIVE} {url}"),
                format!("tar -xzf {cache}/{ARCHIVE} -C {cache}"),
            ];
            let statements = chain.iter().map(String::as_str);
            let wanted = Wanted { cache: &cache, sdk_url: Some(&url), jq_url: None, unpack: true };
            prop_assert_eq!(Wanted::of(statements.clone()), Some(wanted));
            prop_assert_eq!(Wanted::of(statements.chain([other.as_str()])), None);
        }
    }
}
