//! Waiting for clusters and their API servers, both seen in one look so that neither is stale.

use anyhow::Result;
use futures_util::future::try_join_all;

use super::api::Google;
use super::endpoint::{Endpoint, Route};
use super::gke::{ClusterName, Clusters, Goal, Summary};
use crate::kubernetes::requirement::Requirements;
use crate::kubernetes::server::ServerWait;
use crate::system::problem::Problem;
use crate::wait::{Snapshot, Source, Target, Verdict};

const ROUTE_HINT: &str = "for a private cluster, allow this machine in its authorized networks, \
    or pass --internal-ip, --dns-endpoint or --proxy-url";

pub struct Reachable<'a> {
    google: &'a Google,
    route: Route,
    clusters: Clusters<'a>,
    /// For each cluster, once GKE has called it ready.
    servers: Vec<Option<(Endpoint, ServerWait)>>,
}

impl<'a> Reachable<'a> {
    pub fn new(google: &'a Google, names: &[ClusterName], goal: Goal, route: Route) -> Self {
        let servers = names.iter().map(|_| None).collect();
        Self { google, route, clusters: Clusters::new(google, names, goal), servers }
    }
}

impl Source for Reachable<'_> {
    type Output = Vec<Summary>;

    fn goal(&self) -> String {
        format!("{} and reachable", self.clusters.goal())
    }

    async fn look(&mut self) -> Result<Snapshot> {
        let mut snapshot = self.clusters.look().await?;
        // A server that does not answer must not hide another cluster's failure.
        if snapshot.targets.iter().any(|target| target.verdict.is_failed()) {
            return Ok(snapshot);
        }
        let (google, route, summaries) = (self.google, &self.route, self.clusters.summaries());
        let looks = (snapshot.targets.iter_mut().zip(&summaries).zip(&mut self.servers))
            .filter(|((target, _), _)| target.verdict.is_ready())
            .map(|((target, summary), server)| probe(google, route, summary, server, target));
        try_join_all(looks).await?;
        Ok(snapshot)
    }

    fn output(self) -> Vec<Summary> {
        self.clusters.output()
    }
}

/// Leaves `target` ready only if its API server is.
async fn probe(
    google: &Google,
    route: &Route,
    summary: &Summary,
    known: &mut Option<(Endpoint, ServerWait)>,
    target: &mut Target,
) -> Result<()> {
    let cluster = summary.cluster.clone().unwrap_or_default();
    let endpoint = Endpoint::choose(&summary.full_name(), &cluster, route)?;
    // A replaced cluster, or a rotated CA, needs a new connection.
    let (_, server) = match known {
        Some(known) if known.0 == endpoint => known,
        _ => {
            let server = ServerWait::new(endpoint.client(google)?, Requirements::default());
            known.insert((endpoint, server))
        }
    };
    let seen = server.look().await.map_err(|error| {
        let problem = Problem::of(&error.context(target.name.clone()));
        if problem.is_passing() && problem.hints.is_empty() {
            problem.hint(ROUTE_HINT)
        } else {
            problem
        }
    })?;
    if !seen.is_ready() {
        let reasons: Vec<_> = seen.targets.iter().map(|each| each.verdict.reason()).collect();
        let why = format!("its API server is not ready: {}", reasons.join("; "));
        target.verdict = Verdict::Pending(why);
    }
    Ok(())
}
