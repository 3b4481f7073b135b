//! What holds for the plan as a whole. It is worked out once, as rules ask for each resource.

use foldhash::{HashMap, HashSet};

use super::{ACCOUNT, CLUSTER, DEFAULT_ACCOUNTS, POOL, PROJECT, Site};
use crate::terraform::plan::{BlockId, Known, Link, Resource, Unknown, Value};

#[derive(Default)]
pub struct Overview<'a> {
    /// A new pool that could belong to any cluster.
    stray_pool: Option<&'a Resource>,
    /// For a block of clusters, a link from a new pool that may have picked the wrong instance.
    guesses: HashMap<BlockId, Link>,
    /// The first policy that may remove the default accounts: anywhere, and in each project.
    first_removal: Option<Value<'a>>,
    removals: HashMap<Option<&'a str>, Value<'a>>,
    new_projects: HashSet<&'a str>,
    has_unnamed_account: bool,
}

impl<'a> Overview<'a> {
    pub fn new(site: &Site<'a>) -> Self {
        let mut overview = Self::default();
        let created = |kind| site.remaining(kind).filter(|it| it.resource.is_new());
        for pool in created(POOL) {
            match site.link(pool.resource, CLUSTER) {
                Some(link) if link.guessed => {
                    let block = site.plan.resources[link.id].block_id();
                    overview.guesses.extend(block.map(|block| (block, link)));
                }
                None if pool.get("cluster").text().is_err() => {
                    overview.stray_pool.get_or_insert(pool.resource);
                }
                _ => {}
            }
        }
        for policy in site.remaining(DEFAULT_ACCOUNTS) {
            if matches!(policy.get("action").text(), Ok("DELETE" | "DISABLE") | Err(_)) {
                overview.first_removal.get_or_insert(policy);
                overview.removals.entry(site.project(policy)).or_insert(policy);
            }
        }
        let projects = created(PROJECT).filter_map(|it| it.get("project_id").text().ok());
        overview.new_projects = projects.collect();
        overview.has_unnamed_account =
            created(ACCOUNT).any(|it| it.get("account_id").text().is_err());
        overview
    }
}

impl<'a> Site<'a> {
    /// Notes the doubt in a finding that rests on the plan showing all of a cluster's pools.
    pub fn rely_on_all_pools_of(&self, cluster: &Resource) -> Known<()> {
        if let Some(Resource { address, .. }) = self.overview.stray_pool {
            return Err(Unknown(format!("the plan does not show the cluster of {address}")));
        }
        if let Some(&link) = cluster.block_id().and_then(|block| self.overview.guesses.get(&block))
        {
            self.trusting(link);
        }
        Ok(())
    }

    /// A policy that may delete or disable a project's default accounts, and whether it is
    /// surely that project's.
    pub fn removal_of_default_accounts(
        &self,
        project: Option<&'a str>,
    ) -> Option<(Value<'a>, bool)> {
        let Overview { first_removal, removals, .. } = &self.overview;
        let unsure = |policy: Option<Value<'a>>| policy.map(|policy| (policy, false));
        match removals.get(&project) {
            _ if project.is_none() => unsure(*first_removal),
            Some(&own) => Some((own, true)),
            None => unsure(removals.get(&None).copied()),
        }
    }

    pub fn creates_project(&self, id: &str) -> bool {
        self.overview.new_projects.contains(id)
    }

    /// Whether the apply creates a service account whose name the plan does not show.
    pub fn creates_unnamed_account(&self) -> bool {
        self.overview.has_unnamed_account
    }
}
