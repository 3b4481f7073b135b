//! What ready means for each kind. Nothing here does I/O.

mod goal;
mod jsonpath;
mod object;
mod pod;
mod rules;
mod workloads;

pub use self::goal::Goal;
pub use self::object::Object;
use self::object::{Condition, Observed};
pub use self::rules::address;
use super::resource::Resource;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum State {
    Ready,
    Pending(String),
    /// Pending, and only `--for` can say what to wait for.
    Unclear(String),
    /// A Pod that is over, but whose controller makes another.
    Replaced(String),
    Failed(String),
}

impl State {
    fn pending(why: impl Into<String>) -> Self {
        Self::Pending(why.into())
    }
}

/// Judges an object by `goals`, or by the rule for its kind where there are none.
/// `json` is the text that `object` was read from.
pub fn judge(resource: &Resource, object: &Object, json: &str, goals: &[Goal]) -> State {
    let observed = object.observed();
    if goals.is_empty() {
        return by_kind(resource, object, &observed);
    }
    let Some(why) = goals.iter().find_map(|goal| goal.unmet(resource, object, &observed, json))
    else {
        return State::Ready;
    };
    if goals.contains(&Goal::Delete) {
        return State::Pending(why);
    }
    match by_kind(resource, object, &observed) {
        over @ (State::Failed(_) | State::Replaced(_)) => over,
        State::Pending(detail) if !why.contains(&detail) => {
            State::Pending(format!("{why}; {detail}"))
        }
        _ => State::Pending(why),
    }
}

fn by_kind(resource: &Resource, object: &Object, observed: &Observed) -> State {
    if object.metadata.deletion_timestamp.is_some() {
        return State::Pending(being_deleted(object));
    }
    if let Some(why) = outdated(object, observed.observed_generation) {
        return State::Pending(why);
    }
    let is_current =
        |condition: &&Condition| outdated(object, condition.observed_generation).is_none();
    for condition in observed.conditions.iter().filter(|condition| condition.is("True")) {
        match condition.name.as_str() {
            "Stalled" if is_current(&condition) => return State::Failed(condition.describe()),
            "Stalled" | "Reconciling" => return State::Pending(condition.describe()),
            _ => {}
        }
    }
    rules::apply(resource, object, observed)
        .unwrap_or_else(|_| State::pending("its spec or status has an unexpected form"))
}

/// Why a status that was written for `observed` says nothing of the object as it is now.
fn outdated(object: &Object, observed: Option<i64>) -> Option<String> {
    let (observed, generation) = (observed?, object.metadata.generation?);
    (observed < generation)
        .then(|| format!("its status is from generation {observed}, not yet {generation}"))
}

fn being_deleted(object: &Object) -> String {
    match object.metadata.finalizers.as_deref() {
        None | Some([]) => "being deleted".to_owned(),
        Some(finalizers) => format!("being deleted, held by {}", finalizers.join(", ")),
    }
}

/// Why the condition `name` is not `status` for the object as it is now.
fn condition_unmet(
    object: &Object,
    observed: &Observed,
    name: &str,
    status: &str,
) -> Option<String> {
    let Some(condition) = observed.condition(name) else {
        let others: Vec<_> = observed.conditions.iter().map(|each| each.name.as_str()).collect();
        return Some(match others[..] {
            [] => format!("no {name} condition yet"),
            _ => format!("no {name} condition yet (it has {})", others.join(", ")),
        });
    };
    outdated(object, condition.observed_generation.or(observed.observed_generation))
        .or_else(|| (!condition.is(status)).then(|| condition.describe()))
}

/// Ready once the condition `name` is true.
fn by_condition(object: &Object, observed: &Observed, name: &str) -> State {
    condition_unmet(object, observed, name, "True").map_or(State::Ready, State::Pending)
}
