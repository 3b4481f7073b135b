//! gkehook beside its peers, as whole processes on loopback. `scripts/benchmark` runs it.

#[path = "../../tests/support/mod.rs"]
mod support;

mod gke;
mod harness;
mod interfaces;
mod kube;
mod patch;
mod preflight;
mod scene;
mod sdk;
mod sh;
mod terraform;
mod wrapper;

use std::process::ExitCode;

use harness::Bench;

fn main() -> ExitCode {
    let mut bench = Bench::from_arguments();
    bench.group("gke", gke::run);
    bench.group("kube", kube::run);
    bench.group("preflight", preflight::run);
    bench.group("patch", patch::run);
    bench.group("sh", sh::run);
    bench.group("wrapper", wrapper::run);
    bench.group("sdk", sdk::run);
    bench.group("terraform", terraform::run);
    bench.group("interfaces", interfaces::run);
    bench.finish()
}
