//! Google Cloud: identity, GKE, fleets and the Cloud SDK.
