//! Seeded timelines of flapping states and faults, through real sockets.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::support::gke::{Gke, State, cluster, operation, refusal};
use crate::support::identity::{authorized_user, serve_tokens};
use crate::support::server::Response;

const TIMELINES: u64 = 200;
const TIMEOUT: Duration = Duration::from_millis(1500);

#[test]
fn no_timeline_gives_a_false_ready_a_panic_or_a_hang() {
    let (next, ready) = (AtomicU64::new(0), AtomicU64::new(0));
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                while let seed @ ..TIMELINES = next.fetch_add(1, Ordering::SeqCst) {
                    ready.fetch_add(play(seed).into(), Ordering::SeqCst);
                }
            });
        }
    });
    assert!((1..TIMELINES).contains(&ready.into_inner()), "both outcomes should occur");
}

/// Whether the wait succeeded. Until the last step, the states flap but something always blocks.
fn play(seed: u64) -> bool {
    let mut random = fastrand::Rng::with_seed(seed);
    let gke = Gke::start([cluster("prod", "PROVISIONING")]);
    serve_tokens(&gke, 3600);
    let last_token = Arc::new(Mutex::new(String::new()));
    let noted = last_token.clone();
    gke.route(move |request| {
        request.token().clone_into(&mut noted.lock().unwrap());
        None
    });
    let (mut step, by_operation) = (0, random.bool());
    if by_operation {
        gke.state().operations.push(operation("op-0", "UPGRADE_MASTER", "prod"));
    }
    for _ in 0..random.u8(1..5) {
        step += random.usize(1..4);
        let (mut random, last_token) = (random.fork(), last_token.clone());
        gke.after(step, move |state| {
            flap(state, &mut random, by_operation);
            match random.u8(..12) {
                0 => state.expired_tokens.push(last_token.lock().unwrap().clone()),
                choice => state.faults.extend(fault(choice)),
            }
        });
    }
    let turns_ready = random.u8(..4) > 0;
    if turns_ready {
        gke.after(step + 1, |state| {
            state.operations.iter_mut().for_each(|operation| operation["status"] = "DONE".into());
            state.clusters = vec![cluster("prod", "RUNNING")];
        });
    }

    let mut sandbox = gke.sandbox();
    sandbox
        .unset("GOOGLE_OAUTH_ACCESS_TOKEN")
        .set("GOOGLE_CREDENTIALS", authorized_user(&gke, "me").to_string());
    let place = if random.bool() { "--region europe-west1" } else { "" };
    let run = sandbox.run(&format!(
        "wait gke prod {place} -v --interval 20ms --timeout {}ms",
        TIMEOUT.as_millis()
    ));
    let (run, ended) = (run.hides("SECRET"), Instant::now());
    match run.code {
        0 => assert!(turns_ready && gke.has_played_out(), "false ready, seed {seed}: {run:#?}"),
        // Two tokens in a row were refused.
        1 => assert!(run.stderr.contains("401 UNAUTHENTICATED"), "seed {seed}: {run:#?}"),
        code => assert_eq!(code, 124, "seed {seed}: {run:#?}"),
    }
    // Shorter than the stall limit, so only the deadline can have ended a stall. The exact moment
    // is tested on a paused clock, beside the loop.
    let began = gke.server.requests().first().map_or(ended, |request| request.at);
    assert!(ended - began < TIMEOUT + Duration::from_secs(15), "seed {seed}");
    run.code == 0
}

fn flap(state: &mut State, random: &mut fastrand::Rng, by_operation: bool) {
    let statuses = ["RUNNING", "RECONCILING", "PROVISIONING", "UNHEARD_OF"];
    let status = statuses[random.usize(..statuses.len())];
    state.set_status("prod", status);
    if by_operation {
        let count = state.operations.len();
        state.finish(&format!("op-{}", count - 1));
        state.operations.push(operation(
            &format!("op-{count}"),
            "UPGRADE_NODES",
            "prod/nodePools/default",
        ));
    } else {
        let pool = if status == "RUNNING" { "RECONCILING" } else { "RUNNING" };
        state.cluster("prod")["nodePools"][0]["status"] = pool.into();
    }
}

fn fault(choice: u8) -> Option<Response> {
    Some(match choice {
        1 => refusal(429, "RESOURCE_EXHAUSTED", "slow down"),
        2 => refusal(503, "UNAVAILABLE", "try again"),
        3 => Response::Reset,
        4 => Response::Stall,
        5 => Response::cut_off(),
        6 => Response::html(200),
        7 => Response::html(404),
        _ => return None,
    })
}
