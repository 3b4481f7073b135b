//! Google Cloud: identity, GKE, fleets and the Cloud SDK.

pub mod late_errors;
