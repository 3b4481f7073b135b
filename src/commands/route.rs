//! The flags that say how to reach a cluster's API server.

use anyhow::{Result, ensure};

use crate::google::endpoint::Route;
use crate::system::env;
use crate::system::http::Url;
use crate::system::problem::Problem;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Reaching the API server")]
pub struct RouteArgs {
    /// Use the cluster's private address
    #[arg(long)]
    internal_ip: bool,
    /// Use the cluster's DNS endpoint
    #[arg(long)]
    dns_endpoint: bool,
    /// Go through this http, https or socks5 proxy; Google's APIs do not
    #[arg(long, value_name = "URL")]
    proxy_url: Option<String>,
}

impl RouteArgs {
    pub fn route(&self) -> Result<Route> {
        let proxy_url = self.proxy_url.as_deref().map(env::unquoted).filter(|url| !url.is_empty());
        proxy_url.map(check_proxy).transpose()?;
        let Self { internal_ip, dns_endpoint, .. } = *self;
        Ok(Route { internal_ip, dns_endpoint, proxy_url: proxy_url.map(str::to_owned) })
    }
}

fn check_proxy(text: &str) -> Result<()> {
    let is_proxy =
        |url: &Url| ["http", "https", "socks5"].contains(&url.scheme()) && url.has_host();
    let url = Url::parse(text).ok().filter(is_proxy).ok_or_else(|| {
        Problem::usage("--proxy-url is not an http://, https:// or socks5:// address")
            .hint("give it in full, such as http://localhost:8888")
    })?;
    ensure!(
        url.password().is_none() && url.username().is_empty(),
        Problem::usage("--proxy-url holds credentials, which would be written down and shown")
            .hint("put that address in HTTPS_PROXY, which kubectl and gkehook both follow")
    );
    Ok(())
}
