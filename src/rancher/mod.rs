//! Rancher's v3 API, and waiting for one of its clusters.

mod api;
mod cluster;
mod source;

pub use self::api::Api;
pub use self::source::{ClusterWait, Summary};
