//! A small JSON tree that carries a plan's marks. A provider's values are mostly nulls and empty
//! lists, so leaving those out keeps a big plan in little memory.

use std::borrow::Cow;
use std::fmt;

use compact_str::CompactString;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// Deeper than any attribute of a cluster. Only the likes of a CRD's schema go further.
const DEPTH: u8 = 12;

#[derive(Default, PartialEq)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Text(CompactString),
    List(Box<[Json]>),
    Object(Box<[(CompactString, Json)]>),
    Unknown,
    Secret(Box<Json>),
}

impl Json {
    pub fn get(&self, key: &str) -> Option<&Json> {
        self.entries().iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }

    pub fn entries(&self) -> &[(CompactString, Json)] {
        if let Json::Object(entries) = self { entries } else { &[] }
    }

    pub fn items(&self) -> &[Json] {
        if let Json::List(items) = self { items } else { &[] }
    }

    pub fn text(&self) -> Option<&str> {
        if let Json::Text(text) = self { Some(text) } else { None }
    }

    /// The value inside a mark of secrecy, and whether there was one.
    pub fn revealed(&self) -> (&Json, bool) {
        if let Json::Secret(inner) = self { (inner, true) } else { (self, false) }
    }

    /// Replaces each part where `mask`, which has the same shape, is `true`.
    pub fn mark(&mut self, mask: &Json, mark: fn(Json) -> Json) {
        if !mask.marks_any() {
            return;
        }
        match (std::mem::take(self), mask) {
            (Json::List(items), Json::List(masks)) => {
                let mut items = items.into_vec();
                items.resize_with(items.len().max(masks.len()), Json::default);
                items.iter_mut().zip(masks).for_each(|(item, mask)| item.mark(mask, mark));
                *self = Json::List(items.into());
            }
            (Json::Object(entries), Json::Object(masks)) => {
                let mut entries = entries.into_vec();
                // Both come sorted from Terraform, but nothing promises that.
                entries.sort_by(|a, b| a.0.cmp(&b.0));
                let mut added = Vec::new();
                for (key, mask) in masks.iter().filter(|(_, mask)| mask.marks_any()) {
                    let (_, value) = match entries.binary_search_by(|(name, _)| name.cmp(key)) {
                        Ok(index) => &mut entries[index],
                        Err(_) => added.push_mut((key.clone(), Json::Null)),
                    };
                    value.mark(mask, mark);
                }
                entries.reserve_exact(added.len());
                entries.append(&mut added);
                *self = Json::Object(entries.into());
            }
            // Where the shapes differ, the mark covers the whole.
            (whole, _) => *self = mark(whole),
        }
    }

    fn marks_any(&self) -> bool {
        *self == Json::Bool(true)
            || self.items().iter().any(Json::marks_any)
            || self.entries().iter().any(|(_, mask)| mask.marks_any())
    }

    fn is_blank(&self) -> bool {
        match self {
            Json::Null => true,
            Json::Text(text) => text.is_empty(),
            Json::List(items) => items.is_empty(),
            _ => false,
        }
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Levels { left: DEPTH, entries: &mut Vec::new() }.deserialize(deserializer)
    }
}

/// Borrowed, as most keys are dropped.
#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// Reads so many levels, and skips what lies below.
struct Levels<'a> {
    left: u8,
    /// Those of every object that is still open, so that each object is allocated once.
    entries: &'a mut Vec<(CompactString, Json)>,
}

impl Levels<'_> {
    fn below(&mut self) -> Levels<'_> {
        Levels { left: self.left - 1, entries: self.entries }
    }
}

impl<'de> DeserializeSeed<'de> for Levels<'_> {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        match self.left {
            0 => IgnoredAny::deserialize(deserializer).map(|_| Json::Unknown),
            _ => deserializer.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Levels<'_> {
    type Value = Json;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Json, E> {
        Ok(Json::Bool(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Json, E> {
        Ok(Json::Number(value as f64))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Json, E> {
        Ok(Json::Number(value as f64))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Json, E> {
        Ok(Json::Number(value))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Json, E> {
        Ok(Json::Text(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Json, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self.below())? {
            items.push(item);
        }
        Ok(Json::List(items.into()))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Json, A::Error> {
        let first = self.entries.len();
        while let Some(Key(key)) = map.next_key()? {
            let value = map.next_value_seed(self.below())?;
            if !value.is_blank() {
                self.entries.push((key.as_ref().into(), value));
            }
        }
        Ok(Json::Object(self.entries.drain(first..).collect()))
    }
}
