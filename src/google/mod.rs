//! Google Cloud: identity, GKE, fleets and the Cloud SDK.

pub mod components;
pub mod late_errors;
pub mod sdk;
