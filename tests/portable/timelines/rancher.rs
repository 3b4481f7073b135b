use std::sync::atomic::Ordering::SeqCst;

use fastrand::Rng;
use gkehook::rancher::{Api, ClusterWait};
use gkehook::system::http::{self, Proxy};
use gkehook::wait::until_ready;
use serde_json::json;

use super::{empty_object, fault, for_200_seeds};
use crate::support::rancher::{self, Cluster, Rancher};
use crate::support::server::Response;

fn refusal(code: u16, message: &str) -> Response {
    Response::json(code, json!({ "type": "error", "message": message }))
}

#[test]
fn cluster() {
    for_200_seeds(async |timeline| {
        let rancher = Rancher::without_tls(Vec::new());
        let (mut rng, is_over, mut streak) =
            (Rng::with_seed(timeline.seed), timeline.is_over.clone(), 0);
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
            fault(&mut rng, refusal, empty_object).filter(|_| !is_over)
        });
        let settings = http::Settings { proxy: Proxy::Direct, ..Default::default() };
        let api = Api::new(rancher.server.url.parse().unwrap(), &settings, rancher::TOKEN.into())
            .unwrap();
        let wait =
            until_ready(ClusterWait::new(api, "c-m-abcd1234", 0).unwrap(), timeline.settings());
        timeline.check(wait, |_| {}, || {}).await;
    });
}
