//! GKE's clusters: their names, their state, and waiting on them.

mod client;
mod model;
mod name;
mod readiness;
mod source;
mod summary;
mod survey;

pub use self::client::{Gke, VIEWER};
pub use self::model::{Cluster, Operation};
pub use self::name::ClusterName;
pub use self::readiness::{Goal, Until};
pub use self::source::{Clusters, status, wait};
pub use self::summary::Summary;
