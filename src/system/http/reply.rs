use std::time::Duration;

use anyhow::{Result, ensure};
use chrono::{DateTime, Utc};
use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Response, StatusCode, Url};
use serde::Deserialize;

use super::{chunk, shown};
use crate::system::problem::{Kind, Problem};
use crate::system::text::{self, MIB};

pub const REPLY_LIMIT: u64 = 64 * MIB;

/// A whole reply. It has no `Debug`, since the body may be a token.
pub struct Reply {
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub async fn read(response: Response) -> Result<Self> {
        Self::read_after(Vec::new(), response).await
    }

    /// `body` is what has been taken from the response already.
    pub async fn read_after(mut body: Vec<u8>, mut response: Response) -> Result<Self> {
        let url = response.url().clone();
        let within_limit = |length: u64| {
            let limit = text::size(REPLY_LIMIT);
            ensure!(length <= REPLY_LIMIT, "the reply from {} is over {limit}", shown(&url));
            Ok(())
        };
        within_limit(response.content_length().unwrap_or(0))?;
        while let Some(piece) = chunk(&mut response).await? {
            within_limit((body.len() + piece.len()) as u64)?;
            body.extend_from_slice(&piece);
        }
        Ok(Self { url, status: response.status(), headers: response.headers().clone(), body })
    }

    /// The body, parsed. Any other body, such as a proxy's page, is a passing error that does
    /// not quote it.
    pub fn json<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        serde_json::from_slice(&self.body).map_err(|_| self.foreign().into())
    }

    /// The passing error for a reply that is not the API's own.
    pub fn foreign(&self) -> Problem {
        let is_page = self.body.trim_ascii_start().starts_with(b"<");
        let body = if is_page { "a web page" } else { "something other than the API's JSON" };
        self.passing(format!("{} answered {} with {body}", shown(&self.url), self.status))
    }

    /// An error for this status: passing for 408, 429 and 5xx, and otherwise final.
    pub fn problem(&self, message: impl Into<String>) -> Problem {
        if self.status.is_server_error() || matches!(self.status.as_u16(), 408 | 429) {
            self.passing(message)
        } else {
            Problem::failed(message)
        }
    }

    pub fn passing(&self, message: impl Into<String>) -> Problem {
        self.to_retry(message, self.status == StatusCode::TOO_MANY_REQUESTS)
    }

    /// A passing error that also slows the polling down.
    pub fn throttled(&self, message: impl Into<String>) -> Problem {
        self.to_retry(message, true)
    }

    fn to_retry(&self, message: impl Into<String>, throttled: bool) -> Problem {
        Problem::new(Kind::Passing { retry_after: self.retry_after(), throttled }, message)
    }

    fn retry_after(&self) -> Option<Duration> {
        let value = self.headers.get(RETRY_AFTER)?.to_str().ok()?;
        if let Ok(seconds) = value.parse::<u32>() {
            return Some(Duration::from_secs(seconds.into()));
        }
        (DateTime::parse_from_rfc2822(value).ok()?.to_utc() - Utc::now()).to_std().ok()
    }
}
