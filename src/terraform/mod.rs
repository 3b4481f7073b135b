//! Terraform's plans and installed modules.

pub mod plan;
pub mod scripts;

mod config;
mod evaluate;
mod installed;
pub mod patch;
pub mod step;
mod syntax;
