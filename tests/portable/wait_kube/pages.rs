//! Lists of several pages.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use serde_json::{Value, json};

use super::{node, start, wait};
use crate::support::kubernetes::{ApiServer, status};
use crate::support::server::{Request, Response};

const PAGES: usize = 4;

/// The number of the page that a request asks for.
fn asked(request: &Request) -> Option<usize> {
    let number = request.query.get("continue").map_or(0, |token| token.parse().unwrap());
    (request.path == "/api/v1/nodes" && !request.query.contains_key("watch")).then_some(number)
}

/// One node a page, with the keys in a built-in kind's order.
fn page(number: usize, is_ready: bool) -> Value {
    let next = (number + 1 < PAGES).then(|| (number + 1).to_string());
    let items = [node(&format!("n{number}"), is_ready)];
    json!({ "kind": "NodeList", "metadata": { "continue": next }, "items": items })
}

#[test]
fn the_next_page_is_asked_for_before_this_one_has_ended() {
    let api = ApiServer::start(34);
    let both_asked = Arc::new(Barrier::new(2));
    api.intercept(move |request| {
        let (number, both_asked) = (asked(request)?, both_asked.clone());
        let text = page(number, true).to_string();
        Some(Response::Stream(Box::new(move |body| {
            let (start, end) = text.split_at(text.len() - 2);
            body.write_all(start.as_bytes())?;
            if matches!(number, 1 | 2) {
                both_asked.wait();
            }
            body.write_all(end.as_bytes())
        })))
    });
    assert_eq!(wait(&api.sandbox(), "nodes --json").succeeds().json()["count"], PAGES);
    assert_eq!(api.server.requests().iter().filter_map(asked).collect::<Vec<_>>(), [0, 1, 2, 3]);
}

#[test]
fn every_page_counts_wherever_its_token_stands() {
    for (unready, is_custom_order) in (0..PAGES).flat_map(|n| [(n, false), (n, true)]) {
        let api = ApiServer::start(34);
        api.intercept(move |request| {
            let number = asked(request)?;
            let mut page = page(number, number != unready);
            if is_custom_order {
                page.sort_all_objects();
            }
            Some(Response::json(200, page))
        });
        start(&api.sandbox(), "nodes").shows(&format!("node/n{unready}: Ready is False"));
    }
}

#[test]
fn a_fault_in_any_page_starts_the_list_again() {
    let faults: [fn() -> Response; 3] =
        [|| status(410, "too old"), Response::cut_off, || Response::html(200)];
    for (faulty, fault) in (1..PAGES).flat_map(|number| faults.map(|fault| (number, fault))) {
        let (api, has_failed) = (ApiServer::start(34), AtomicBool::new(false));
        api.intercept(move |request| {
            let number = asked(request)?;
            let fails = number == faulty && !has_failed.swap(true, SeqCst);
            Some(if fails { fault() } else { Response::json(200, page(number, true)) })
        });
        let run = wait(&api.sandbox(), "nodes --json").succeeds().says("retrying");
        assert_eq!(run.json()["count"], PAGES);
    }
}
