//! Tests against real Terraform, OpenTofu, gcloud and Kubernetes. `scripts/test-real` runs them.

#[path = "../support/mod.rs"]
mod support;

mod completions;
mod gcloud;
mod gke_examples;
mod manual;
mod patch;
mod preflight;
mod release;
mod sh;
mod wait_kube;
mod wait_rancher;
mod wrapper;
