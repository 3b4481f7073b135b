//! Authenticated reads of any Google API.

use std::sync::Arc;

use anyhow::{Result, bail};
use serde::de::DeserializeOwned;

use super::config::{Config, is_true};
use super::identity::{self, DOCTOR_HINT, Identity};
use super::refusal::Refusal;
use crate::system::env;
use crate::system::http::{self, Client, Url};
use crate::system::problem::Problem;

pub struct Google {
    pub config: Arc<Config>,
    pub http: Arc<Client>,
    pub identity: Arc<Identity>,
}

/// The answers that a caller may want to act on. Each refusal carries the error to give if not.
pub enum Answer<T> {
    Found(T),
    /// The API's own NOT_FOUND, never a proxy's 404.
    NotFound(Problem),
    Denied(Problem),
}

impl<T> Answer<T> {
    pub fn found(self) -> Result<T> {
        match self {
            Self::Found(value) => Ok(value),
            Self::NotFound(problem) | Self::Denied(problem) => Err(problem.into()),
        }
    }
}

impl Google {
    /// Makes no request and runs no program until a token is needed.
    pub fn new(options: identity::Options) -> Result<Self> {
        Self::with_config(options, Config::load()?)
    }

    pub fn with_config(options: identity::Options, config: Config) -> Result<Self> {
        let config = Arc::new(config);
        let http = Arc::new(Client::new(&config.http_settings()?)?);
        let identity = Arc::new(Identity::new(options, config.clone(), http.clone()));
        Ok(Self { config, http, identity })
    }

    /// A URL of a service such as `container`. `segments` start with the version.
    pub fn url(&self, service: &str, segments: &[&str]) -> Result<Url> {
        http::join(&self.config.endpoint(service)?, segments)
    }

    /// One try. `doing` completes "cannot …", and `role` is the one that allows it.
    pub async fn get<T: DeserializeOwned>(
        &self,
        url: Url,
        doing: &str,
        role: &str,
    ) -> Result<Answer<T>> {
        let billed = self.quota_project(&url);
        let mut request = self.http.get(url).query(&[("prettyPrint", "false")]);
        if let Some(project) = billed {
            request = request.header("x-goog-user-project", project);
        }
        let reply = self.http.send_as(&*self.identity, request).await?;
        if reply.status.is_success() {
            return Ok(Answer::Found(reply.json()?));
        }
        let Some(refusal) = Refusal::of(&reply) else { bail!(reply.foreign()) };
        let problem = refusal.problem(&reply, &format!("{doing} as {}", self.identity.who()));
        match reply.status.as_u16() {
            _ if problem.is_passing() => Err(problem.into()),
            404 if refusal.status == "NOT_FOUND" => Ok(Answer::NotFound(problem)),
            404 => bail!(reply.foreign()),
            403 if refusal.message.contains("has not been used in project") => {
                bail!(problem.hint("enable that API in the project, then try again"))
            }
            403 => Ok(Answer::Denied(problem.hint(format!(
                "check the project's id, and that this identity has {role} there{DOCTOR_HINT}"
            )))),
            401 => bail!(problem.hint(format!(
                "the credentials are wrong or have expired: renew them{DOCTOR_HINT}"
            ))),
            _ => Err(problem.into()),
        }
    }

    /// Sent only when asked for, since it needs a permission of its own.
    fn quota_project(&self, url: &Url) -> Option<String> {
        let in_url =
            || Some(url.path_segments()?.skip_while(|&s| s != "projects").nth(1)?.to_owned());
        if env::var("USER_PROJECT_OVERRIDE").is_some_and(|value| is_true(&value)) {
            return env::var("GOOGLE_BILLING_PROJECT").or_else(in_url);
        }
        env::var("GOOGLE_CLOUD_QUOTA_PROJECT").or_else(|| {
            let project = self.config.property("billing", "quota_project")?.value;
            // gcloud's special values, such as LEGACY, are upper case, and no project's id is.
            (!project.contains(char::is_uppercase)).then_some(project)
        })
    }
}
