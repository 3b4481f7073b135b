use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use anyhow::Result;
use fastrand::Rng;
use futures_util::future::BoxFuture;
use gkehook::kubernetes::client::{Auth, Client};
use gkehook::kubernetes::objects::selection;
use gkehook::kubernetes::readiness::Goal;
use gkehook::kubernetes::waiting::{self, Wanted};
use gkehook::system::http::{self, Proxy, TokenSource};
use gkehook::system::problem::{Kind, Problem};
use secrecy::SecretString;
use tokio::time::Instant;

use super::{Timeline, empty_object, for_200_seeds, quickly};
use crate::support::kubernetes::{ApiServer, TOKEN, status};
use crate::wait_kube::node;

fn stormy_api(timeline: &Timeline) -> (ApiServer, Client, Arc<Tokens>) {
    let api = ApiServer::without_tls(34);
    api.intercept(timeline.storm(status, empty_object));
    let tokens = Arc::new(Tokens::default());
    tokens.expire(&api);
    let client = client(&api, tokens.clone());
    (api, client, tokens)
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
    for_200_seeds(async |timeline| {
        let (api, client, tokens) = stormy_api(&timeline);
        let is_deletion = timeline.seed % 4 >= 2;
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
    for_200_seeds(async |timeline| {
        let (api, client, tokens) = stormy_api(&timeline);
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
