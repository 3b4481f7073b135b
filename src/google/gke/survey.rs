//! Keeps what is known of some clusters in one project fresh, on few requests.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Result, bail};
use futures_util::future::try_join_all;
use tokio::time::Instant;

use super::client::{Gke, VIEWER, pick};
use super::model::{Cluster, Listing, Operation};
use super::name::ClusterName;
use super::readiness::{Goal, Sighting};
use crate::google::api::Answer;
use crate::system::log;
use crate::wait::Verdict;

/// Polls between looks at what does not block, which may yet fail.
const POLLS_PER_FULL_LOOK: u32 = 16;
/// Two replies further apart than this are not one look.
const MOST_SKEW: Duration = Duration::from_secs(1);

pub struct Survey<'a> {
    gke: Gke<'a>,
    project: String,
    pub names: Vec<ClusterName>,
    /// One for each name.
    clusters: Vec<Option<Cluster>>,
    /// Only those of our clusters.
    operations: Listing<Operation>,
    seen_running: HashSet<String>,
    may_list_clusters: bool,
    may_list_operations: bool,
    /// Since the last full look; `None` while one is owed.
    polls: Option<u32>,
}

impl<'a> Survey<'a> {
    pub fn new(gke: Gke<'a>, project: &str) -> Self {
        Self {
            gke,
            project: project.to_owned(),
            names: Vec::new(),
            clusters: Vec::new(),
            operations: Listing::of(Vec::new()),
            seen_running: HashSet::new(),
            may_list_clusters: true,
            may_list_operations: true,
            polls: None,
        }
    }

    pub fn sighting(&self, index: usize) -> Sighting<'_> {
        let name = &self.names[index];
        Sighting {
            cluster: self.clusters[index].as_ref(),
            operations: self.operations.items.iter().filter(|op| belongs(op, name)).collect(),
            operation_gaps: self.operations.gaps(name.location.as_deref()),
            seen_running: &self.seen_running,
        }
    }

    /// Polls only what blocks. Any change, and so any end of the wait, brings a full look.
    pub async fn refresh(&mut self, goal: Goal) -> Result<()> {
        // Taken, so that an error part-way leaves a full look owed.
        if let Some(polls) = self.polls.take().filter(|&polls| polls + 1 < POLLS_PER_FULL_LOOK)
            && self.is_pending(goal)
        {
            let before: Vec<Verdict> = self.verdicts(goal).collect();
            self.poll(goal, polls).await?;
            if self.verdicts(goal).eq(before) {
                self.polls = Some(polls + 1);
                return Ok(());
            }
        }
        self.look_at_both().await?;
        if self.verdicts(goal).any(|verdict| verdict.is_failed()) {
            // An operation may have mended the cluster between the two replies.
            self.refresh_clusters().await?;
        }
        self.polls = Some(0);
        Ok(())
    }

    fn verdicts(&self, goal: Goal) -> impl Iterator<Item = Verdict> {
        (0..self.names.len()).map(move |index| self.sighting(index).verdict(goal))
    }

    fn is_pending(&self, goal: Goal) -> bool {
        let verdicts: Vec<Verdict> = self.verdicts(goal).collect();
        !verdicts.iter().any(Verdict::is_failed) && !verdicts.iter().all(Verdict::is_ready)
    }

    /// One request. Where statuses and operations both block, they take turns.
    async fn poll(&mut self, goal: Goal, turn: u32) -> Result<()> {
        let status_blocks = (0..self.names.len())
            .any(|index| !self.sighting(index).blocking_statuses(goal.until).is_empty());
        let unfinished: Vec<usize> = (0..self.operations.items.len())
            .filter(|&index| !self.operations.items[index].is_done())
            .collect();
        if status_blocks && (unfinished.is_empty() || turn.is_multiple_of(2)) {
            return self.refresh_clusters().await;
        }
        // The list has every operation of the last weeks, so one that blocks alone is read alone.
        if let [index] = unfinished[..]
            && let Answer::Found(fresh) =
                self.gke.operation(&self.project, &self.operations.items[index]).await?
            && fresh.name == self.operations.items[index].name
        {
            self.operations.items[index] = fresh;
            return Ok(());
        }
        let operations = self.read_operations().await?;
        self.take_operations(operations);
        Ok(())
    }

    async fn look_at_both(&mut self) -> Result<()> {
        let (clusters, operations) =
            tokio::join!(timed(self.read_clusters()), timed(self.read_operations()));
        // The cluster's error comes first: it is the one that the user asked about.
        let (clusters_at, operations_at) = (clusters.1, operations.1);
        self.take_clusters(clusters.0?);
        self.take_operations(operations.0?);
        if operations_at > clusters_at + MOST_SKEW {
            self.refresh_clusters().await?;
        } else if clusters_at > operations_at + MOST_SKEW {
            let operations = self.read_operations().await?;
            self.take_operations(operations);
        }
        Ok(())
    }

    async fn refresh_clusters(&mut self) -> Result<()> {
        let clusters = self.read_clusters().await?;
        self.take_clusters(clusters);
        Ok(())
    }

    /// The one location that all the clusters are known to be in.
    fn location(&self) -> Option<&str> {
        let first = self.names.first()?.location.as_deref()?;
        self.names.iter().all(|name| name.location.as_deref() == Some(first)).then_some(first)
    }

    /// The clusters, and whether a list of them was refused.
    async fn read_clusters(&self) -> Result<(Vec<Option<Cluster>>, bool)> {
        let located: Option<Vec<(&ClusterName, &str)>> =
            self.names.iter().map(|name| Some((name, name.location.as_deref()?))).collect();
        let mut was_refused = false;
        if located.is_none() || self.names.len() > 1 && self.may_list_clusters {
            match self.gke.clusters(&self.project, self.location()).await? {
                Answer::Found(listing) => {
                    let clusters = self.names.iter().map(|name| Ok(pick(&listing, name)?.cloned()));
                    return Ok((clusters.collect::<Result<_>>()?, false));
                }
                Answer::Denied(_) if located.is_some() => was_refused = true,
                Answer::Denied(problem) | Answer::NotFound(problem) => bail!(problem),
            }
        }
        let gets =
            located.into_iter().flatten().map(|(name, location)| self.gke.get(name, location));
        Ok((try_join_all(gets).await?, was_refused))
    }

    fn take_clusters(&mut self, (clusters, was_refused): (Vec<Option<Cluster>>, bool)) {
        self.may_list_clusters &= !was_refused;
        for (name, cluster) in self.names.iter_mut().zip(&clusters) {
            // One that is being deleted may come back in another location.
            if let Some(cluster) =
                cluster.as_ref().filter(|c| c.status != "STOPPING" && !c.location().is_empty())
            {
                name.location.get_or_insert_with(|| cluster.location().to_owned());
            }
        }
        self.clusters = clusters;
    }

    /// `None` for a caller who may not read them.
    async fn read_operations(&self) -> Result<Option<Listing<Operation>>> {
        if !self.may_list_operations {
            return Ok(None);
        }
        match self.gke.operations(&self.project, self.location()).await? {
            Answer::Denied(_) => Ok(None),
            answer => answer.found().map(Some),
        }
    }

    fn take_operations(&mut self, listing: Option<Listing<Operation>>) {
        self.may_list_operations = listing.is_some();
        self.operations = listing.unwrap_or_else(|| {
            log::warn(format_args!(
                "cannot list the operations of {}, so only statuses count; \
                 container.operations.list, in {VIEWER}, allows it",
                self.project
            ));
            Listing::of(Vec::new())
        });
        let ours: HashSet<&str> = self.names.iter().map(|name| name.name.as_str()).collect();
        self.operations
            .items
            .retain(|op| op.cluster().is_some_and(|(_, name)| ours.contains(name)));
        let unfinished = self.operations.items.iter().filter(|operation| !operation.is_done());
        self.seen_running.extend(unfinished.map(|operation| operation.name.clone()));
    }
}

fn belongs(operation: &Operation, cluster: &ClusterName) -> bool {
    operation.target_link.contains(&cluster.name)
        && operation.cluster().is_some_and(|(location, name)| {
            name == cluster.name && cluster.location.as_deref().is_none_or(|own| own == location)
        })
}

async fn timed<T>(work: impl Future<Output = T>) -> (T, Instant) {
    (work.await, Instant::now())
}
