//! Seeded timelines of faults for each wait, through real sockets, on a clock that runs fast.

mod gke;
mod kubernetes;
mod rancher;

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use futures_util::{StreamExt, stream};
use gkehook::system::log::{self, Level};
use gkehook::system::problem::{Kind, Problem};
use gkehook::wait::{Deadline, Settings};
use tokio::time::{Instant, sleep};

use crate::support::server::{Request, Response};

const TICK: Duration = Duration::from_millis(250);
const STORM: Duration = Duration::from_secs(25);

/// Runs `work` on a paused clock that moves one tick for each real millisecond. Left to itself,
/// that clock would jump to the next timeout whenever a request was in flight.
fn quickly<T>(work: impl Future<Output = T>) -> T {
    log::set_level(Level::Quiet);
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let ticks = async {
        loop {
            let pause = || std::thread::sleep(Duration::from_millis(1));
            tokio::task::spawn_blocking(pause).await.unwrap();
            // While a blocking task exists, the clock moves only by hand.
            tokio::time::advance(TICK).await;
        }
    };
    runtime.enable_all().start_paused(true).build().unwrap().block_on(async {
        let (_keep, held) = std::sync::mpsc::channel::<()>();
        tokio::task::spawn_blocking(move || held.recv());
        tokio::select! { result = work => result, never = ticks => never }
    })
}

fn for_200_seeds(play: impl AsyncFn(Timeline)) {
    quickly(
        stream::iter(0..200).map(|seed| play(Timeline::new(seed))).buffer_unordered(25).count(),
    );
}

/// An error in the API's own words.
type Refusal = fn(u16, &str) -> Response;
/// A reply that could be mistaken for the API's word that nothing is there.
type FalseAbsence = fn() -> Response;

/// Not for GKE, whose empty list is just this.
fn empty_object() -> Response {
    Response::json(200, serde_json::json!({}))
}

fn fault(rng: &mut Rng, refusal: Refusal, false_absence: FalseAbsence) -> Option<Response> {
    Some(match rng.u8(..32) {
        0 => refusal(429, "slow down").with_header("Retry-After", "2"),
        1 => refusal(500, "the store timed out"),
        2 => Response::html(503),
        3 => Response::html(200),
        4 => Response::Reset,
        5 => Response::Stall,
        6 => Response::cut_off(),
        7 => Response::json(200, serde_json::json!({ "message": "from a gateway" })),
        8 => false_absence(),
        _ => return None,
    })
}

/// Odd seeds never turn ready, and must time out. Even ones turn ready when the storm is over.
struct Timeline {
    seed: u64,
    is_over: Arc<AtomicBool>,
    timeout: Duration,
}

impl Timeline {
    fn new(seed: u64) -> Self {
        let timeout = if seed % 2 == 1 { STORM } else { Duration::from_secs(3600) };
        Self { seed, is_over: Arc::default(), timeout }
    }

    fn settings(&self) -> Settings {
        Settings {
            deadline: Deadline::after(self.timeout),
            stable: Duration::ZERO,
            interval: Duration::from_secs(1),
        }
    }

    /// Answers some requests with a fault, until the storm is over.
    fn storm(
        &self,
        refusal: Refusal,
        false_absence: FalseAbsence,
    ) -> impl Fn(&Request) -> Option<Response> + use<> {
        let (rng, is_over) = (Mutex::new(Rng::with_seed(self.seed)), self.is_over.clone());
        move |_| {
            fault(&mut rng.lock().unwrap(), refusal, false_absence)
                .filter(|_| !is_over.load(SeqCst))
        }
    }

    /// `flap` changes what is not ready, and `settle` makes it ready.
    async fn check<T>(
        &self,
        wait: impl Future<Output = Result<T>>,
        mut flap: impl FnMut(&mut Rng),
        settle: impl FnOnce(),
    ) {
        let (seed, started) = (self.seed, Instant::now());
        let weather = async {
            let mut rng = Rng::with_seed(seed);
            while seed % 2 == 1 || started.elapsed() < STORM {
                sleep(Duration::from_millis(rng.u64(200..4000))).await;
                flap(&mut rng);
            }
            self.is_over.store(true, SeqCst);
            settle();
            std::future::pending().await
        };
        match tokio::select! { result = wait => result, never = weather => never } {
            Ok(_) => assert!(self.is_over.load(SeqCst), "seed {seed}: a false ready"),
            Err(error) => {
                assert!(
                    seed % 2 == 1 && Problem::of(&error).kind == Kind::TimedOut,
                    "seed {seed}: {error:#}"
                );
                assert!(
                    started.elapsed() <= self.timeout + Duration::from_secs(1),
                    "seed {seed}: late"
                );
            }
        }
    }
}
