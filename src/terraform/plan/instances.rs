//! The instances of each resource and module call.

use compact_str::CompactString;
use foldhash::HashMap;

use super::{Resource, address};

/// From an instance's key, with its brackets, to its resource, or to one in its module.
pub type Keys = HashMap<CompactString, usize>;

/// By module instance, then by name. A plan lists a module's resources together, so one small
/// table serves many look-ups in a row, where a table of every address would miss the cache.
#[derive(Default)]
pub struct Instances(HashMap<String, HashMap<CompactString, Keys>>);

impl Instances {
    /// `name` is such as `module.gke` or `data.external.env`.
    pub fn get(&self, module: &str, name: &str) -> Option<&Keys> {
        self.0.get(module)?.get(name)
    }

    pub fn add(&mut self, resource: &Resource) {
        let mut module = resource.module.as_str();
        let (local, key) = (address::within(module, &resource.address), resource.key());
        self.insert(module, local.strip_suffix(key).unwrap_or(local), key, resource.id);
        while let Some((parent, own)) = address::parent(module)
            && let Some(call) = address::within(parent, module).strip_suffix(own.key)
            && self.insert(parent, call, own.key, resource.id)
        {
            module = parent;
        }
    }

    /// True if it is new.
    fn insert(&mut self, module: &str, name: &str, key: &str, id: usize) -> bool {
        let names = self.0.entry(module.to_owned()).or_default();
        names.entry(name.into()).or_default().insert(key.into(), id).is_none()
    }
}
