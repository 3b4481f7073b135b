//! Pods, and what keeps one from being ready.

use serde::Deserialize;
use serde_json::Result;

use super::object::{Object, Observed, explanation};
use super::{State, by_condition};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: String,
    reason: String,
    message: String,
    init_container_statuses: Vec<Container>,
    container_statuses: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    name: String,
    state: ContainerState,
}

#[derive(Default, Deserialize)]
struct ContainerState {
    waiting: Option<Stop>,
    terminated: Option<Stop>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Stop {
    reason: String,
    message: String,
    exit_code: i64,
}

pub fn judge(object: &Object, observed: &Observed) -> Result<State> {
    let status: Status = object.status()?;
    let mut containers = status.init_container_statuses.iter().chain(&status.container_statuses);
    let mut trouble = || containers.find_map(Container::trouble);
    Ok(match status.phase.as_str() {
        "Succeeded" => State::Ready,
        "Failed" => {
            let why = explanation(&status.reason, &status.message).or_else(trouble);
            let why = why.unwrap_or_else(|| "its phase is Failed".to_owned());
            match object.metadata.controller() {
                Some(kind) => State::Replaced(format!("{why}; its {kind} is to replace it")),
                None => State::Failed(why),
            }
        }
        "Running" => match by_condition(object, observed, "Ready") {
            State::Pending(why) => State::Pending(trouble().unwrap_or(why)),
            ready => ready,
        },
        "" => State::pending("it has no phase yet"),
        phase => {
            let unscheduled = observed.condition("PodScheduled").filter(|each| each.is("False"));
            let why = unscheduled.map(|condition| condition.why()).or_else(trouble);
            State::Pending(why.unwrap_or_else(|| format!("its phase is {phase}")))
        }
    })
}

impl Container {
    fn trouble(&self) -> Option<String> {
        let why = match (&self.state.waiting, &self.state.terminated) {
            (Some(waiting), _) => explanation(&waiting.reason, &waiting.message)?,
            // Not its message: that is the container's own output, which may hold anything.
            (_, Some(ended)) if ended.exit_code != 0 => {
                explanation(&ended.reason, &format!("exit code {}", ended.exit_code))?
            }
            _ => return None,
        };
        Some(format!("container {}: {why}", self.name))
    }
}
