//! A GKE API on loopback, with scripted timelines and faults. A timeline starts at the first
//! request, so that a slow start of the program under test changes nothing.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::certificates::Issued;
use super::sandbox::Sandbox;
use super::server::{Request, Response, Server};

pub const PROJECT: &str = "acme";
pub const PROJECT_NUMBER: &str = "123456789012";
pub const REGION: &str = "europe-west1";
pub const VERSION: &str = "1.34.1-gke.1200";
/// The token that `Gke::sandbox` gives Terraform's variable.
pub const TOKEN: &str = "ya29.terraform-SECRET-token";

type Route = Arc<dyn Fn(&Request) -> Option<Response> + Send + Sync>;
type Change = Box<dyn FnOnce(&mut State) + Send>;

#[derive(Default)]
pub struct State {
    /// In every project that is asked for.
    pub clusters: Vec<Value>,
    pub operations: Vec<Value>,
    pub missing_zones: Vec<String>,
    /// Such as `container.operations.list`.
    pub denied: Vec<&'static str>,
    /// Tokens that get 401, as a missing one does.
    pub expired_tokens: Vec<String>,
    /// Replies to give, one to a request, before the real ones.
    pub faults: VecDeque<Response>,
    /// Added to every reply.
    pub delay: Duration,
    pub started: Option<Instant>,
    timeline: BTreeMap<(Duration, usize), Change>,
    by_request: BTreeMap<usize, Change>,
    served: usize,
    routes: Vec<Route>,
}

pub struct Gke {
    pub server: Server,
    state: Arc<Mutex<State>>,
}

/// A cluster in `REGION` whose one pool, `default`, is RUNNING.
pub fn cluster(name: &str, status: &str) -> Value {
    cluster_in(REGION, name, status)
}

pub fn cluster_in(location: &str, name: &str, status: &str) -> Value {
    json!({
        "name": name,
        "location": location,
        "zone": location,
        "status": status,
        "selfLink": link(PROJECT, location, name),
        "endpoint": "127.0.0.1",
        "masterAuth": { "clusterCaCertificate": BASE64_STANDARD.encode("the cluster's CA") },
        "currentMasterVersion": VERSION,
        "currentNodeVersion": VERSION,
        "currentNodeCount": 3,
        "nodePools": [pool("default", "RUNNING")],
    })
}

pub fn pool(name: &str, status: &str) -> Value {
    json!({ "name": name, "status": status, "version": VERSION, "config": { "machineType": "e2-medium" } })
}

/// A running operation in `REGION`. `target` is `CLUSTER` or `CLUSTER/nodePools/POOL`.
pub fn operation(name: &str, kind: &str, target: &str) -> Value {
    operation_in(REGION, name, kind, target)
}

pub fn operation_in(location: &str, name: &str, kind: &str, target: &str) -> Value {
    json!({
        "name": name,
        "operationType": kind,
        "status": "RUNNING",
        "zone": location,
        "location": location,
        "targetLink": link(PROJECT_NUMBER, location, target),
        "startTime": "2026-05-04T03:02:01.123456789Z",
    })
}

fn link(project: &str, location: &str, target: &str) -> String {
    let kind = if location.split('-').count() == 3 { "zones" } else { "locations" };
    format!(
        "https://container.googleapis.com/v1/projects/{project}/{kind}/{location}/clusters/{target}"
    )
}

/// Google's error body.
pub fn refusal(code: u16, status: &str, message: &str) -> Response {
    Response::json(code, json!({ "error": { "code": code, "message": message, "status": status } }))
}

impl Gke {
    pub fn start(clusters: impl IntoIterator<Item = Value>) -> Self {
        Self::listen(None, clusters)
    }

    pub fn listen(tls: Option<&Issued>, clusters: impl IntoIterator<Item = Value>) -> Self {
        let state = State { clusters: clusters.into_iter().collect(), ..State::default() };
        let state = Arc::new(Mutex::new(state));
        let shared = state.clone();
        let handler = move |request: &Request| {
            let (routes, delay) = {
                let state = shared.lock().unwrap();
                (state.routes.clone(), state.delay)
            };
            std::thread::sleep(delay / 2);
            let routed = routes.iter().find_map(|route| route(request));
            let response = routed.unwrap_or_else(|| shared.lock().unwrap().answer(request));
            std::thread::sleep(delay / 2);
            response
        };
        let server = match tls {
            Some(identity) => Server::https(identity, handler),
            None => Server::http(handler),
        };
        Self { server, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Makes a change that many milliseconds after the first request.
    pub fn at(&self, millis: u64, change: impl FnOnce(&mut State) + Send + 'static) -> &Self {
        let mut state = self.state();
        let key = (Duration::from_millis(millis), state.timeline.len());
        state.timeline.insert(key, Box::new(change));
        self
    }

    /// Makes a change once that many requests are answered, however busy the machine is.
    pub fn after(
        &self,
        requests: usize,
        change: impl FnOnce(&mut State) + Send + 'static,
    ) -> &Self {
        self.state().by_request.insert(requests, Box::new(change));
        self
    }

    /// Whether every scripted change has happened.
    pub fn has_played_out(&self) -> bool {
        let state = self.state();
        state.timeline.is_empty() && state.by_request.is_empty()
    }

    /// Answers requests ahead of the simulator, for other services or for faults.
    pub fn route(
        &self,
        route: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static,
    ) -> &Self {
        self.state().routes.push(Arc::new(route));
        self
    }

    /// Points gkehook, gcloud and the Google provider here, with no identity.
    pub fn serve(&self, sandbox: &mut Sandbox) {
        let url = &self.server.url;
        for service in ["CONTAINER", "IAMCREDENTIALS"] {
            sandbox.set(&format!("CLOUDSDK_API_ENDPOINT_OVERRIDES_{service}"), format!("{url}/"));
        }
        sandbox.set("GOOGLE_CONTAINER_CUSTOM_ENDPOINT", format!("{url}/v1/"));
    }

    /// A sandbox that points here, with `TOKEN` and `PROJECT` in Terraform's variables.
    pub fn sandbox(&self) -> Sandbox {
        let mut sandbox = Sandbox::new();
        self.serve(&mut sandbox);
        sandbox.set("GOOGLE_OAUTH_ACCESS_TOKEN", TOKEN).set("GOOGLE_PROJECT", PROJECT);
        sandbox
    }

    /// The token of each request for a cluster or an operation, without repeats.
    pub fn tokens(&self) -> Vec<String> {
        let requests = self.server.requests();
        let reads = requests.iter().filter(|request| request.path.contains("/locations/"));
        let mut tokens: Vec<String> = reads.map(|request| request.token().to_owned()).collect();
        tokens.dedup();
        tokens
    }
}

impl State {
    pub fn cluster(&mut self, name: &str) -> &mut Value {
        self.clusters.iter_mut().find(|cluster| cluster["name"] == name).unwrap()
    }

    pub fn set_status(&mut self, name: &str, status: &str) {
        self.cluster(name)["status"] = status.into();
    }

    pub fn operation(&mut self, name: &str) -> &mut Value {
        self.operations.iter_mut().find(|operation| operation["name"] == name).unwrap()
    }

    pub fn finish(&mut self, operation: &str) {
        self.operation(operation)["status"] = "DONE".into();
    }

    pub fn fail(&mut self, operation: &str, message: &str) {
        self.finish(operation);
        self.operation(operation)["error"] = json!({ "code": 9, "message": message });
    }

    fn advance(&mut self) {
        let elapsed = self.started.get_or_insert_with(Instant::now).elapsed();
        while let Some(entry) = self.timeline.first_entry().filter(|entry| entry.key().0 <= elapsed)
        {
            entry.remove()(self);
        }
        if let Some(change) = self.by_request.remove(&self.served) {
            change(self);
        }
        self.served += 1;
    }

    fn answer(&mut self, request: &Request) -> Response {
        self.advance();
        if let Some(fault) = self.faults.pop_front() {
            return fault;
        }
        if request.token().is_empty()
            || self.expired_tokens.iter().any(|token| token == request.token())
        {
            return refusal(
                401,
                "UNAUTHENTICATED",
                "Request had invalid authentication credentials.",
            );
        }
        let segments: Vec<&str> = request.path.split('/').skip(1).collect();
        let [
            "v1" | "v1beta1",
            "projects",
            _,
            "locations" | "zones",
            location,
            kind @ ("clusters" | "operations"),
            ref name @ ..,
        ] = segments[..]
        else {
            return Response::html(404);
        };
        if kind == "clusters" && (request.method != "GET" || name.len() > 1) {
            return super::gke_writes::answer(self, request, location, name);
        }
        let permission =
            format!("container.{kind}.{}", if name.is_empty() { "list" } else { "get" });
        if self.denied.contains(&permission.as_str()) {
            return refusal(
                403,
                "PERMISSION_DENIED",
                &format!("Required \"{permission}\" permission(s)."),
            );
        }
        let all = if kind == "clusters" { &self.clusters } else { &self.operations };
        let is_here = |item: &&Value| location == "-" || item["location"] == location;
        let mut items = all.iter().filter(is_here);
        if let [name] = name {
            return match items.find(|item| item["name"] == *name && location != "-") {
                Some(item) => Response::json(200, item.clone()),
                None => refusal(404, "NOT_FOUND", &format!("Not found: {}.", &request.path[4..])),
            };
        }
        // Like GKE, leave out what is empty.
        let answered =
            items.filter(|item| !self.missing_zones.iter().any(|zone| item["location"] == **zone));
        let mut list =
            json!({ kind: answered.collect::<Vec<_>>(), "missingZones": self.missing_zones });
        list.as_object_mut().unwrap().retain(|_, value| *value != json!([]));
        Response::json(200, list)
    }
}
