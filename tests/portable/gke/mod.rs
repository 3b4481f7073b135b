mod absence;
mod errors;
mod naming;
mod pace;
mod ready;
mod status;
mod until;

use crate::support::gke::Gke;
use crate::support::sandbox::Run;

/// Runs `wait gke`, polling fast.
fn wait(gke: &Gke, args: &str) -> Run {
    gke.sandbox().run(&format!("wait gke --interval 20ms {args}"))
}

/// Waits for `prod` in its region.
fn wait_for_prod(gke: &Gke, flags: &str) -> Run {
    wait(gke, &format!("prod --location europe-west1 {flags}"))
}

/// The wait succeeds, and only after the last scripted change.
#[track_caller]
fn assert_waits_it_out(gke: &Gke, flags: &str) -> Run {
    let run = wait_for_prod(gke, flags).succeeds();
    assert!(gke.has_played_out(), "it ended early: {run:#?}");
    run
}
