//! The inside of the `gkehook` command. Its Rust API is not a public contract.

pub mod cli;
pub mod commands;
pub mod google;
pub mod kubernetes;
pub mod preflight;
pub mod rancher;
pub mod shell;
pub mod system;
pub mod terraform;
pub mod wait;
