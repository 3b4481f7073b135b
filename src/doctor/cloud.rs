//! The identity, the project, the network and the GKE API.

use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;

use super::{Check, Request, Status};
use crate::google::api::{Answer, Google};
use crate::google::config::{Config, Setting};
use crate::google::gke::{Gke, VIEWER};
use crate::google::identity::{Options, Order};
use crate::system::http::{self, Proxy};
use crate::wait::{Deadline, retry};

const EMAIL_LIMIT: Duration = Duration::from_secs(3);

/// An identity that gave a token.
struct Caller {
    description: String,
    email: Option<String>,
    is_gclouds: bool,
}

pub async fn examine(request: &Request<'_>) -> Vec<Check> {
    let google = match Google::new(request.identity.clone()) {
        Ok(google) => google,
        Err(error) => {
            return vec![Check::of_error(
                "settings",
                Status::Error,
                error,
                "mend that setting, or unset it",
            )];
        }
    };
    let project = google.config.project(request.project.as_deref());
    let script = Options { order: Order::Script, ..Options::default() };
    let (ours, scripts) = tokio::join!(caller(&google, request.deadline), async {
        caller(&Google::new(script)?, request.deadline).await
    });

    let mut checks = Vec::new();
    let can_ask = ours.is_ok();
    match ours {
        Ok(ours) => {
            checks.extend([Check::ok("identity", &ours.description), agreement(&ours, scripts)])
        }
        Err(error) => checks.push(Check::of_error(
            "identity",
            Status::Error,
            error,
            "mend that source, or unset it",
        )),
    }
    checks.push(match &project {
        Some(project) => Check::ok("project", format!("{} from {}", project.value, project.origin)),
        None => Check::new(
            "project",
            Status::Warning,
            "none is set, so the GKE API was not asked",
            "set GOOGLE_PROJECT, or pass --project",
        ),
    });
    checks.extend([proxy(&google.config), trust(&google.config)]);
    if let Some(project) = project.filter(|_| can_ask) {
        let check = retry("asking the GKE API", request.deadline, async || {
            api(&google, &project.value).await
        });
        let check = check.await;
        checks.push(check.unwrap_or_else(|error| {
            Check::of_error("gke-api", Status::Error, error, "check the project's id")
        }));
    }
    checks
}

async fn caller(google: &Google, deadline: Deadline) -> Result<Caller> {
    let identity = &google.identity;
    retry("getting a token", deadline, async || identity.access_token().await).await?;
    let (mut description, mut email) = (identity.who(), identity.account());
    if email.is_none() {
        email = tokio::time::timeout(EMAIL_LIMIT, email_of_token(google))
            .await
            .ok()
            .and_then(Result::ok);
        description.extend(email.as_ref().map(|email| format!(" ({email})")));
    }
    Ok(Caller { description, email, is_gclouds: identity.is_gclouds() })
}

async fn email_of_token(google: &Google) -> Result<String> {
    #[derive(Deserialize)]
    struct User {
        email: String,
    }
    let url = google.url("openidconnect", &["v1", "userinfo"])?;
    Ok(google.get::<User>(url, "read the token's email", "").await?.found()?.email)
}

/// Whether Terraform, gkehook and gcloud all act as one account.
fn agreement(ours: &Caller, scripts: Result<Caller>) -> Check {
    let warn =
        |message: String, fix: &str| Check::new("same-identity", Status::Warning, message, fix);
    match scripts {
        _ if ours.is_gclouds => warn(
            "Terraform does not read gcloud's credentials: it will act as someone else, or fail"
                .into(),
            "run `gcloud auth application-default login`, or set GOOGLE_CREDENTIALS",
        ),
        Err(error) => warn(
            format!("gcloud and the scripts' drop-ins cannot sign in: {error:#}"),
            "run `gcloud auth login`, or give a drop-in --auth terraform",
        ),
        Ok(scripts) if !scripts.is_gclouds => {
            Check::ok("same-identity", "gcloud has no account of its own")
        }
        Ok(scripts) if scripts.email.is_some() && scripts.email == ours.email => {
            Check::ok("same-identity", "Terraform and gcloud act as the same account")
        }
        Ok(scripts) => {
            let act = if scripts.email.is_some() && ours.email.is_some() {
                "act as"
            } else {
                "may act as"
            };
            warn(
                format!(
                    "gcloud and the scripts' drop-ins {act} someone else: {}",
                    scripts.description
                ),
                "run gcloud through `gkehook gcloud --`, and give a drop-in --auth terraform",
            )
        }
    }
}

fn proxy(config: &Config) -> Check {
    let host = |url: &str| {
        // What comes before the @ is a user and a password.
        url.rsplit('@').next().unwrap_or_default().to_owned()
    };
    let variable = Setting::of_variable(&["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"]);
    let message = match (config.proxy(), variable) {
        (Ok(Proxy::Through(url)), _) => {
            format!(
                "{} from gcloud's proxy settings",
                host(secrecy::ExposeSecret::expose_secret(&url))
            )
        }
        (_, Some(Setting { origin, value })) => {
            let except = Setting::of_variable(&["NO_PROXY", "no_proxy"]);
            let except =
                except.map(|hosts| format!(", except for {}", hosts.value)).unwrap_or_default();
            format!("{} from {origin}{except}", host(&value))
        }
        _ => "none in the environment or in gcloud's settings".into(),
    };
    Check::ok("proxy", message)
}

fn trust(config: &Config) -> Check {
    match config.property("core", "custom_ca_certs_file") {
        Some(Setting { origin, value }) => Check::ok("ca", format!("{value} from {origin}")),
        None => Check::ok("ca", "the system's trust store, or the bundled roots if it has none"),
    }
}

async fn api(google: &Google, project: &str) -> Result<Check> {
    // NOT_FOUND for a cluster that is not there shows that reading one is allowed.
    let probe =
        ["v1", "projects", project, "locations", "us-central1", "clusters", "gkehook-doctor"];
    let probe = google.get::<serde::de::IgnoredAny>(
        google.url("container", &probe)?,
        "read a cluster",
        VIEWER,
    );
    let (cluster, clusters, operations) = tokio::try_join!(
        probe,
        Gke(google).clusters(project, None),
        Gke(google).operations(project, None)
    )?;
    let may_read = !matches!(cluster, Answer::Denied(_));
    let missing: Vec<&str> = [
        (may_read, "container.clusters.get (no hook can read a cluster)"),
        (
            matches!(clusters, Answer::Found(_)),
            "container.clusters.list (a cluster needs its location)",
        ),
        (
            matches!(operations, Answer::Found(_)),
            "container.operations.list (a wait sees only statuses)",
        ),
    ]
    .into_iter()
    .filter_map(|(is_allowed, permission)| (!is_allowed).then_some(permission))
    .collect();
    let answers = format!("{} answers", http::shown(&google.config.endpoint("container")?));
    if missing.is_empty() {
        return Ok(Check::ok("gke-api", format!("{answers}, and allows all that a wait needs")));
    }
    Ok(Check::new(
        "gke-api",
        if may_read { Status::Warning } else { Status::Error },
        format!("{answers}, but refuses {}", missing.join(", ")),
        format!("check the project's id, and grant this identity {VIEWER} on {project}"),
    ))
}
