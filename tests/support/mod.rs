//! Simulators and a sandbox, shared by both suites, the demo and the benchmark.
#![allow(dead_code, reason = "each of those uses a part")]

pub mod access;
pub mod archives;
pub mod certificates;
pub mod docs;
pub mod gke;
mod gke_writes;
pub mod identity;
pub mod kubernetes;
pub mod lab;
pub mod modules;
pub mod plans;
pub mod rancher;
pub mod real_kubernetes;
pub mod sandbox;
pub mod server;
pub mod stand_in;
pub mod waiting;

/// Property tests try the same cases at every run.
pub fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// `text` as Windows programs save it: with a BOM, with CRLF, and as UTF-16 in both byte orders.
pub fn as_windows_saves(text: &str) -> [Vec<u8>; 4] {
    let crlf = text.replace('\n', "\r\n");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{crlf}").encode_utf16().flat_map(bytes).collect()
    };
    let bom = format!("\u{feff}{text}").into_bytes();
    [bom, crlf.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
}
