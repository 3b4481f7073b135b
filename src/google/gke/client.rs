//! The reads of the GKE API. One that takes no deadline makes one try.

use anyhow::{Result, bail, ensure};
use serde::de::DeserializeOwned;

use super::model::{Cluster, Listing, Operation};
use super::name::ClusterName;
use crate::google::api::{Answer, Google};
use crate::system::problem::Problem;
use crate::system::{log, text};
use crate::wait::{Deadline, retry};

/// The smallest predefined role that can read clusters and operations.
pub const VIEWER: &str = "roles/container.viewer";
const ALL_LOCATIONS: &str = "-";

#[derive(Clone, Copy)]
pub struct Gke<'a>(pub &'a Google);

impl Gke<'_> {
    /// The cluster, wherever it is. A missing one is an error that suggests others.
    pub async fn cluster(self, name: &ClusterName, deadline: Deadline) -> Result<Cluster> {
        retry(&format!("reading the cluster {name}"), deadline, async || self.find(name).await)
            .await
    }

    async fn find(self, name: &ClusterName) -> Result<Cluster> {
        let found = match &name.location {
            Some(location) => self.get(name, location).await?,
            None => pick(&self.clusters(&name.project, None).await?.found()?, name)?.cloned(),
        };
        match found {
            Some(cluster) => Ok(cluster),
            None => bail!(
                Problem::failed(format!("{name}: the cluster does not exist"))
                    .hint(self.suggestion(name).await)
            ),
        }
    }

    pub(super) async fn get(self, name: &ClusterName, location: &str) -> Result<Option<Cluster>> {
        let path = ["v1", "projects", &name.project, "locations", location, "clusters", &name.name];
        let url = self.0.url("container", &path)?;
        match self.0.get::<Cluster>(url, &format!("read the cluster {name}"), VIEWER).await? {
            Answer::NotFound(_) => Ok(None),
            answer => {
                let cluster = answer.found()?;
                ensure!(
                    cluster.name == name.name,
                    Problem::passing("the reply is not the cluster")
                );
                Ok(Some(cluster))
            }
        }
    }

    pub async fn clusters(
        self,
        project: &str,
        location: Option<&str>,
    ) -> Result<Answer<Listing<Cluster>>> {
        self.list(project, location, "clusters").await
    }

    pub async fn operations(
        self,
        project: &str,
        location: Option<&str>,
    ) -> Result<Answer<Listing<Operation>>> {
        self.list(project, location, "operations").await
    }

    pub(super) async fn operation(
        self,
        project: &str,
        operation: &Operation,
    ) -> Result<Answer<Operation>> {
        let location = operation.cluster().map_or(ALL_LOCATIONS, |(location, _)| location);
        let path =
            ["v1", "projects", project, "locations", location, "operations", &operation.name];
        self.0.get(self.0.url("container", &path)?, "read the operation", VIEWER).await
    }

    async fn list<T: DeserializeOwned>(
        self,
        project: &str,
        location: Option<&str>,
        what: &str,
    ) -> Result<Answer<Listing<T>>> {
        let path =
            ["v1", "projects", project, "locations", location.unwrap_or(ALL_LOCATIONS), what];
        let doing = format!("list the {what} of {project}");
        match self.0.get::<Listing<T>>(self.0.url("container", &path)?, &doing, VIEWER).await? {
            Answer::Found(listing) if listing.is_foreign() => {
                bail!(Problem::passing(format!("cannot {doing}: the reply is not GKE's list")))
            }
            answer => Ok(answer),
        }
    }

    /// The hint for a cluster that does not exist. It is worth a short wait at most.
    pub(super) async fn suggestion(self, missing: &ClusterName) -> String {
        let listed = tokio::time::timeout(
            std::time::Duration::from_secs(3),
            self.clusters(&missing.project, None),
        );
        let Ok(Ok(Answer::Found(listing))) = listed.await else {
            return "check the cluster's name, project and location".into();
        };
        let clusters = &listing.items;
        let near =
            text::nearest(&missing.name, clusters.iter().map(|cluster| cluster.name.as_str()));
        let Some(near) = near else {
            return format!("{} has no clusters: check the project", missing.project);
        };
        let places: Vec<&str> =
            clusters.iter().filter(|c| c.name == near).map(Cluster::location).collect();
        let kind =
            if near == missing.name { "a cluster of that name is" } else { "the nearest name is" };
        let near = if near == missing.name { String::new() } else { format!(" {near},") };
        format!("{kind}{near} in {}", places.join(" and "))
    }
}

/// The cluster of exactly that name in a list. `None` only where the list proves its absence.
pub fn pick<'a>(listing: &'a Listing<Cluster>, name: &ClusterName) -> Result<Option<&'a Cluster>> {
    let location = name.location.as_deref();
    let is_it = |cluster: &&Cluster| {
        cluster.name == name.name && location.is_none_or(|l| l == cluster.location())
    };
    let matches: Vec<&Cluster> = listing.items.iter().filter(is_it).collect();
    let gaps = listing.gaps(location).join(", ");
    match matches[..] {
        [] if gaps.is_empty() => Ok(None),
        [] => bail!(
            Problem::passing(format!(
                "cannot tell whether {name} exists: GKE has no answer from {gaps}"
            ))
            .hint("give the cluster's location")
        ),
        [cluster] => {
            if location.is_none() && !gaps.is_empty() {
                let place = cluster.location();
                log::warn(format_args!("taking {name} in {place}; GKE has no answer from {gaps}"));
            }
            Ok(Some(cluster))
        }
        _ => {
            let places: Vec<&str> = matches.iter().map(|cluster| cluster.location()).collect();
            bail!(
                Problem::failed(format!(
                    "{name} is ambiguous: there is one in {}",
                    places.join(" and one in ")
                ))
                .hint("give the cluster's location")
            )
        }
    }
}
