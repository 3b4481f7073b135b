//! Seeded timelines of faults for the Kubernetes and Rancher waits, on a clock that runs fast.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use gkehook::kubernetes::client::{Auth, Client};
use gkehook::kubernetes::objects::selection;
use gkehook::kubernetes::readiness::Goal;
use gkehook::kubernetes::waiting::{self, Wanted};
use gkehook::rancher::{Api, ClusterWait};
use gkehook::system::http::{self, Proxy, TokenSource};
use gkehook::system::log::{self, Level};
use gkehook::system::problem::{Kind, Problem};
use gkehook::wait::{Deadline, Settings, until_ready};
use secrecy::SecretString;
use tokio::time::{Instant, sleep};

use crate::support::kubernetes::{ApiServer, TOKEN, status};
use crate::support::rancher::{self, Cluster, Rancher};
use crate::support::server::Response;
use crate::wait_kube::node;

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

fn for_200_seeds(timeline: impl AsyncFn(u64)) {
    quickly(stream::iter(0..200).map(|seed| timeline(seed)).buffer_unordered(25).count());
}

fn fault(rng: &mut Rng) -> Option<Response> {
    Some(match rng.u8(..32) {
        0 => status(429, "slow down").with_header("Retry-After", "2"),
        1 => status(500, "etcd timed out"),
        2 => Response::html(503),
        3 => Response::html(200),
        4 => Response::Reset,
        5 => Response::Stall,
        6 => Response::cut_off(),
        7 => Response::json(200, serde_json::json!({})),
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

    fn stormy_api(&self) -> (ApiServer, Client, Arc<Tokens>) {
        let api = ApiServer::without_tls(34);
        let (rng, is_over) = (Mutex::new(Rng::with_seed(self.seed)), self.is_over.clone());
        api.intercept(move |_| fault(&mut rng.lock().unwrap()).filter(|_| !is_over.load(SeqCst)));
        let tokens = Arc::new(Tokens::default());
        tokens.expire(&api);
        let client = client(&api, tokens.clone());
        (api, client, tokens)
    }
}

fn client(api: &ApiServer, tokens: Arc<dyn TokenSource>) -> Client {
    let settings = http::Settings { proxy: Proxy::Direct, ..Default::default() };
    Client::new(api.server.url.parse().unwrap(), &settings, Auth::Token(tokens)).unwrap()
}

/// Keeps giving an old token until that is refused.
#[derive(Default)]
struct Tokens {
    held: AtomicUsize,
    valid: AtomicUsize,
}

impl Tokens {
    fn expire(&self, api: &ApiServer) {
        api.state().tokens = vec![(self.valid.fetch_add(1, SeqCst) + 1).to_string()];
    }
}

impl TokenSource for Tokens {
    fn token(&self) -> BoxFuture<'_, Result<SecretString>> {
        Box::pin(async { Ok(self.held.load(SeqCst).to_string().into()) })
    }

    fn discard(&self, _: &SecretString) -> bool {
        self.held.store(self.valid.load(SeqCst), SeqCst);
        true
    }
}

fn nodes(goals: Vec<Goal>) -> Wanted {
    Wanted {
        references: selection::references(&["nodes".into()]).unwrap(),
        goals,
        ..Wanted::default()
    }
}

#[test]
fn objects() {
    for_200_seeds(async |seed| {
        let timeline = Timeline::new(seed);
        let (api, client, tokens) = timeline.stormy_api();
        let is_deletion = seed % 4 >= 2;
        let finish = |name: usize| match is_deletion {
            true => api.delete("Node", "", &name.to_string()),
            false => api.put(node(&name.to_string(), true)),
        };
        // The trouble moves from node to node, and is never absent.
        let unready = AtomicUsize::new(0);
        api.put(node("0", false));
        let flap = |rng: &mut Rng| match rng.u8(..6) {
            0 => tokens.expire(&api),
            1 => api.behind_expired_watches(|state| {
                state.put(node(&unready.load(SeqCst).to_string(), false))
            }),
            _ => {
                let old = unready.load(SeqCst);
                unready.store((old + 1) % 3, SeqCst);
                api.put(node(&((old + 1) % 3).to_string(), false));
                finish(old);
            }
        };
        let wanted = nodes(if is_deletion { vec![Goal::Delete] } else { Vec::new() });
        let wait = waiting::wait(client, wanted, timeline.settings());
        timeline.check(wait, flap, || finish(unready.load(SeqCst))).await;
    });
}

#[test]
fn server() {
    for_200_seeds(async |seed| {
        let timeline = Timeline::new(seed);
        let (api, client, tokens) = timeline.stormy_api();
        api.state().failing_checks = vec!["etcd"];
        let flap = |rng: &mut Rng| match rng.bool() {
            true => tokens.expire(&api),
            false => api.state().failing_checks = vec![rng.choice(["etcd", "shutdown"]).unwrap()],
        };
        let wait = waiting::wait(client, Wanted::default(), timeline.settings());
        timeline.check(wait, flap, || api.state().failing_checks.clear()).await;
    });
}

#[test]
fn rancher() {
    for_200_seeds(async |seed| {
        let timeline = Timeline::new(seed);
        let rancher = Rancher::without_tls(Vec::new());
        let (mut rng, is_over, mut streak) = (Rng::with_seed(seed), timeline.is_over.clone(), 0);
        rancher.intercept(move |_, clusters| {
            let (ready, is_over) = (Cluster::ready(), is_over.load(SeqCst));
            streak = if streak < 2 && rng.bool() { streak + 1 } else { 0 };
            *clusters = vec![match rng.u8(..4) {
                _ if is_over || streak > 0 => ready,
                0 => Cluster { version: None, ..ready },
                1 => ready.with("Waiting", "False", "cluster agent is not ready"),
                2 => ready.with("Connected", "False", ""),
                _ => ready.with("Ready", "False", "agent is not connected"),
            }];
            fault(&mut rng).filter(|_| !is_over)
        });
        let settings = http::Settings { proxy: Proxy::Direct, ..Default::default() };
        let api = Api::new(rancher.server.url.parse().unwrap(), &settings, rancher::TOKEN.into())
            .unwrap();
        let wait =
            until_ready(ClusterWait::new(api, "c-m-abcd1234", 0).unwrap(), timeline.settings());
        timeline.check(wait, |_| {}, || {}).await;
    });
}

#[test]
fn a_refusal_is_final_only_after_a_minute() {
    quickly(async {
        for (code, wanted) in
            [(401, Wanted::default()), (403, nodes(Vec::new())), (401, nodes(Vec::new()))]
        {
            let api = ApiServer::without_tls(34);
            api.intercept(move |_| Some(status(code, "not yet")));
            let client = client(&api, Arc::new(SecretString::from(TOKEN)));
            let started = Instant::now();
            let error =
                waiting::wait(client, wanted, Timeline::new(0).settings()).await.unwrap_err();
            assert_eq!(Problem::of(&error).kind, Kind::Failed, "{error:#}");
            assert!(
                format!("{error:#}").contains("for a minute now")
                    && started.elapsed().as_secs() >= 60
            );
        }
    });
}
