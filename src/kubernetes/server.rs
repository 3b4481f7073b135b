//! Waiting until an API server is ready, accepts our credentials and meets the requirements.

use anyhow::{Result, ensure};
use futures_util::future::{OptionFuture, try_join_all};
use serde::Deserialize;

use super::client::Client;
use super::patience::Patience;
use super::requirement::{self, Requirements};
use super::version::Version;
use crate::system::text;
use crate::wait::{Snapshot, Source, Target, Verdict};

/// Its output is the server's version, as the server spells it.
pub struct ServerWait {
    client: Client,
    requirements: Requirements,
    patience: Patience,
    version: String,
}

impl ServerWait {
    pub fn new(client: Client, requirements: Requirements) -> Self {
        Self { client, requirements, patience: Patience::default(), version: String::new() }
    }

    async fn check(&mut self) -> Result<Vec<Target>> {
        let client = &self.client;
        let server = |verdict| vec![Target::new("API server", verdict)];
        let (health, accepted, version) =
            tokio::join!(health(client), accepts_us(client), version(client));
        // One that is still starting may refuse what it will accept once it has read its rules.
        match health {
            Ok(Verdict::Ready) => accepted?,
            Ok(unhealthy) => return Ok(server(unhealthy)),
            Err(error) => return Err(error),
        }
        let cluster;
        (self.version, cluster) = version?;
        // The upgrade that brings the version may bring the rest too.
        if let Some(least) = self.requirements.min_version.filter(|&least| cluster < least) {
            let why = format!("this cluster is {cluster}, not yet {least}");
            let hint = Some(format!("upgrade the cluster to {least} or later"));
            return Ok(vec![Target { hint, ..Target::new("API server", Verdict::Pending(why)) }]);
        }
        let apis = self.requirements.apis.iter().map(|api| api.check(client, cluster));
        let apply = self.requirements.server_side_apply;
        let apply =
            OptionFuture::from(apply.then(|| requirement::server_side_apply(client, cluster)));
        let (apis, apply) = tokio::join!(try_join_all(apis), apply);
        Ok(server(Verdict::Ready).into_iter().chain(apply.transpose()?).chain(apis?).collect())
    }
}

impl Source for ServerWait {
    type Output = String;

    fn goal(&self) -> String {
        format!("the Kubernetes API at {}", self.client.name())
    }

    async fn look(&mut self) -> Result<Snapshot> {
        let targets = self.check().await;
        Ok(Snapshot { targets: self.patience.bear(targets)? })
    }

    fn output(self) -> String {
        self.version
    }
}

async fn health(client: &Client) -> Result<Verdict> {
    let mut reply = client.get(&["readyz"]).await?;
    // Before 1.16 there is no /readyz, and only an administrator is told so.
    if matches!(reply.status.as_u16(), 403 | 404) {
        reply = client.get(&["healthz"]).await?;
    }
    let body = text::decode(&reply.body);
    let failing = body.lines().filter_map(|line| line.strip_prefix("[-]")?.split(' ').next());
    let failing: Vec<&str> = failing.collect();
    match reply.status.as_u16() {
        200 if body.trim() == "ok" => Ok(Verdict::Ready),
        500 if !failing.is_empty() => {
            Ok(Verdict::Pending(format!("these checks fail: {}", failing.join(", "))))
        }
        _ => Err(client.error(&reply, "check the API server's health")),
    }
}

/// Anyone may read the health and the version. Only a known user may read this.
async fn accepts_us(client: &Client) -> Result<()> {
    let reply = client.success(client.get(&["api"]).await?, "use the API")?;
    ensure!(reply.json::<serde_json::Value>()?["versions"].is_array(), reply.foreign());
    Ok(())
}

/// As the server spells it, and as numbers.
pub async fn version(client: &Client) -> Result<(String, Version)> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Info {
        git_version: String,
    }
    let reply = client.success(client.get(&["version"]).await?, "read the server's version")?;
    let Info { git_version } = reply.json()?;
    let version = git_version.parse().map_err(|_| reply.foreign())?;
    Ok((git_version, version))
}
