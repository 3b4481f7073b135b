//! Tests that need nothing but Rust, and pass on Windows, macOS and Linux.

#[path = "../support/mod.rs"]
mod support;

mod architecture;
mod check_components;
mod check_env;
mod doctor;
mod external;
mod gke;
mod identity;
mod manual;
mod patch;
mod preflight;
mod sdk_install;
mod secrets;
mod sh;
mod timelines;
mod versions;
mod wait_kube;
mod wait_rancher;
mod wrapper;
