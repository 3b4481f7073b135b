//! Reading clusters and nodes, with the settings of Terraform's rancher2 provider.

use anyhow::{Context, Result, bail, ensure};
use secrecy::SecretString;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::cluster::{Cluster, Node};
use crate::kubernetes::client::{is_safe_for_secrets, server_url};
use crate::kubernetes::direct;
use crate::system::http::{self, Reply, Url};
use crate::system::problem::{Hint, Problem};
use crate::system::tls::{Tls, Trust};
use crate::system::{env, text};

pub struct Api {
    /// With no path.
    server: Url,
    http: http::Client,
    token: SecretString,
}

#[derive(Deserialize)]
struct Page<T> {
    data: Vec<T>,
    pagination: Option<Pagination>,
}

#[derive(Deserialize)]
struct Pagination {
    next: Option<String>,
}

#[derive(Deserialize)]
struct ErrorBody {
    message: Option<String>,
    code: Option<String>,
}

impl Api {
    /// `url` and `ca_certificate` stand in for their variables.
    pub fn from_env(url: Option<String>, ca_certificate: Option<String>) -> Result<Self> {
        let url = url.or_else(|| env::var("RANCHER_URL")).context("RANCHER_URL is not set");
        let url = url.hint("set it to Rancher's address, or pass --url")?;
        let server = server_url(&url).context("cannot use Rancher's address");
        let server = server.hint("give it as https://rancher.example.com")?;
        let trust = match ca_certificate.or_else(|| env::var("RANCHER_CA_CERTS")) {
            _ if is_insecure()? => Trust::Anyone,
            Some(ca) => direct::trust(&ca)
                .context("cannot use Rancher's CA")
                .hint("RANCHER_CA_CERTS and --ca-certificate take PEM text, or a PEM file")?,
            None => Trust::System,
        };
        let tls = Tls { trust, ..Tls::default() };
        let ca_hint = Some("put Rancher's CA, as PEM text, in RANCHER_CA_CERTS");
        Self::new(server, &http::Settings { tls, ca_hint, ..http::Settings::default() }, token()?)
    }

    pub fn new(server: Url, settings: &http::Settings, token: SecretString) -> Result<Self> {
        // The provider drops any path, such as /v3 or a page of the dashboard.
        let server = Url::parse(&server.origin().ascii_serialization())?;
        ensure!(
            is_safe_for_secrets(&server),
            Problem::failed(format!("{server} would get the token unencrypted"))
                .hint("use Rancher's https:// address")
        );
        Ok(Self { server, http: http::Client::new(settings)?, token })
    }

    pub fn name(&self) -> String {
        self.server.origin().ascii_serialization()
    }

    /// `None` also for a cluster that the token may not see.
    pub async fn cluster_with_id(&self, id: &str) -> Result<Option<Cluster>> {
        let reply = self.get(&["v3", "clusters", id], &[]).await?;
        if matches!(reply.status.as_u16(), 403 | 404) && reply.json::<ErrorBody>().is_ok() {
            return Ok(None);
        }
        let cluster: Cluster = self.body(&reply, &format!("read the cluster {id}"))?;
        ensure!(cluster.id == id, reply.foreign());
        Ok(Some(cluster))
    }

    pub async fn clusters_named(&self, name: &str) -> Result<Vec<Cluster>> {
        let mut clusters: Vec<Cluster> = self.list("clusters", ("name", name)).await?;
        // Rancher ignores a filter that it does not know, and returns everything.
        clusters.retain(|cluster| cluster.name.as_deref() == Some(name));
        Ok(clusters)
    }

    pub async fn nodes_of(&self, id: &str) -> Result<Vec<Node>> {
        let mut nodes: Vec<Node> = self.list("nodes", ("clusterId", id)).await?;
        nodes.retain(|node| node.cluster_id.as_deref() == Some(id));
        Ok(nodes)
    }

    async fn list<T: DeserializeOwned>(
        &self,
        plural: &str,
        filter: (&str, &str),
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let mut marker: Option<String> = None;
        loop {
            let mut query = vec![filter];
            query.extend(marker.as_deref().map(|marker| ("marker", marker)));
            let reply = self.get(&["v3", plural], &query).await?;
            let page: Page<T> = self.body(&reply, &format!("list {plural}"))?;
            all.extend(page.data);
            let Some(next) = page.pagination.and_then(|pagination| pagination.next) else {
                return Ok(all);
            };
            // Only the link's marker is used: the token goes to the user's address and no other.
            let next = self.server.join(&next).ok().and_then(|next| {
                next.query_pairs().find(|(key, _)| key == "marker").map(|(_, value)| value.into())
            });
            ensure!(next.is_some() && next != marker, reply.foreign());
            marker = next;
        }
    }

    async fn get(&self, path: &[&str], query: &[(&str, &str)]) -> Result<Reply> {
        let request = self.http.get(http::join(&self.server, path)?).query(query);
        let request = request.header("Accept", "application/json");
        self.http.send_as(&self.token, request).await
    }

    fn body<T: DeserializeOwned>(&self, reply: &Reply, action: &str) -> Result<T> {
        if reply.status.is_success() {
            return reply.json();
        }
        let why = reply.json::<ErrorBody>().ok().and_then(|body| body.message.or(body.code));
        let message = |why: &str| {
            format!(
                "cannot {action} at {}: {} ({})",
                self.name(),
                text::one_line(why),
                reply.status
            )
        };
        bail!(match (reply.status.as_u16(), why) {
            (401, why) =>
                Problem::failed(message(why.as_deref().unwrap_or("the token was refused")))
                    .hint("check that the API key is current and has no cluster scope"),
            (_, None) => reply.foreign(),
            (403 | 404, Some(why)) => reply.passing(message(&why)),
            (_, Some(why)) => reply.problem(message(&why)),
        })
    }
}

fn token() -> Result<SecretString> {
    let var = |name| env::var(name).map(|value| env::unquoted(&value).to_owned());
    let missing =
        match (var("RANCHER_TOKEN_KEY"), var("RANCHER_ACCESS_KEY"), var("RANCHER_SECRET_KEY")) {
            (Some(token), ..) => return Ok(token.into()),
            (_, Some(access), Some(secret)) => return Ok(format!("{access}:{secret}").into()),
            (_, Some(_), None) => "RANCHER_SECRET_KEY",
            (_, None, Some(_)) => "RANCHER_ACCESS_KEY",
            (_, None, None) => "RANCHER_TOKEN_KEY",
        };
    let hint = "set RANCHER_TOKEN_KEY, or both RANCHER_ACCESS_KEY and RANCHER_SECRET_KEY";
    bail!(Problem::failed(format!("{missing} is not set")).hint(hint))
}

fn is_insecure() -> Result<bool> {
    let value = env::var("RANCHER_INSECURE").unwrap_or_default();
    match env::unquoted(&value).to_ascii_lowercase().as_str() {
        "true" | "t" | "1" => Ok(true),
        "false" | "f" | "0" | "" => Ok(false),
        _ => bail!(
            Problem::failed(format!("RANCHER_INSECURE is {value:?}"))
                .hint("set it to true or false")
        ),
    }
}
