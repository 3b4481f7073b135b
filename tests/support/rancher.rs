//! A simulated Rancher v3 API. As in Rancher, a cluster's state is worked out from its conditions
//! (wrangler's `summary`), and collections filter and page as norman's do.

use std::sync::{Arc, Mutex, MutexGuard};

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::certificates::Authority;
use super::sandbox::Sandbox;
use super::server::{Request, Response, Server};

pub const TOKEN: &str = "token-abc12:MARKER-rancher-secret";

/// While one of these conditions is Unknown or False, it names the state.
const STAGES: [(&str, &str); 6] = [
    ("Pending", "pending"),
    ("Provisioned", "provisioning"),
    ("AgentDeployed", "provisioning"),
    ("Waiting", "waiting"),
    ("Updated", "updating"),
    ("Upgraded", "upgrading"),
];

#[derive(Clone)]
pub struct Cluster {
    pub id: &'static str,
    pub name: &'static str,
    /// Type, status and message.
    pub conditions: Vec<[&'static str; 3]>,
    pub version: Option<&'static str>,
    /// Each node's state.
    pub nodes: Vec<&'static str>,
    pub removed: bool,
}

type Intercept = dyn FnMut(&Request, &mut Vec<Cluster>) -> Option<Response> + Send;

#[derive(Default)]
pub struct State {
    pub clusters: Vec<Cluster>,
    pub page_size: usize,
    /// Rancher does this with any filter that its schema lacks.
    pub ignores_filters: bool,
    intercept: Option<Box<Intercept>>,
}

pub struct Rancher {
    pub server: Server,
    /// As PEM.
    pub ca: String,
    state: Arc<Mutex<State>>,
}

pub fn error(status: u16, code: &str, message: &str) -> Response {
    let body = json!({ "baseType": "error", "type": "error", "status": status, "code": code, "message": message });
    Response::json(status, body)
}

impl Cluster {
    /// `prod`, with one node, and ready.
    pub fn ready() -> Self {
        let conditions =
            ["Provisioned", "Waiting", "Ready", "Connected"].map(|name| [name, "True", ""]).into();
        Self {
            id: "c-m-abcd1234",
            name: "prod",
            conditions,
            version: Some("v1.31.4+rke2r1"),
            nodes: vec!["active"],
            removed: false,
        }
    }

    pub fn with(
        mut self,
        condition: &'static str,
        status: &'static str,
        message: &'static str,
    ) -> Self {
        self.conditions.retain(|[name, ..]| *name != condition);
        self.conditions.push([condition, status, message]);
        self
    }

    /// State, transitioning and message.
    fn summary(&self) -> [&str; 3] {
        let stage = |wanted: &str| {
            let mut conditions = self.conditions.iter().filter(|[_, status, _]| *status == wanted);
            conditions.find_map(|[name, _, why]| {
                Some((STAGES.iter().find(|(of, _)| of == name)?.1, *why))
            })
        };
        let ready = self.conditions.iter().find(|[name, ..]| *name == "Ready");
        match (stage("False"), stage("Unknown"), ready) {
            _ if self.removed => ["removing", "yes", "waiting on cluster-scoped-gc"],
            (Some((state, why)), ..) => [state, "error", why],
            (_, Some((state, why)), _) => [state, "yes", why],
            (.., Some([_, "Unknown", why])) => ["unavailable", "error", why],
            (.., Some([_, "False", why])) => ["unavailable", "yes", why],
            _ => ["active", "no", ""],
        }
    }

    fn json(&self) -> Value {
        let [state, transitioning, message] = self.summary();
        let conditions = self.conditions.iter().map(
            |[name, status, message]| json!({ "type": name, "status": status, "message": message }),
        );
        json!({
            "id": self.id, "name": self.name, "type": "cluster", "baseType": "cluster",
            "state": state, "transitioning": transitioning, "transitioningMessage": message,
            "conditions": conditions.collect::<Value>(), "nodeCount": self.nodes.len(),
            "version": self.version.map(|version| json!({ "gitVersion": version })),
        })
    }

    fn nodes(&self) -> impl Iterator<Item = Value> {
        self.nodes.iter().enumerate().map(|(number, state)| {
            json!({ "id": format!("{}:m-{number}", self.id), "type": "node", "clusterId": self.id, "state": state })
        })
    }
}

impl Rancher {
    pub fn start(clusters: Vec<Cluster>) -> Self {
        Self::listen(clusters, Some(Authority::generate()))
    }

    pub fn without_tls(clusters: Vec<Cluster>) -> Self {
        Self::listen(clusters, None)
    }

    fn listen(clusters: Vec<Cluster>, authority: Option<Authority>) -> Self {
        let state = Arc::new(Mutex::new(State { clusters, page_size: 1000, ..State::default() }));
        let shared = state.clone();
        let handler = move |request: &Request| shared.lock().unwrap().handle(request);
        let server = match &authority {
            Some(authority) => Server::https(&authority.issue("rancher"), handler),
            None => Server::http(handler),
        };
        Self { server, ca: authority.map(|authority| authority.pem()).unwrap_or_default(), state }
    }

    /// Sets the rancher2 provider's variables.
    pub fn serve(&self, sandbox: &mut Sandbox) {
        sandbox.set("RANCHER_URL", &self.server.url).set("RANCHER_TOKEN_KEY", TOKEN);
        sandbox.set("RANCHER_CA_CERTS", &self.ca);
    }

    pub fn sandbox(&self) -> Sandbox {
        let mut sandbox = Sandbox::new();
        self.serve(&mut sandbox);
        sandbox
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Sees each request first, and may change the clusters or answer it.
    pub fn intercept(
        &self,
        hook: impl FnMut(&Request, &mut Vec<Cluster>) -> Option<Response> + Send + 'static,
    ) {
        self.state().intercept = Some(Box::new(hook));
    }

    /// Each request for a cluster finds the next of `steps`, and the last one stays.
    pub fn play(&self, steps: Vec<Cluster>) {
        let mut steps = steps.into_iter();
        self.intercept(move |request, clusters| {
            if request.path.starts_with("/v3/clusters")
                && let Some(step) = steps.next()
            {
                *clusters = vec![step];
            }
            None
        });
    }
}

impl State {
    fn handle(&mut self, request: &Request) -> Response {
        if let Some(response) =
            self.intercept.as_mut().and_then(|hook| hook(request, &mut self.clusters))
        {
            return response;
        }
        if request.token() != TOKEN {
            return Response::json(
                401,
                json!({ "type": "error", "status": "401", "message": "must authenticate" }),
            );
        }
        match request.path.split('/').collect::<Vec<_>>()[1..] {
            ["v3", "clusters"] => self.collection(self.clusters.iter().map(Cluster::json), request),
            ["v3", "nodes"] => {
                self.collection(self.clusters.iter().flat_map(Cluster::nodes), request)
            }
            ["v3", "clusters", id] => {
                let id = percent_decode_str(id).decode_utf8_lossy();
                match self.clusters.iter().find(|cluster| cluster.id == id) {
                    Some(cluster) => Response::json(200, cluster.json()),
                    None => error(
                        404,
                        "NotFound",
                        &format!("clusters.management.cattle.io {id:?} not found"),
                    ),
                }
            }
            _ => Response::html(404),
        }
    }

    fn collection(&self, items: impl Iterator<Item = Value>, request: &Request) -> Response {
        let passes = |item: &Value| {
            let mut filters = request.query.iter().filter(|(key, _)| item.get(key).is_some());
            self.ignores_filters || filters.all(|(key, value)| item[key] == *value)
        };
        let marker = request.query.get("marker");
        let mut items =
            items.filter(passes).skip_while(|item| marker.is_some_and(|id| item["id"] != *id));
        let data: Vec<Value> = items.by_ref().take(self.page_size).collect();
        let mut pagination = json!({ "limit": self.page_size });
        if let Some(next) = items.next() {
            // Behind a load balancer, Rancher's links may name an address that nobody can reach.
            let link = format!(
                "https://127.0.0.1:1{}?marker={}",
                request.path,
                next["id"].as_str().unwrap()
            );
            pagination["next"] = link.into();
        }
        Response::json(200, json!({ "type": "collection", "pagination": pagination, "data": data }))
    }
}
