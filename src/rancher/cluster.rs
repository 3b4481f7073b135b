//! What Rancher says of a cluster, and whether that is ready. Nothing here does I/O.

use serde::Deserialize;

use crate::wait::Verdict;

/// Any field but the id may be absent or null.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cluster {
    pub id: String,
    pub name: Option<String>,
    pub state: Option<String>,
    /// `yes`, `no` or `error`.
    transitioning: Option<String>,
    transitioning_message: Option<String>,
    conditions: Option<Vec<Condition>>,
    version: Option<Version>,
    pub node_count: Option<usize>,
}

#[derive(Debug, Deserialize)]
struct Condition {
    r#type: Option<String>,
    status: Option<String>,
    message: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    git_version: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub cluster_id: Option<String>,
    state: Option<String>,
}

impl Node {
    pub fn is_active(&self) -> bool {
        self.state.as_deref() == Some("active")
    }
}

fn filled(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

fn with_detail(what: &str, detail: Option<&str>) -> Verdict {
    Verdict::Pending(detail.map_or_else(|| what.to_owned(), |detail| format!("{what} ({detail})")))
}

impl Cluster {
    pub fn kubernetes_version(&self) -> Option<&str> {
        filled(&self.version.as_ref()?.git_version)
    }

    pub fn is_being_removed(&self) -> bool {
        matches!(filled(&self.state), Some("removing" | "removed"))
    }

    /// The error that Rancher shows. While it provisions, most of them pass.
    pub fn error(&self) -> Option<&str> {
        let is_error = filled(&self.transitioning) == Some("error")
            || matches!(filled(&self.state), Some("error" | "unavailable"));
        filled(&self.transitioning_message).filter(|_| is_error)
    }

    /// `active` alone proves little: it is what Rancher says when no condition says otherwise.
    pub fn verdict(&self) -> Verdict {
        if self.is_being_removed() {
            return Verdict::Failed("it is being removed".to_owned());
        }
        let message = filled(&self.transitioning_message);
        match (filled(&self.state), filled(&self.transitioning)) {
            (Some("active"), Some("no")) => {}
            (Some("active"), _) => return with_detail("active, but still in transition", message),
            (state, _) => return with_detail(state.unwrap_or("no state yet"), message),
        }
        match (self.condition("Ready"), self.condition("Connected")) {
            (_, (Some("False"), why)) => with_detail("active, but its agent is not connected", why),
            ((Some("True"), _), _) if self.kubernetes_version().is_some() => Verdict::Ready,
            ((Some("True"), _), _) => {
                with_detail("active, but with no Kubernetes version yet", None)
            }
            ((_, why), _) => with_detail("active, but not Ready", why),
        }
    }

    /// Its status and its message.
    fn condition(&self, name: &str) -> (Option<&str>, Option<&str>) {
        let mut conditions = self.conditions.iter().flatten();
        let condition = conditions.find(|condition| filled(&condition.r#type) == Some(name));
        condition.map_or((None, None), |found| (filled(&found.status), filled(&found.message)))
    }
}
