//! The simulated Google around a Kubernetes API server: its cluster, its fleet and its tokens.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::gke::{self, Gke, PROJECT, PROJECT_NUMBER, REGION};
use super::identity::{authorized_user, holder, serve_tokens};
use super::kubernetes::ApiServer;
use super::sandbox::Sandbox;
use super::server::Response;

/// The kubeconfig entry of the cluster `prod`.
pub const CONTEXT: &str = "gke_acme_europe-west1_prod";
/// The first arguments of `kubectl_wrapper.sh` for it.
pub const SCRIPT_NAMES: &str = "prod europe-west1 acme";
pub const ROBOT: &str = "robot@acme.iam.gserviceaccount.com";

/// A running cluster whose API server is at `url`. `ca` is PEM.
pub fn cluster_at(name: &str, url: &str, ca: &str) -> Value {
    let mut cluster = gke::cluster(name, "RUNNING");
    cluster["endpoint"] = url.trim_start_matches("https://").into();
    cluster["masterAuth"]["clusterCaCertificate"] = BASE64_STANDARD.encode(ca).into();
    cluster
}

/// The cluster `prod`, with an API server that accepts Terraform's token.
pub fn prod() -> (Gke, ApiServer) {
    let api = ApiServer::start(34);
    api.state().tokens.push(gke::TOKEN.into());
    (google([cluster_at("prod", &api.server.url, &api.ca)]), api)
}

/// One cluster for each way that endpoints can be set up.
pub fn clusters_of_each_kind() -> Vec<Value> {
    let endpoints = |ip: Value, is_dns_open: bool| {
        let dns = json!({ "endpoint": "dns.gke.invalid", "allowExternalTraffic": is_dns_open });
        json!({ "ipEndpointsConfig": ip, "dnsEndpointConfig": dns })
    };
    let ip_on = json!({ "enabled": true, "privateEndpoint": "127.0.0.9" });
    let kinds = [
        ("public", Value::Null),
        ("private", endpoints(ip_on.clone(), false)),
        ("dns", endpoints(ip_on, true)),
        ("dns-only", endpoints(json!({}), true)),
    ];
    let cluster = |(name, endpoints): (&str, Value)| {
        let mut cluster = gke::cluster(name, "RUNNING");
        if !endpoints.is_null() {
            cluster["controlPlaneEndpointsConfig"] = endpoints;
            cluster["privateClusterConfig"] = json!({ "privateEndpoint": "127.0.0.2" });
        }
        cluster
    };
    kinds.map(cluster).into()
}

/// GKE, with a token server.
pub fn google(clusters: impl IntoIterator<Item = Value>) -> Gke {
    let gke = Gke::start(clusters);
    serve_tokens(&gke, 3600);
    gke
}

/// The contents of a credentials file for a person called `name`.
pub fn sign_in(gke: &Gke, name: &str) -> String {
    authorized_user(gke, name).to_string()
}

/// Whom a token acts as, such as `robot`, whoever impersonates it.
pub fn actor(token: &str) -> String {
    holder(token).split("-via-").next().unwrap().to_owned()
}

/// The gateway's address for a membership.
pub fn gateway(location: &str, name: &str) -> String {
    format!("https://gateway.invalid/v1/projects/{PROJECT_NUMBER}/locations/{location}/m/{name}")
}

/// A fleet with `edge` in `global`, and `twin` both there and in `REGION`, listed one to a page.
pub fn add_fleet(gke: &Gke, sandbox: &mut Sandbox) {
    const MEMBERS: [(&str, &str); 3] = [("global", "twin"), ("global", "edge"), (REGION, "twin")];
    for service in ["GKEHUB", "CONNECTGATEWAY", "CLOUDRESOURCEMANAGER"] {
        let url = format!("{}/", gke.server.url);
        sandbox.set(&format!("CLOUDSDK_API_ENDPOINT_OVERRIDES_{service}"), url);
    }
    gke.route(|request| {
        let body = match request.path.split(['/', ':']).skip(3).collect::<Vec<_>>()[..] {
            [PROJECT] => json!({ "projectId": PROJECT, "projectNumber": PROJECT_NUMBER }),
            [PROJECT, "testIamPermissions"] => request.json(),
            [PROJECT, "locations", "-", "memberships"] => {
                let page = request.query.get("pageToken").map_or(0, |page| page.parse().unwrap());
                let (location, name) = MEMBERS[page];
                let id = format!("projects/{PROJECT}/locations/{location}/memberships/{name}");
                let next = if page + 1 < MEMBERS.len() { (page + 1).to_string() } else { "".into() };
                json!({ "resources": [{ "name": id }], "nextPageToken": next })
            }
            [PROJECT_NUMBER, "locations", location, "memberships", name, "generateCredentials"] => {
                if !MEMBERS.contains(&(location, name)) {
                    return Some(gke::refusal(404, "NOT_FOUND", "No such membership."));
                }
                let server = gateway(location, name);
                let name = format!("connectgateway_{PROJECT}_{location}_{name}");
                let exec = json!({ "command": "gke-gcloud-auth-plugin" });
                let config = json!({
                    "apiVersion": "v1", "kind": "Config", "current-context": name,
                    "clusters": [{ "name": name, "cluster": { "server": server } }],
                    "contexts": [{ "name": name, "context": { "cluster": name, "user": name } }],
                    "users": [{ "name": name, "user": { "exec": exec } }],
                });
                json!({ "endpoint": server, "kubeconfig": BASE64_STANDARD.encode(config.to_string()) })
            }
            _ => return None,
        };
        Some(Response::json(200, body))
    });
}

pub fn parse_kubeconfig(text: &str) -> Value {
    serde_saphyr::from_str(text).unwrap()
}

/// A kubeconfig with that many clusters, users and contexts, each as large as gcloud's.
pub fn crowded_kubeconfig(contexts: usize) -> String {
    let ca = "QUJD".repeat(500);
    let exec = "exec:\n      apiVersion: client.authentication.k8s.io/v1beta1\n      \
                command: gke-gcloud-auth-plugin\n      provideClusterInfo: true";
    let mut text = "apiVersion: v1\nkind: Config\ncurrent-context: other-0\n".to_owned();
    for (kind, body) in [
        ("cluster", format!("certificate-authority-data: {ca}\n    server: https://127.0.0.1")),
        ("context", "cluster: other-0\n    user: other-0".to_owned()),
        ("user", exec.to_owned()),
    ] {
        text += &format!("{kind}s:\n");
        text.extend((0..contexts).map(|n| format!("- {kind}:\n    {body}\n  name: other-{n}\n")));
    }
    text
}
