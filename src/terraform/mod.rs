//! Terraform's plans and installed modules.

pub mod scripts;
