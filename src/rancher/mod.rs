//! Rancher's v3 API.
