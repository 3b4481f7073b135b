//! gkehook beside its peers, as whole processes on loopback. `scripts/benchmark` runs it.

#[path = "../../tests/support/mod.rs"]
mod support;

mod gke;
mod harness;
mod kube;
mod patch;
mod preflight;
mod sh;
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
    bench.finish()
}
