//! A simulated Kubernetes API server of any version: health, discovery, get, list, watch and
//! delete. Tests put its objects there themselves.

mod routes;

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use super::certificates::Authority;
use super::sandbox::Sandbox;
use super::server::{Request, Response, Server};

pub const TOKEN: &str = "MARKER-kube-token";

const CLUSTER_WIDE: [&str; 4] =
    ["Namespace", "Node", "PersistentVolume", "CustomResourceDefinition"];

type Intercept = dyn Fn(&Request) -> Option<Response> + Send + Sync;

pub struct ApiServer {
    pub server: Server,
    /// As PEM.
    pub ca: String,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub struct State {
    pub minor: u32,
    /// The bearer tokens that it accepts.
    pub tokens: Vec<String>,
    /// The health checks that fail.
    pub failing_checks: Vec<&'static str>,
    /// API, kind and plural of each kind that a CRD has added.
    pub custom_kinds: Vec<(&'static str, &'static str, &'static str)>,
    /// Aggregated APIs that are registered and answer 503.
    pub broken_apis: Vec<&'static str>,
    /// By kind, namespace and name.
    objects: BTreeMap<[String; 3], Value>,
    /// A resource version is a position in this.
    events: Vec<(&'static str, Value)>,
    /// Watches from before the latest of these are expired.
    compactions: Vec<usize>,
    open_watches: usize,
    stopped: bool,
    intercept: Option<Arc<Intercept>>,
}

pub fn status(code: u16, message: &str) -> Response {
    Response::json(code, status_body(code, message))
}

fn status_body(code: u16, message: &str) -> Value {
    json!({ "kind": "Status", "apiVersion": "v1", "status": "Failure", "message": message, "code": code })
}

/// One context, `test`, for a server. `user` is the fields of its user.
pub fn kubeconfig(server: &str, ca: &str, user: Value) -> Value {
    let cluster =
        json!({ "server": server, "certificate-authority-data": BASE64_STANDARD.encode(ca) });
    json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "test",
        "clusters": [{ "name": "test", "cluster": cluster }],
        "users": [{ "name": "test", "user": user }],
        "contexts": [{ "name": "test", "context": { "cluster": "test", "user": "test" } }],
    })
}

impl ApiServer {
    /// Kubernetes 1.`minor`, over HTTPS.
    pub fn start(minor: u32) -> Self {
        let authority = Authority::generate();
        let shared = Shared::new(minor);
        let handler = shared.clone();
        let server = Server::https(&authority.issue("kube-apiserver"), move |r| handler.handle(r));
        Self { server, ca: authority.pem(), shared }
    }

    pub fn without_tls(minor: u32) -> Self {
        let shared = Shared::new(minor);
        let handler = shared.clone();
        Self { server: Server::http(move |r| handler.handle(r)), ca: String::new(), shared }
    }

    /// A sandbox whose default kubeconfig leads here.
    pub fn sandbox(&self) -> Sandbox {
        let sandbox = Sandbox::new();
        let config = kubeconfig(&self.server.url, &self.ca, json!({ "token": TOKEN }));
        sandbox.write("home/.kube/config", config.to_string());
        sandbox
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.shared.state.lock().unwrap()
    }

    /// Sees each request first, and may answer it. It may also call this server's other methods.
    pub fn intercept(&self, hook: impl Fn(&Request) -> Option<Response> + Send + Sync + 'static) {
        self.state().intercept = Some(Arc::new(hook));
    }

    /// Creates or replaces an object. The default namespace is `default`.
    pub fn put(&self, object: Value) {
        self.state().put(object);
        self.shared.changed.notify_all();
    }

    pub fn get(&self, kind: &str, namespace: &str, name: &str) -> Option<Value> {
        self.state().objects.get(&[kind, namespace, name].map(Into::into)).cloned()
    }

    pub fn delete(&self, kind: &str, namespace: &str, name: &str) {
        self.state().delete(&[kind, namespace, name].map(Into::into));
        self.shared.changed.notify_all();
    }

    /// Makes changes that no watch hears of: each ends with a 410 instead.
    pub fn behind_expired_watches(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state();
        change(&mut state);
        let now = state.events.len();
        state.compactions.push(now);
        self.shared.changed.notify_all();
    }

    pub fn await_watches(&self, count: usize) {
        let limit = Duration::from_secs(60);
        let waited = self
            .shared
            .changed
            .wait_timeout_while(self.state(), limit, |state| state.open_watches < count);
        assert!(!waited.unwrap().1.timed_out(), "nobody watches");
    }
}

impl Drop for ApiServer {
    fn drop(&mut self) {
        self.shared.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner()).stopped = true;
        self.shared.changed.notify_all();
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn key_of(object: &Value) -> [String; 3] {
    [&object["kind"], &object["metadata"]["namespace"], &object["metadata"]["name"]].map(text)
}

impl State {
    pub fn put(&mut self, mut object: Value) {
        if !CLUSTER_WIDE.contains(&text(&object["kind"]).as_str()) && key_of(&object)[1].is_empty()
        {
            object["metadata"]["namespace"] = "default".into();
        }
        let old = self.objects.get(&key_of(&object));
        let event = if old.is_some() { "MODIFIED" } else { "ADDED" };
        if object["metadata"]["uid"].is_null() {
            let new = || format!("uid-{}", self.events.len()).into();
            object["metadata"]["uid"] = old.map_or_else(new, |old| old["metadata"]["uid"].clone());
        }
        let object = self.record(event, object);
        self.objects.insert(key_of(&object), object);
    }

    pub fn delete(&mut self, key: &[String; 3]) {
        let object = self.objects.remove(key).expect("only an object that exists can be deleted");
        self.record("DELETED", object);
    }

    fn record(&mut self, event: &'static str, mut object: Value) -> Value {
        object["metadata"]["resourceVersion"] = (self.events.len() + 1).to_string().into();
        self.events.push((event, object.clone()));
        object
    }
}
