//! Terraform's plans and installed modules.
