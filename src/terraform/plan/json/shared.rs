//! Making lists and objects. A plan repeats most of its blocks and all of its attributes' names,
//! so what was made lately is used again.

use std::cell::{OnceCell, RefCell};
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use compact_str::CompactString;
use foldhash::fast::FixedState;

use super::{Json, Keys, Object};

/// Few enough to stay in the processor's cache, however large the plan is.
const SLOTS: usize = 4096;

thread_local! {
    static LISTS: Recent<[Json]> = Recent::new();
    static OBJECTS: Recent<Object> = Recent::new();
    static KEYS: Recent<Keys> = Recent::new();
}

pub fn list(items: &[Json]) -> Json {
    let find = |lists: &Recent<_>| lists.find(Shallow(items), |it| it == items, || items.into());
    Json::List(LISTS.with(find))
}

pub fn object(names: &[impl AsRef<str> + Hash], values: &[Json]) -> Json {
    let keys = keys(names);
    let is_it = |it: &Object| it.keys == keys && *it.values == *values;
    let make = || Rc::new(Object { keys: keys.clone(), values: values.into() });
    Json::Object(OBJECTS.with(|it| it.find((Rc::as_ptr(&keys), Shallow(values)), is_it, make)))
}

fn keys(given: &[impl AsRef<str> + Hash]) -> Rc<Keys> {
    let names = || given.iter().map(AsRef::as_ref);
    let is_it = |it: &Keys| it.names.iter().map(CompactString::as_str).eq(names());
    let make =
        || Rc::new(Keys { names: names().map(Into::into).collect(), places: OnceCell::new() });
    KEYS.with(|keys| keys.find(given, is_it, make))
}

/// The last thing that was made for each hash.
struct Recent<T: ?Sized>(RefCell<Vec<Option<Rc<T>>>>);

impl<T: ?Sized> Recent<T> {
    fn new() -> Self {
        Self(RefCell::new(vec![None; SLOTS]))
    }

    fn find(&self, by: impl Hash, is_it: impl Fn(&T) -> bool, make: impl Fn() -> Rc<T>) -> Rc<T> {
        let slot = &mut self.0.borrow_mut()[FixedState::default().hash_one(by) as usize % SLOTS];
        slot.take_if(|held| !is_it(held));
        slot.get_or_insert_with(make).clone()
    }
}

/// Hashes inner lists and objects by address, as equal ones are usually shared already.
struct Shallow<'a>(&'a [Json]);

impl Hash for Shallow<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for value in self.0 {
            match value {
                Json::Bool(flag) => flag.hash(hasher),
                Json::Number(number) => number.to_bits().hash(hasher),
                Json::Text(text) => text.hash(hasher),
                Json::List(items) => Rc::as_ptr(items).hash(hasher),
                Json::Object(object) => Rc::as_ptr(object).hash(hasher),
                other => std::mem::discriminant(other).hash(hasher),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn decoded(value: serde_json::Value) -> Json {
        serde_json::from_value(value).unwrap()
    }

    #[test]
    fn equal_blocks_are_kept_once() {
        let block = json!({ "node_config": [{ "image_type": "COS", "spot": true }] });
        let pools = decoded(json!([block, block]));
        let [Json::Object(first), Json::Object(second)] = pools.items() else { panic!() };
        assert!(Rc::ptr_eq(first, second));
    }

    #[test]
    fn parts_that_meet_in_a_slot_keep_their_own_contents() {
        let parts = (0..4 * SLOTS).map(|n| json!({ format!("k{n}"): true, "in": { "n": [n] } }));
        let parts = decoded(parts.collect());
        assert_eq!(parts.items().len(), 4 * SLOTS);
        for (n, part) in parts.items().iter().enumerate() {
            assert!(part.get(&format!("k{n}")) == Some(&Json::Bool(true)));
            let inner = part.get("in").and_then(|it| it.get("n")).unwrap();
            assert!(inner.items() == [Json::Number(n as f64)]);
        }
    }
}
