//! Fetching an archive into a file that has no name, so that no end can leave it behind.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::header::ACCEPT_ENCODING;
use ring::digest::{self, SHA256};

use crate::system::http::{self, Client, Reply, Url};
use crate::system::problem::Problem;
use crate::system::{log, text};
use crate::wait::{self, Deadline};

const LARGEST_ARCHIVE: u64 = 2048 * text::MIB;
const MOST_TRIES: u32 = 5;
const NETWORK_HINT: &str = "check the network and the proxy, or name a mirror with --url";

pub struct Download {
    pub file: File,
    pub sha256: String,
}

/// The first of `urls` that exists.
pub async fn first_of(
    client: &Client,
    urls: &[Url],
    folder: &Path,
    deadline: Deadline,
) -> Result<Download> {
    for url in urls {
        let doing = format!("downloading {}", http::shown(url));
        log::note(&doing);
        let mut tries = 0;
        let attempt = async || {
            tries += 1;
            fetch(client, url, folder).await.map_err(|error| judge(&error, tries).into())
        };
        if let Some(download) = wait::retry(&doing, deadline, attempt).await? {
            return Ok(download);
        }
    }
    let tried: Vec<_> = urls.iter().map(http::shown).collect();
    let problem = Problem::failed(format!("there is no archive at {}", tried.join(" or ")));
    Err(problem.hint("check --version or --url").into())
}

/// The timeout is long enough for a slow line, which is too long to spend on a dead one.
fn judge(error: &anyhow::Error, tries: u32) -> Problem {
    let problem = Problem::of(error);
    if !problem.is_passing() {
        problem
    } else if tries < MOST_TRIES {
        log::note(format_args!("trying again: {problem}"));
        problem
    } else {
        Problem::failed(format!("the download failed {tries} times: {problem}")).hint(NETWORK_HINT)
    }
}

async fn fetch(client: &Client, url: &Url, folder: &Path) -> Result<Option<Download>> {
    // The checksum is of the archive's own bytes.
    let request = client.get(url.clone()).header(ACCEPT_ENCODING, "identity");
    let mut response = client.open(request).await?;
    if response.status() == 404 {
        return Ok(None);
    }
    if response.status() != 200 {
        let reply = Reply::read(response).await?;
        let problem = reply.problem(format!("{} answered {}", http::shown(url), reply.status));
        return Err(problem.hint(NETWORK_HINT).into());
    }
    let within_limit = |size: u64| {
        let limit = text::size(LARGEST_ARCHIVE);
        ensure!(size <= LARGEST_ARCHIVE, "the archive at {} is over {limit}", http::shown(url));
        Ok(())
    };
    within_limit(response.content_length().unwrap_or(0))?;
    let bar = progress_bar("downloading", response.content_length());
    let cannot_write = || format!("cannot write in {}", folder.display());
    let mut file = tempfile::tempfile_in(folder).with_context(cannot_write)?;
    let mut digest = digest::Context::new(&SHA256);
    while let Some(piece) = http::chunk(&mut response).await? {
        bar.inc(piece.len() as u64);
        within_limit(bar.position())?;
        digest.update(&piece);
        file.write_all(&piece).with_context(cannot_write)?;
    }
    file.rewind()?;
    Ok(Some(Download { file, sha256: hex::encode(digest.finish()) }))
}

/// Counts bytes, and shows only on a terminal.
pub fn progress_bar(doing: &'static str, length: Option<u64>) -> ProgressBar {
    let Some(bars) = log::bars() else { return ProgressBar::hidden() };
    let template = match length {
        Some(_) => "{msg} [{wide_bar:.cyan}] {bytes}/{total_bytes}, {eta} left",
        None => "{msg} {bytes}",
    };
    let style = ProgressStyle::with_template(template).expect("the templates are valid");
    bars.add(length.map_or_else(ProgressBar::no_length, ProgressBar::new))
        .with_style(style.progress_chars("=> "))
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear)
}
