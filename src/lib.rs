//! The inside of the `gkehook` command. Its Rust API is not a public contract.

pub mod cli;
pub mod commands;
pub mod doctor;
pub mod google;
pub mod kubernetes;
pub mod preflight;
pub mod rancher;
pub mod shell;
pub mod system;
pub mod terraform;
pub mod wait;

/// Property tests try the same cases at every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
