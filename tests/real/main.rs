//! Tests against real Terraform, OpenTofu, gcloud and Kubernetes. `scripts/test-real` runs them.

mod gcloud;
mod gke_examples;
mod preflight;
mod sh;
#[path = "../support/mod.rs"]
mod support;
mod wait_kube;
mod wait_rancher;

mod patch;
mod wrapper;
