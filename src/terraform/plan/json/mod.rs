//! A small JSON tree that carries a plan's marks.

mod decode;
mod shared;

use std::cell::OnceCell;
use std::rc::Rc;

use compact_str::CompactString;
use foldhash::HashMap;

#[derive(Clone, Default, PartialEq)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Text(CompactString),
    List(Rc<[Json]>),
    Object(Rc<Object>),
    Unknown,
    Secret(Rc<Json>),
}

// JSON has no NaN. With this, `Rc` takes a shared part as equal without reading it.
impl Eq for Json {}

#[derive(PartialEq, Eq)]
pub struct Object {
    keys: Rc<Keys>,
    values: Box<[Json]>,
}

#[derive(Eq)]
struct Keys {
    names: Box<[CompactString]>,
    /// Made on first use, as nothing looks into the likes of labels or a CRD's schema.
    places: OnceCell<HashMap<CompactString, usize>>,
}

impl Keys {
    fn place(&self, key: &str) -> Option<usize> {
        self.places.get_or_init(|| self.names.iter().cloned().zip(0..).collect()).get(key).copied()
    }
}

impl PartialEq for Keys {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names
    }
}

impl Json {
    pub fn get(&self, key: &str) -> Option<&Json> {
        let Json::Object(object) = self else { return None };
        Some(&object.values[object.keys.place(key)?])
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Json)> {
        let (names, values): (&[_], &[_]) = match self {
            Json::Object(object) => (&object.keys.names, &object.values),
            _ => (&[], &[]),
        };
        names.iter().map(CompactString::as_str).zip(values)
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

    /// With each part replaced where `mask`, which has the same shape, is `true`.
    pub fn marked(self, mask: &Json, mark: fn(Json) -> Json) -> Json {
        if !mask.marks_any() {
            return self;
        }
        let replace = |value: &mut Json, mask| *value = std::mem::take(value).marked(mask, mark);
        match (&self, mask) {
            (Json::List(items), Json::List(masks)) => {
                let mut items = items.to_vec();
                items.resize_with(items.len().max(masks.len()), Json::default);
                items.iter_mut().zip(&**masks).for_each(|(item, mask)| replace(item, mask));
                shared::list(&items)
            }
            (Json::Object(object), Json::Object(_)) => {
                let mut keys: Vec<&str> = self.entries().map(|(key, _)| key).collect();
                let mut values = object.values.to_vec();
                for (key, mask) in mask.entries().filter(|(_, mask)| mask.marks_any()) {
                    match object.keys.place(key) {
                        Some(place) => replace(&mut values[place], mask),
                        None => {
                            keys.push(key);
                            values.push(Json::Null.marked(mask, mark));
                        }
                    }
                }
                shared::object(&keys, &values)
            }
            // Where the shapes differ, the mark covers the whole.
            _ => mark(self),
        }
    }

    fn marks_any(&self) -> bool {
        matches!(self, Json::Bool(true))
            || self.items().iter().any(Json::marks_any)
            || self.entries().any(|(_, mask)| mask.marks_any())
    }
}
