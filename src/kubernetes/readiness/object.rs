//! The few fields of an object that readiness depends on.
//!
//! The rest, such as a Node's list of images or a Secret's data, is skipped and never stored.

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::system::text;

#[derive(Deserialize)]
pub struct Object<'a> {
    pub metadata: Metadata,
    #[serde(borrow)]
    spec: Option<&'a RawValue>,
    #[serde(borrow)]
    status: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    #[serde(default)]
    pub name: String,
    pub namespace: Option<String>,
    pub uid: Option<String>,
    pub resource_version: Option<String>,
    pub generation: Option<i64>,
    pub deletion_timestamp: Option<String>,
    pub finalizers: Option<Vec<String>>,
    owner_references: Option<Vec<Owner>>,
}

#[derive(Deserialize)]
struct Owner {
    kind: String,
    controller: Option<bool>,
}

impl Metadata {
    /// The kind of the object that manages this one.
    pub fn controller(&self) -> Option<&str> {
        let mut owners = self.owner_references.iter().flatten();
        Some(&owners.find(|owner| owner.controller == Some(true))?.kind)
    }
}

impl<'a> Object<'a> {
    pub fn spec<T: Deserialize<'a>>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.spec.map_or("{}", RawValue::get))
    }

    pub fn status<T: Deserialize<'a>>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.status.map_or("{}", RawValue::get))
    }

    /// A custom resource may give its status any shape, so this never fails.
    pub fn observed(&self) -> Observed {
        self.status().unwrap_or_default()
    }
}

/// The part of a status that all kinds share by convention.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Observed {
    #[serde(deserialize_with = "generation")]
    pub observed_generation: Option<i64>,
    #[serde(deserialize_with = "conditions")]
    pub conditions: Vec<Condition>,
}

impl Observed {
    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.name.eq_ignore_ascii_case(name))
    }

    /// The condition, if it is `True`.
    pub fn holding(&self, name: &str) -> Option<&Condition> {
        self.condition(name).filter(|condition| condition.is("True"))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    #[serde(rename = "type", deserialize_with = "scalar")]
    pub name: String,
    #[serde(deserialize_with = "scalar")]
    status: String,
    #[serde(deserialize_with = "scalar")]
    pub reason: String,
    #[serde(deserialize_with = "scalar")]
    message: String,
    #[serde(deserialize_with = "generation")]
    pub observed_generation: Option<i64>,
}

impl Condition {
    pub fn is(&self, status: &str) -> bool {
        self.status.eq_ignore_ascii_case(status)
    }

    /// `Reason: message`, or else `Name is Status`.
    pub fn why(&self) -> String {
        explanation(&self.reason, &self.message).unwrap_or_else(|| self.state())
    }

    /// `Name is Status (Reason: message)`.
    pub fn describe(&self) -> String {
        match explanation(&self.reason, &self.message) {
            Some(why) => format!("{} ({why})", self.state()),
            None => self.state(),
        }
    }

    fn state(&self) -> String {
        text::one_line(&format!("{} is {}", self.name, self.status))
    }
}

pub fn explanation(reason: &str, message: &str) -> Option<String> {
    let parts = [reason, message].into_iter().filter(|part| !part.is_empty());
    Some(text::one_line(&parts.collect::<Vec<_>>().join(": "))).filter(|why| !why.is_empty())
}

/// Some controllers write `status: true`, or a generation in quotes.
fn scalar<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let raw = <Option<&RawValue>>::deserialize(deserializer)?.map_or("\"\"", RawValue::get);
    Ok(serde_json::from_str(raw).unwrap_or_else(|_| raw.to_owned()))
}

fn generation<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<i64>, D::Error> {
    Ok(scalar(deserializer)?.parse().ok())
}

fn conditions<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Condition>, D::Error> {
    Ok(serde_json::from_str(<&RawValue>::deserialize(deserializer)?.get()).unwrap_or_default())
}
