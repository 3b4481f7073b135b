//! Reading a tree. A provider's values are mostly nulls and empty lists, which are left out.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Json, shared};

/// Deeper than any attribute of a cluster. Only the likes of a CRD's schema go further.
const DEPTH: u8 = 12;

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Levels { left: DEPTH, keys: &mut Vec::new(), values: &mut Vec::new() }
            .deserialize(deserializer)
    }
}

/// Borrowed, as most keys are dropped.
#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// Reads so many levels, and skips what lies below.
struct Levels<'a, 'de> {
    left: u8,
    /// Those of every list and object that is still open, so that none is allocated twice.
    values: &'a mut Vec<Json>,
    keys: &'a mut Vec<Cow<'de, str>>,
}

impl<'de> Levels<'_, 'de> {
    fn below(&mut self) -> Levels<'_, 'de> {
        Levels { left: self.left - 1, keys: self.keys, values: self.values }
    }
}

impl<'de> DeserializeSeed<'de> for Levels<'_, 'de> {
    type Value = Json;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Json, D::Error> {
        match self.left {
            0 => IgnoredAny::deserialize(deserializer).map(|_| Json::Unknown),
            _ => deserializer.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Levels<'_, 'de> {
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
        let first = self.values.len();
        while let Some(item) = list.next_element_seed(self.below())? {
            self.values.push(item);
        }
        Ok(shared::list(self.values.drain(first..).as_slice()))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Json, A::Error> {
        let (first_key, first) = (self.keys.len(), self.values.len());
        while let Some(Key(key)) = map.next_key()? {
            let value = map.next_value_seed(self.below())?;
            if !is_blank(&value) {
                self.keys.push(key);
                self.values.push(value);
            }
        }
        let (keys, values) = (self.keys.drain(first_key..), self.values.drain(first..));
        Ok(shared::object(keys.as_slice(), values.as_slice()))
    }
}

fn is_blank(value: &Json) -> bool {
    match value {
        Json::Null => true,
        Json::Text(text) => text.is_empty(),
        Json::List(items) => items.is_empty(),
        _ => false,
    }
}
