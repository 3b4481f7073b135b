//! Kubeconfigs and manifests, as JSON values.

use anyhow::{Result, anyhow};
use serde_json::Value;
use serde_saphyr::options::DuplicateKeyPolicy;

/// The documents of a YAML or JSON text, without the empty ones.
pub fn documents(text: &str) -> Result<Vec<Value>> {
    // Callers limit the text's size. What is left to bound is the growth through aliases.
    let budget = serde_saphyr::budget! {
        max_events: usize::MAX,
        max_nodes: usize::MAX,
        max_documents: usize::MAX,
        max_depth: 128,
        enforce_alias_anchor_ratio: false,
    };
    let options = serde_saphyr::options! {
        budget: budget,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        strict_booleans: true,
        // The lines around a mistake may hold a token.
        with_snippet: false,
    };
    serde_saphyr::from_multiple_with_options(text, options)
        .map_err(|error| anyhow!("it is not valid YAML: {error}"))
}

/// A scalar as text, since YAML reads an unquoted name such as `2024` as a number. Empty is unset.
pub fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.is_empty() => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// The items of a list, where `null` is an empty one.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
