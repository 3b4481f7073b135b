//! The kinds that run Pods.

use serde::Deserialize;
use serde_json::Result;

use super::object::{Object, Observed};
use super::{State, by_condition};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    replicas: Option<i64>,
    min_ready_seconds: i64,
    progress_deadline_seconds: Option<i32>,
    update_strategy: Strategy,
    suspend: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Strategy {
    r#type: String,
    rolling_update: Option<RollingUpdate>,
}

#[derive(Deserialize)]
struct RollingUpdate {
    partition: Option<i64>,
}

impl Spec {
    fn wanted(&self) -> i64 {
        self.replicas.unwrap_or(1)
    }

    /// Whether the controller replaces old Pods by itself.
    fn rolls_out(&self) -> bool {
        self.update_strategy.r#type != "OnDelete"
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    replicas: i64,
    ready_replicas: i64,
    available_replicas: i64,
    updated_replicas: i64,
    current_replicas: i64,
    fully_labeled_replicas: i64,
    current_revision: String,
    update_revision: String,
    desired_number_scheduled: Option<i64>,
    current_number_scheduled: i64,
    updated_number_scheduled: i64,
    number_ready: i64,
    number_available: i64,
    active: i64,
    succeeded: i64,
    failed: i64,
}

const UNSEEN: &str = "its controller has not seen it yet";

/// The first of `counts` that is below `wanted`.
fn shortfall(wanted: i64, counts: &[(i64, &str)]) -> Option<String> {
    let (count, state) = counts.iter().find(|(count, _)| *count < wanted)?;
    Some(format!("{count} of {wanted} Pods are {state}"))
}

/// What every kind with `replicas` needs.
fn replicas_unmet(spec: &Spec, status: &Status, observed: &Observed) -> Option<String> {
    let wanted = spec.wanted();
    // An empty status has the counts of a finished scale to zero.
    if observed.observed_generation.is_none() && status.replicas == 0 {
        return Some(UNSEEN.to_owned());
    }
    let surplus = status.replicas.saturating_sub(wanted);
    shortfall(wanted, &[(status.replicas, "created"), (status.ready_replicas, "ready")])
        .or_else(|| (surplus > 0).then(|| format!("{surplus} old or surplus Pods remain")))
}

fn state(unmet: Option<String>) -> State {
    unmet.map_or(State::Ready, State::Pending)
}

pub fn deployment(object: &Object, observed: &Observed) -> Result<State> {
    let (spec, status): (Spec, Status) = (object.spec()?, object.status()?);
    let progress = observed.condition("Progressing");
    if let Some(stalled) = progress.filter(|each| each.reason == "ProgressDeadlineExceeded") {
        return Ok(State::Failed(stalled.why()));
    }
    let counts = [(status.updated_replicas, "updated"), (status.available_replicas, "available")];
    let unmet = replicas_unmet(&spec, &status, observed);
    if let Some(why) = unmet.or_else(|| shortfall(spec.wanted(), &counts)) {
        return Ok(State::Pending(match observed.holding("ReplicaFailure") {
            Some(failure) => format!("{why} ({})", failure.why()),
            None => why,
        }));
    }
    // With no deadline, the controller writes no Progressing condition.
    let has_deadline = spec.progress_deadline_seconds.is_some_and(|seconds| seconds != i32::MAX);
    Ok(match progress {
        Some(done) if done.is("True") && done.reason == "NewReplicaSetAvailable" => {
            by_condition(object, observed, "Available")
        }
        _ if !has_deadline => by_condition(object, observed, "Available"),
        Some(going) => State::Pending(format!("its rollout is not over ({})", going.why())),
        None => State::pending("its rollout is not over"),
    })
}

pub fn replica_set(object: &Object, observed: &Observed) -> Result<State> {
    if let Some(failure) = observed.holding("ReplicaFailure") {
        return Ok(State::Pending(failure.describe()));
    }
    let (spec, status): (Spec, Status) = (object.spec()?, object.status()?);
    let counts =
        [(status.fully_labeled_replicas, "labelled"), (status.available_replicas, "available")];
    Ok(state(
        replicas_unmet(&spec, &status, observed).or_else(|| shortfall(spec.wanted(), &counts)),
    ))
}

pub fn stateful_set(object: &Object, observed: &Observed) -> Result<State> {
    let (spec, status): (Spec, Status) = (object.spec()?, object.status()?);
    let wanted = spec.wanted();
    let unavailable = || match spec.min_ready_seconds {
        0 => None,
        _ => shortfall(wanted, &[(status.available_replicas, "available")]),
    };
    let partition = spec.update_strategy.rolling_update.as_ref().and_then(|each| each.partition);
    let not_rolled_out = || match partition {
        _ if !spec.rolls_out() => None,
        Some(kept) => {
            shortfall(wanted.saturating_sub(kept), &[(status.updated_replicas, "updated")])
        }
        None if status.current_revision != status.update_revision => {
            Some(format!("revision {} is still rolling out", status.update_revision))
        }
        None => shortfall(wanted, &[(status.current_replicas, "current")]),
    };
    Ok(state(replicas_unmet(&spec, &status, observed).or_else(unavailable).or_else(not_rolled_out)))
}

pub fn daemon_set(object: &Object, observed: &Observed) -> Result<State> {
    let (spec, status): (Spec, Status) = (object.spec()?, object.status()?);
    let Some(wanted) = observed.observed_generation.and(status.desired_number_scheduled) else {
        return Ok(State::pending(UNSEEN));
    };
    let updated = if spec.rolls_out() { status.updated_number_scheduled } else { wanted };
    let counts = [
        (status.current_number_scheduled, "scheduled"),
        (updated, "updated"),
        (status.number_ready, "ready"),
        (status.number_available, "available"),
    ];
    Ok(state(shortfall(wanted, &counts)))
}

pub fn job(object: &Object, observed: &Observed) -> Result<State> {
    if let Some(failure) = observed.holding("Failed").or(observed.holding("FailureTarget")) {
        return Ok(State::Failed(failure.why()));
    }
    if observed.holding("Complete").is_some() {
        return Ok(State::Ready);
    }
    if object.spec::<Spec>()?.suspend {
        return Ok(State::pending("suspended"));
    }
    let Status { active, succeeded, failed, .. } = object.status()?;
    Ok(State::Pending(format!(
        "not complete ({active} active, {succeeded} succeeded, {failed} failed)"
    )))
}
