//! Google Cloud: identity, GKE, fleets and the Cloud SDK.

pub mod api;
pub mod components;
pub mod config;
pub mod endpoint;
pub mod fleet;
pub mod gke;
pub mod identity;
pub mod late_errors;
pub mod reachable;
mod refusal;
pub mod sdk;
pub mod versions;
