//! The values of `--for`.

use std::str::FromStr;

use serde_json::Value;

use super::jsonpath::{self, JsonPath};
use super::object::{Object, Observed};
use super::{being_deleted, condition_unmet, outdated};
use crate::kubernetes::resource::Resource;
use crate::system::problem::Problem;

#[derive(Debug, Clone, PartialEq)]
pub enum Goal {
    Create,
    Delete,
    Condition {
        name: String,
        status: String,
    },
    /// With no value, the field only has to be set.
    Field {
        path: JsonPath,
        value: Option<String>,
    },
}

impl FromStr for Goal {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let text = jsonpath::unquoted(text.trim());
        let (form, rest) = text.split_once('=').unwrap_or((text, ""));
        match (form.to_ascii_lowercase().as_str(), rest) {
            ("create", "") => Ok(Self::Create),
            ("delete", "") => Ok(Self::Delete),
            ("condition", _) => match rest.split_once('=').unwrap_or((rest, "True")) {
                ("", _) | (_, "") => Err(Problem::usage("expected condition=NAME[=STATUS]")),
                (name, status) => Ok(Self::Condition {
                    name: jsonpath::unquoted(name).to_owned(),
                    status: jsonpath::unquoted(status).to_owned(),
                }),
            },
            ("jsonpath", _) => {
                let (path, value) = jsonpath::parse(rest).map_err(Problem::usage)?;
                Ok(Self::Field { path, value })
            }
            _ => Err(Problem::usage(
                "expected condition=NAME[=STATUS], jsonpath={.PATH}[=VALUE], create or delete",
            )),
        }
    }
}

impl Goal {
    /// Why an object that exists does not meet this goal.
    pub(super) fn unmet(
        &self,
        resource: &Resource,
        object: &Object,
        observed: &Observed,
        json: &str,
    ) -> Option<String> {
        match self {
            Self::Create => None,
            Self::Delete if object.metadata.deletion_timestamp.is_some() => {
                Some(being_deleted(object))
            }
            Self::Delete => Some("it still exists".to_owned()),
            Self::Condition { name, status } => condition_unmet(object, observed, name, status),
            Self::Field { path, value } => {
                let stale = outdated(object, observed.observed_generation);
                stale.filter(|_| path.may_enter("status")).or_else(|| {
                    let whole = current_fields(resource, object, json);
                    field_unmet(resource, &whole, path, value.as_deref())
                })
            }
        }
    }
}

/// The whole object, less the conditions that are from an older generation.
fn current_fields(resource: &Resource, object: &Object, json: &str) -> Value {
    let Ok(mut whole @ Value::Object(_)) = serde_json::from_str(json) else { return Value::Null };
    // The items of a list leave these out.
    whole["kind"] = resource.kind.as_str().into();
    whole["apiVersion"] = resource.api().into();
    if let Some(Value::Array(conditions)) = whole.pointer_mut("/status/conditions") {
        conditions.retain(|each| outdated(object, each["observedGeneration"].as_i64()).is_none());
    }
    whole
}

fn field_unmet(
    resource: &Resource,
    whole: &Value,
    path: &JsonPath,
    wanted: Option<&str>,
) -> Option<String> {
    let found = path.find(whole);
    if found.is_empty() {
        return Some(format!("{path} is not set"));
    }
    let wanted = wanted?;
    let mut texts = found.into_iter().map(jsonpath::scalar);
    let other = texts.find(|text| text.as_deref().map(str::trim) != Some(wanted))?;
    Some(match other {
        None => format!("{path} is a list or a map, not one value"),
        Some(_) if resource.is_core("Secret") => format!("{path} has another value"),
        Some(other) => format!("{path} is {other:?}, not {wanted:?}"),
    })
}
