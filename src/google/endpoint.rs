//! Where a cluster's Kubernetes API is, chosen as `gcloud … get-credentials` chooses it.

use anyhow::{Context, Result, bail, ensure};

use super::api::Google;
use super::gke::{Cluster, ClusterName, Gke};
use crate::kubernetes::client::{Auth, Client};
use crate::kubernetes::direct;
use crate::kubernetes::kubeconfig::{NewEntry, PluginCall};
use crate::system::http::{self, Proxy};
use crate::system::log;
use crate::system::problem::{Hint, Problem};
use crate::system::tls::{Tls, Trust};
use crate::wait::Deadline;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Route {
    pub internal_ip: bool,
    pub dns_endpoint: bool,
    /// It holds no password.
    pub proxy_url: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Endpoint {
    /// gcloud's name for the kubeconfig entry.
    pub context: String,
    pub server: String,
    /// PEM in base64. Google's own hosts have none, as public roots verify them.
    pub ca: Option<String>,
    pub proxy_url: Option<String>,
}

impl Endpoint {
    pub async fn of_cluster(
        google: &Google,
        name: &ClusterName,
        route: &Route,
        deadline: Deadline,
    ) -> Result<Self> {
        let cluster = Gke(google).cluster(name, deadline).await?;
        let endpoint = Self::choose(name, &cluster, route)?;
        if cluster.status != "RUNNING" {
            let status = &cluster.status;
            log::warn(format_args!("{name} is {status}, so its API server may not answer"));
        }
        Ok(endpoint)
    }

    pub fn choose(name: &ClusterName, cluster: &Cluster, route: &Route) -> Result<Self> {
        let lacks = |what: &str, hint: &str| Problem::failed(format!("{name} {what}")).hint(hint);
        let endpoints = &cluster.control_plane_endpoints_config;
        let dns = endpoints.dns_endpoint_config.as_ref();
        let is_ip_off = endpoints.ip_endpoints_config.as_ref().is_some_and(|ip| !ip.enabled);
        ensure!(
            !(is_ip_off && route.internal_ip),
            lacks("has its IP endpoints turned off", "leave out --internal-ip")
        );
        ensure!(
            !route.dns_endpoint || dns.is_none_or(|dns| dns.allow_external_traffic),
            lacks(
                "allows no traffic to its DNS endpoint",
                "set allow_external_traffic in its dns_endpoint_config, or leave out --dns-endpoint"
            )
        );
        let not_yet = "if it is new, `gkehook wait gke` waits until it has one";
        let is_dns = route.dns_endpoint || is_ip_off;
        let (host, absent, hint) = if is_dns {
            (dns.map_or("", |dns| &dns.endpoint), "has no DNS endpoint", not_yet)
        } else if route.internal_ip {
            let host = cluster.private_cluster_config.private_endpoint.as_str();
            (host, "has no private endpoint", "leave out --internal-ip")
        } else {
            (cluster.endpoint.as_str(), "has no endpoint", not_yet)
        };
        ensure!(!host.is_empty(), lacks(absent, hint));
        let ca = (!is_dns).then(|| cluster.master_auth.cluster_ca_certificate.clone());
        if ca.as_ref().is_some_and(String::is_empty) {
            // gcloud turns verification off here.
            let hint = "check that this identity has container.clusters.get, or use --dns-endpoint";
            bail!(lacks("shows no CA certificate, so its API server cannot be verified", hint));
        }
        Ok(Self {
            context: format!("gke_{}_{}_{}", name.project, cluster.location(), cluster.name),
            server: format!("https://{host}"),
            ca,
            proxy_url: route.proxy_url.clone(),
        })
    }

    /// A client that acts as `google`'s identity.
    pub fn client(&self, google: &Google) -> Result<Client> {
        let usual = match self.ca {
            // The cluster's own address is reached as kubectl reaches it, not by gcloud's proxy.
            Some(_) => http::Settings::default(),
            None => google.config.http_settings()?,
        };
        let mut client = self.client_with(usual, Auth::Token(google.identity.clone()))?;
        client.user = Some(google.identity.who());
        Ok(client)
    }

    pub fn client_with(&self, mut settings: http::Settings, auth: Auth) -> Result<Client> {
        if let Some(ca) = &self.ca {
            let pem = direct::from_base64(ca).context("it is not base64");
            let trust = (pem.and_then(|pem| Trust::from_pem(&pem)))
                .with_context(|| format!("cannot use the CA certificate of {}", self.server))
                .hint("it must be the cluster's cluster_ca_certificate: PEM text, in base64")?;
            settings.tls = Tls { trust, ..Tls::default() };
        }
        if let Some(url) = &self.proxy_url {
            settings.proxy = Proxy::Through(url.as_str().into());
        }
        Client::new(http::parse_url(&self.server)?, &settings, auth)
    }

    pub fn entry(self, plugin: PluginCall) -> NewEntry {
        let Self { context, server, ca, proxy_url } = self;
        NewEntry { name: context, server, ca, proxy_url, namespace: None, plugin }
    }
}
