//! Terraform's plans and installed modules.

mod config;
mod evaluate;
mod installed;
pub mod patch;
pub mod plan;
pub mod scripts;
pub mod step;
pub mod syntax;
