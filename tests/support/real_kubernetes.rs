//! A real kube-apiserver on a real etcd, on loopback. No controller runs, so tests write each
//! status themselves.

use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use gkehook::system::http::{Client, Method, Settings};
use gkehook::system::tls::{Tls, Trust};
use serde_json::{Value, json};

use super::certificates::Authority;
use super::kubernetes::{TOKEN, kubeconfig};
use super::lab::tool;
use super::sandbox::Sandbox;

/// The token of the user `nobody`, who has no permission until a test grants one.
pub const NOBODYS_TOKEN: &str = "MARKER-nobodys-token";

pub struct RealApiServer {
    pub url: String,
    /// As PEM.
    pub ca: String,
    /// A client certificate from this names a user.
    pub authority: Authority,
    pub admin: Admin,
    command: Command,
    api_server: Option<Process>,
    _etcd: Process,
    home: Sandbox,
}

/// Makes requests as an administrator.
pub struct Admin {
    url: String,
    http: Client,
    runtime: tokio::runtime::Runtime,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl RealApiServer {
    /// `kubernetes::TOKEN` is an administrator's.
    pub fn start() -> Self {
        Self::with_admin_tokens(&[])
    }

    pub fn with_admin_tokens(more: &[&str]) -> Self {
        let home = Sandbox::new();
        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [port, client_port, peer_port] =
            listeners.map(|each| each.local_addr().unwrap().port());
        let etcd_url = format!("http://127.0.0.1:{client_port}");
        let peer_url = format!("http://127.0.0.1:{peer_port}");
        let logged = |program, log: &str| {
            let mut command = Command::new(program);
            command.env_clear().envs(&home.env).current_dir(home.root()).stdout(Stdio::null());
            command.stderr(std::fs::File::create(home.path(log)).unwrap());
            command
        };
        let etcd = logged("/usr/bin/etcd".into(), "etcd.log")
            .args(["--data-dir", "etcd", "--listen-client-urls", &etcd_url])
            .args(["--advertise-client-urls", &etcd_url])
            .args(["--listen-peer-urls", &peer_url, "--initial-advertise-peer-urls", &peer_url])
            .args(["--initial-cluster", &format!("default={peer_url}")])
            .spawn();
        let etcd = Process(etcd.expect("scripts/install-tools installs etcd"));

        let authority = Authority::generate();
        let leaf = authority.issue("kube-apiserver");
        home.write("ca.pem", authority.pem());
        home.write("leaf.pem", leaf.certificate);
        home.write("leaf.key", leaf.key);
        let admins =
            more.iter().chain([&TOKEN]).map(|token| format!("{token},admin,1,system:masters\n"));
        home.write(
            "tokens.csv",
            format!("{}{NOBODYS_TOKEN},nobody,2\n", admins.collect::<String>()),
        );
        let mut command = logged(tool("kube-apiserver"), "api-server.log");
        command
            .arg(format!("--etcd-servers={etcd_url}"))
            .arg(format!("--secure-port={port}"))
            .args([
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.96.0.0/16",
                "--tls-cert-file=leaf.pem",
                "--tls-private-key-file=leaf.key",
                "--client-ca-file=ca.pem",
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--service-account-issuer=https://127.0.0.1",
                "--service-account-key-file=leaf.pem",
                "--service-account-signing-key-file=leaf.key",
                // Only a controller would make the account that this wants for each Pod.
                "--disable-admission-plugins=ServiceAccount",
            ]);
        let (url, ca) = (format!("https://127.0.0.1:{port}"), authority.pem());
        let admin = Admin::new(&url, &ca);
        let mut server =
            Self { url, ca, authority, admin, command, api_server: None, _etcd: etcd, home };
        server.resume();
        server
    }

    /// Kills the API server, and leaves etcd running.
    pub fn stop(&mut self) {
        self.api_server = None;
    }

    /// Starts the API server at its old address, and waits until it is ready.
    pub fn resume(&mut self) {
        let process = self.api_server.insert(Process(self.command.spawn().unwrap()));
        let deadline = Instant::now() + Duration::from_secs(180);
        let is_there = |path| self.admin.try_call("GET", path, &Value::Null).is_ok();
        while !(is_there("/readyz") && is_there("/api/v1/namespaces/default")) {
            let is_starting = process.0.try_wait().unwrap().is_none() && Instant::now() < deadline;
            assert!(is_starting, "{}", self.home.read("api-server.log"));
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    /// A sandbox whose default kubeconfig leads here, as an administrator.
    pub fn sandbox(&self) -> Sandbox {
        self.sandbox_as(json!({ "token": TOKEN }))
    }

    /// `user` is the fields of the kubeconfig's user.
    pub fn sandbox_as(&self, user: Value) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.write("home/.kube/config", kubeconfig(&self.url, &self.ca, user).to_string());
        sandbox
    }
}

impl Admin {
    pub fn new(url: &str, ca: &str) -> Self {
        let tls = Tls { trust: Trust::from_pem(ca).unwrap(), ..Tls::default() };
        let proxy = gkehook::system::http::Proxy::Direct;
        let http = Client::new(&Settings { tls, proxy, ..Settings::default() }).unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        Self { url: url.to_owned(), http, runtime }
    }

    /// A PATCH is a merge patch. The error is the reply's text.
    pub fn try_call(&self, method: &str, path: &str, body: &Value) -> Result<Value, String> {
        let url = format!("{}{path}", self.url).parse().unwrap();
        let mut request = self.http.request(Method::from_bytes(method.as_bytes()).unwrap(), url);
        if !body.is_null() {
            let media = if method == "PATCH" { "merge-patch+json" } else { "json" };
            request = request
                .header("Content-Type", format!("application/{media}"))
                .body(body.to_string());
        }
        let reply = self.runtime.block_on(self.http.send(request.bearer_auth(TOKEN)));
        let reply = reply.map_err(|error| error.to_string())?;
        match reply.status.is_success() {
            true => Ok(reply.json().unwrap_or_default()),
            false => Err(format!("{}: {}", reply.status, String::from_utf8_lossy(&reply.body))),
        }
    }

    #[track_caller]
    pub fn create(&self, collection: &str, object: Value) -> Value {
        self.try_call("POST", collection, &object).unwrap()
    }

    #[track_caller]
    pub fn patch(&self, path: &str, patch: Value) -> Value {
        self.try_call("PATCH", path, &patch).unwrap()
    }

    #[track_caller]
    pub fn set_status(&self, path: &str, status: Value) -> Value {
        self.patch(&format!("{path}/status"), json!({ "status": status }))
    }

    #[track_caller]
    pub fn delete(&self, path: &str) {
        self.try_call("DELETE", path, &Value::Null).unwrap();
    }

    /// `None` if it does not exist.
    #[track_caller]
    pub fn get(&self, path: &str) -> Option<Value> {
        match self.try_call("GET", path, &Value::Null) {
            Err(error) if error.starts_with("404") => None,
            found => Some(found.unwrap()),
        }
    }
}
