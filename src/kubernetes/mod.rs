//! Any Kubernetes API: connection, kubeconfig and readiness.

pub mod client;
pub mod default_resource;
pub mod direct;
pub mod discovery;
pub mod exec_credential;
pub mod kubeconfig;
pub mod objects;
mod patience;
pub mod readiness;
pub mod removed;
pub mod requirement;
pub mod resource;
pub mod server;
pub mod version;
pub mod waiting;
pub mod yaml;
