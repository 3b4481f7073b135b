//! The checks that need the project. Rules stay pure: they run once to show what they would ask,
//! and again with the answers.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use anyhow::Result;
use futures_util::{StreamExt, stream};
use serde_json::Value;

use super::site::Site;
use super::{Report, rules};
use crate::google::api::{Answer, Google};
use crate::google::versions;
use crate::terraform::plan::{Known, Plan, Unknown};
use crate::wait::{Deadline, retry};

const AT_ONCE: usize = 16;
const VIEWER: &str = "roles/compute.networkViewer";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Question {
    Versions { project: String, location: String },
    Project { project: String },
    Account { project: String, email: String },
    Subnet { project: String, region: String, name: String },
}

#[derive(Default)]
pub(super) struct Answers {
    /// The project of resources for which the configuration names none.
    pub project: Option<String>,
    known: RefCell<BTreeMap<Question, Known<Option<Rc<Value>>>>>,
    open: RefCell<BTreeSet<Question>>,
}

impl Answers {
    /// `None` if there is no such thing.
    pub fn get(&self, question: Question) -> Known<Option<Rc<Value>>> {
        let answer = self.known.borrow().get(&question).cloned();
        answer.unwrap_or_else(|| {
            self.open.borrow_mut().insert(question);
            Err(Unknown("the project has not been asked".into()))
        })
    }
}

/// Applies every rule. Whatever cannot be asked is unchecked, with the reason.
pub async fn check(
    plan: &Plan,
    ignored: &[String],
    google: &Google,
    project: Option<String>,
    deadline: Deadline,
) -> Report {
    let answers = Answers { project, ..Answers::default() };
    let site = Site::new(plan, &answers);
    loop {
        Report::default().apply(rules::LIVE.iter(), &site, ignored);
        let open = answers.open.take();
        if open.is_empty() {
            break;
        }
        let replies = stream::iter(open).map(async |question| {
            let reply = retry("asking the project", deadline, async || question.ask(google).await);
            let reply = reply.await.map_err(|error| Unknown(format!("{error:#}")));
            (question, reply)
        });
        let replies: Vec<_> = replies.buffer_unordered(AT_ONCE).collect().await;
        answers.known.borrow_mut().extend(replies);
    }
    let mut report = Report::default();
    report.apply(rules::offline().chain(rules::LIVE), &site, ignored);
    report
}

impl Question {
    async fn ask(&self, google: &Google) -> Result<Option<Rc<Value>>> {
        let (service, path, doing, role) = match self {
            Self::Versions { project, location } => {
                return Ok(Some(Rc::new(
                    versions::server_config(google, project, location).await?,
                )));
            }
            Self::Project { project } => {
                ("compute", vec![&**project], format!("read the project {project}"), VIEWER)
            }
            Self::Account { project, email } => (
                "iam",
                vec![&**project, "serviceAccounts", email],
                format!("read the account {email}"),
                "roles/iam.serviceAccountViewer",
            ),
            Self::Subnet { project, region, name } => (
                "compute",
                vec![&**project, "regions", region, "subnetworks", name],
                format!("read the subnet {name}"),
                VIEWER,
            ),
        };
        // gcloud's override for Compute Engine, unlike the others, ends in compute/v1.
        let base = google.config.endpoint(service)?;
        let start: &[&str] = match (service, base.path().trim_end_matches('/')) {
            ("compute", path) if path.ends_with("/v1") => &["projects"],
            ("compute", _) => &["compute", "v1", "projects"],
            _ => &["v1", "projects"],
        };
        let url = google.url(service, &[start, &path].concat())?;
        match google.get(url, &doing, role).await? {
            Answer::NotFound(_) => Ok(None),
            answer => Ok(Some(Rc::new(answer.found()?))),
        }
    }
}
