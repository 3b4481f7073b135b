//! Terraform's plans and installed modules.

pub mod plan;
pub mod scripts;
