//! How the simulated API server answers.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{CLUSTER_WIDE, Shared, State, TOKEN, status, status_body};
use crate::support::server::{Request, Response};

/// API, kind, plural, short name, and the releases that serve it.
#[rustfmt::skip]
const KINDS: &[(&str, &str, &str, &str, std::ops::Range<u32>)] = &[
    ("v1", "ConfigMap", "configmaps", "cm", 0..99),
    ("v1", "Namespace", "namespaces", "ns", 0..99),
    ("v1", "Node", "nodes", "no", 0..99),
    ("v1", "PersistentVolume", "persistentvolumes", "pv", 0..99),
    ("v1", "Pod", "pods", "po", 0..99),
    ("v1", "Secret", "secrets", "", 0..99),
    ("v1", "Service", "services", "svc", 0..99),
    ("extensions/v1beta1", "Ingress", "ingresses", "ing", 0..22),
    ("apps/v1", "DaemonSet", "daemonsets", "ds", 9..99),
    ("apps/v1", "Deployment", "deployments", "deploy", 9..99),
    ("apps/v1", "StatefulSet", "statefulsets", "sts", 9..99),
    ("batch/v1", "Job", "jobs", "", 0..99),
    ("networking.k8s.io/v1", "Ingress", "ingresses", "ing", 19..99),
    ("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", "crd", 16..99),
    ("apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", "customresourcedefinitions", "crd", 7..22),
];

impl State {
    /// API, kind, plural and short name.
    fn kinds(&self) -> Vec<[&'static str; 4]> {
        let built_in = KINDS.iter().filter(|kind| kind.4.contains(&self.minor));
        let custom = self.custom_kinds.iter().map(|&(api, kind, plural)| [api, kind, plural, ""]);
        built_in.map(|kind| [kind.0, kind.1, kind.2, kind.3]).chain(custom).collect()
    }

    fn health(&self) -> Response {
        if self.failing_checks.is_empty() {
            return Response::new(200, "text/plain", "ok");
        }
        let lines =
            self.failing_checks.iter().map(|name| format!("[-]{name} failed: reason withheld\n"));
        Response::new(
            500,
            "text/plain",
            format!("[+]ping ok\n{}check failed\n", lines.collect::<String>()),
        )
    }

    fn groups(&self) -> Response {
        let mut apis = self.broken_apis.clone();
        apis.extend(self.kinds().iter().map(|[api, ..]| api));
        apis.dedup();
        let groups = apis.iter().filter_map(|api| api.split_once('/')).map(|(group, version)| {
            json!({ "name": group, "versions": [{ "groupVersion": format!("{group}/{version}"), "version": version }] })
        });
        Response::json(200, json!({ "kind": "APIGroupList", "groups": groups.collect::<Value>() }))
    }

    fn resources(&self, api: &str) -> Response {
        let kinds = self.kinds().into_iter().filter(|[of, ..]| *of == api);
        let resources = kinds.flat_map(|[_, kind, plural, short]| {
            [plural.to_owned(), format!("{plural}/status")].map(|name| {
                let namespaced = !CLUSTER_WIDE.contains(&kind);
                json!({ "name": name, "kind": kind, "namespaced": namespaced, "shortNames": [short] })
            })
        });
        let resources: Vec<Value> = resources.collect();
        if resources.is_empty() {
            return no_route();
        }
        Response::json(
            200,
            json!({ "kind": "APIResourceList", "groupVersion": api, "resources": resources }),
        )
    }

    fn list(&self, scope: &Scope, request: &Request) -> Response {
        let number =
            |name| request.query.get(name).map(|text: &String| text.parse::<usize>().unwrap());
        let start = number("continue").unwrap_or(0);
        let mut rest = self.objects.values().filter(|object| scope.holds(object)).skip(start);
        let items: Vec<_> = rest.by_ref().take(number("limit").unwrap_or(usize::MAX)).collect();
        let next = rest.next().map(|_| (start + items.len()).to_string());
        let metadata =
            json!({ "resourceVersion": self.events.len().to_string(), "continue": next });
        Response::json(
            200,
            json!({ "kind": format!("{}List", scope.kind), "metadata": metadata, "items": items }),
        )
    }

    fn object(&mut self, key: &[String; 3], request: &Request) -> Response {
        let name = &key[2];
        let Some(object) = self.objects.get(key).cloned() else {
            let mut body = status_body(404, &format!("{} {name:?} not found", key[0]));
            body["details"] = json!({ "name": name });
            return Response::json(404, body);
        };
        if request.method == "DELETE" {
            let options: Value = serde_json::from_slice(&request.body).unwrap_or_default();
            let mut preconditions = options["preconditions"].as_object().into_iter().flatten();
            if preconditions.any(|(field, value)| object["metadata"][field] != *value) {
                return status(409, "Precondition failed");
            }
            self.delete(key);
        }
        Response::json(200, object)
    }
}

fn no_route() -> Response {
    Response::new(404, "text/plain", "404 page not found\n")
}

/// The objects that a list or a watch is about. Selectors may only test equality.
struct Scope {
    kind: &'static str,
    namespace: Option<String>,
    /// JSON pointers and their values.
    tests: Vec<(String, String)>,
}

impl Scope {
    fn new(kind: &'static str, namespace: Option<&str>, request: &Request) -> Self {
        let pairs = |name| {
            let terms = request.query.get(name).into_iter().flat_map(|all: &String| all.split(','));
            terms.map(|term| term.split_once('=').unwrap_or((term, "")))
        };
        let labels =
            pairs("labelSelector").map(|(k, v)| (format!("/metadata/labels/{k}"), v.into()));
        let fields =
            pairs("fieldSelector").map(|(k, v)| (format!("/{}", k.replace('.', "/")), v.into()));
        Self { kind, namespace: namespace.map(Into::into), tests: labels.chain(fields).collect() }
    }

    fn holds(&self, object: &Value) -> bool {
        object["kind"] == self.kind
            && self.namespace.as_ref().is_none_or(|name| object["metadata"]["namespace"] == **name)
            && self
                .tests
                .iter()
                .all(|(path, value)| object.pointer(path).is_some_and(|v| v == value))
    }
}

impl Shared {
    pub(super) fn new(minor: u32) -> Arc<Self> {
        let state = State { minor, tokens: vec![TOKEN.into()], ..State::default() };
        Arc::new(Self { state: Mutex::new(state), ..Self::default() })
    }

    pub(super) fn handle(self: &Arc<Self>, request: &Request) -> Response {
        let intercept = self.state.lock().unwrap().intercept.clone();
        if let Some(response) = intercept.and_then(|intercept| intercept(request)) {
            return response;
        }
        let mut state = self.state.lock().unwrap();
        let path = request
            .path
            .split('/')
            .skip(1)
            .map(|part| percent_decode_str(part).decode_utf8_lossy());
        let path: Vec<_> = path.collect();
        let path: Vec<&str> = path.iter().map(AsRef::as_ref).collect();
        let is_known = state.tokens.iter().any(|token| token == request.token());
        let (api, rest) = match path[..] {
            _ if !is_known && !request.token().is_empty() => return status(401, "Unauthorized"),
            ["healthz"] => return state.health(),
            ["readyz"] if state.minor >= 16 => return state.health(),
            ["version"] => {
                let (minor, git) =
                    (format!("{}+", state.minor), format!("v1.{}.12-gke.2", state.minor));
                return Response::json(
                    200,
                    json!({ "major": "1", "minor": minor, "gitVersion": git }),
                );
            }
            _ if !is_known => {
                return status(403, "forbidden: User \"system:anonymous\" cannot get that");
            }
            ["api"] => {
                return Response::json(200, json!({ "kind": "APIVersions", "versions": ["v1"] }));
            }
            ["apis"] => return state.groups(),
            ["api", version, ref rest @ ..] => (version.to_owned(), rest),
            ["apis", group, version, ref rest @ ..] => (format!("{group}/{version}"), rest),
            _ => return no_route(),
        };
        let (namespace, plural, name) = match *rest {
            _ if state.broken_apis.contains(&api.as_str()) => {
                return Response::new(503, "text/plain", "service unavailable\n");
            }
            [] => return state.resources(&api),
            ["namespaces", namespace, plural, ref name @ ..] => {
                (Some(namespace), plural, name.first())
            }
            [plural, ref name @ ..] => (None, plural, name.first()),
        };
        let served = state.kinds().into_iter().find(|each| each[0] == api && each[2] == plural);
        let Some([_, kind, ..]) = served else { return no_route() };
        let scope = Scope::new(kind, namespace, request);
        let response = match name {
            Some(_) if request.method == "PATCH" && state.minor < 16 => {
                status(415, "the body of the request was in an unknown format")
            }
            Some(_) if request.method == "PATCH" => {
                if !request.query.contains_key("dryRun") {
                    state.put(request.json());
                }
                Response::json(201, request.json())
            }
            Some(name) => {
                state.object(&[kind, namespace.unwrap_or(""), name].map(Into::into), request)
            }
            None if request.query.contains_key("watch") => self.clone().watch(scope, request),
            None => state.list(&scope, request),
        };
        self.changed.notify_all();
        response
    }

    fn watch(self: Arc<Self>, scope: Scope, request: &Request) -> Response {
        let mut position: usize = request.query["resourceVersion"].parse().unwrap();
        let end =
            Instant::now() + Duration::from_secs(request.query["timeoutSeconds"].parse().unwrap());
        Response::Stream(Box::new(move |out| {
            out.flush()?;
            let mut state = self.state.lock().unwrap();
            state.open_watches += 1;
            self.changed.notify_all();
            let mut written = Ok(());
            while written.is_ok() && !state.stopped && Instant::now() < end {
                if state.compactions.last().is_some_and(|&oldest| position < oldest) {
                    let error = json!({ "type": "ERROR", "object": status_body(410, "too old resource version") });
                    written = out.write_all(format!("{error}\n").as_bytes());
                    break;
                }
                let events =
                    state.events[position..].iter().filter(|(_, object)| scope.holds(object));
                let lines = events.map(|(event, object)| {
                    format!("{}\n", json!({ "type": event, "object": object }))
                });
                written = out.write_all(lines.collect::<String>().as_bytes());
                position = state.events.len();
                state = self
                    .changed
                    .wait_timeout(state, end.saturating_duration_since(Instant::now()))
                    .unwrap()
                    .0;
            }
            state.open_watches -= 1;
            written
        }))
    }
}
