//! Addresses and references, such as `module.gke["a.b"].google_container_cluster.main[0].id`.

use std::borrow::Cow;

/// A name and the brackets that follow it, as written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Step<'a> {
    pub name: &'a str,
    pub key: &'a str,
}

/// Splits at the dots that are outside quoted keys.
pub fn steps(address: &str) -> Vec<Step<'_>> {
    let (mut quoted, mut escaped) = (false, false);
    let parts = address.split(|c| {
        quoted ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        c == '.' && !quoted
    });
    let step = |part| {
        let (name, key) = str::split_at(part, str::find(part, '[').unwrap_or(str::len(part)));
        Step { name, key }
    };
    parts.filter(|part| !part.is_empty()).map(step).collect()
}

pub fn join(module: &str, rest: &str) -> String {
    if module.is_empty() { rest.to_owned() } else { format!("{module}.{rest}") }
}

/// The reverse of `join`.
pub fn within<'a>(module: &str, address: &'a str) -> &'a str {
    address.strip_prefix(module).and_then(|rest| rest.strip_prefix('.')).unwrap_or(address)
}

/// A module instance's parent, and its own name and key. The root has none.
pub fn parent(module: &str) -> Option<(&str, Step<'_>)> {
    let own = steps(module).pop()?;
    let call = module.get(..module.len().checked_sub(own.name.len() + own.key.len())?)?;
    Some((call.strip_suffix("module.")?.trim_end_matches('.'), own))
}

/// The address without its keys, which is where its configuration is.
pub fn keyless(address: &str) -> Cow<'_, str> {
    if !address.contains('[') {
        return address.into();
    }
    steps(address).iter().map(|step| step.name).collect::<Vec<_>>().join(".").into()
}
