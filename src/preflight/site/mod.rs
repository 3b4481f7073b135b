//! The plan as GKE will see it: clusters, their pools and their networks, linked to each other.

mod cluster;
mod names;
mod networks;
mod overview;
mod pool;

use foldhash::HashMap;

pub use cluster::{Cluster, RangeUse};
pub use names::{Name, is_zone, region};
pub use networks::{Claim, Claimant, ranges_of};
pub use pool::{Origin, Pool};

use self::names::Names;
use self::networks::Networks;
use self::overview::Overview;
use super::live::Answers;
use crate::terraform::plan::{Action, Known, Link, Plan, Resource, Unknown, Value};

pub const CLUSTER: &str = "google_container_cluster";
pub const POOL: &str = "google_container_node_pool";
pub const NETWORK: &str = "google_compute_network";
pub const SUBNET: &str = "google_compute_subnetwork";
pub const PEERING: &str = "google_compute_network_peering";
pub const ACCOUNT: &str = "google_service_account";
pub const DEFAULT_ACCOUNTS: &str = "google_project_default_service_accounts";
pub const PROJECT: &str = "google_project";

pub struct Site<'a> {
    pub plan: &'a Plan,
    pub answers: &'a Answers,
    kinds: HashMap<&'a str, Vec<&'a Resource>>,
    names: Names<'a>,
    /// For each resource, the ones that it belongs to, with their types.
    links: Vec<Vec<(&'static str, Link)>>,
    /// The separate pools of each cluster, deleted ones too.
    members: HashMap<usize, Vec<&'a Resource>>,
    networks: Networks<'a>,
    /// The clusters that have each workload pool.
    workload_pools: HashMap<&'a str, Vec<&'a Resource>>,
    overview: Overview<'a>,
}

impl<'a> Site<'a> {
    pub fn new(plan: &'a Plan, answers: &'a Answers) -> Self {
        let mut kinds: HashMap<_, Vec<_>> = HashMap::default();
        plan.resources.iter().for_each(|it| kinds.entry(it.kind.as_str()).or_default().push(it));
        let links = vec![Vec::new(); plan.resources.len()];
        let (names, members, networks, workload_pools, overview) = Default::default();
        let mut site = Site {
            plan,
            answers,
            kinds,
            names,
            links,
            members,
            networks,
            workload_pools,
            overview,
        };
        site.names = Names::new(&site);
        for resource in &plan.resources {
            site.connect(resource);
        }
        site.networks = Networks::new(&site);
        site.overview = Overview::new(&site);
        site
    }

    /// Notes what a resource belongs to.
    fn connect(&mut self, resource: &'a Resource) {
        let (value, kind) = (self.latest(resource), resource.kind.as_str());
        let attributes: &[_] = match kind {
            POOL => &[("cluster", CLUSTER)],
            CLUSTER => &[("subnetwork", SUBNET), ("network", NETWORK)],
            SUBNET => &[("network", NETWORK)],
            _ => &[],
        };
        for &(attribute, to) in attributes {
            let Some(link) = self.follow(value, attribute, to) else { continue };
            self.links[resource.id].push((to, link));
            if kind == POOL {
                self.members.entry(link.id).or_default().push(resource);
            }
        }
        if kind == CLUSTER
            && let Ok(name) = cluster::workload_pool(value)
        {
            self.workload_pools.entry(name).or_default().push(resource);
        }
    }

    pub fn of_kind(&self, kind: &str) -> impl Iterator<Item = &'a Resource> + use<'a, '_> {
        self.kinds.get(kind).into_iter().flatten().copied()
    }

    /// The resources and data sources of a type that are there after the apply.
    pub fn remaining(&self, kind: &str) -> impl Iterator<Item = Value<'a>> + use<'a, '_> {
        let remaining = self.of_kind(kind).filter(|it| it.action != Action::Delete);
        remaining.map(|resource| self.plan.value(resource))
    }

    pub fn clusters(&'a self) -> impl Iterator<Item = Cluster<'a>> {
        let managed = self.remaining(CLUSTER).filter(|value| !value.resource.is_data);
        managed.map(|value| Cluster { site: self, value })
    }

    pub fn separate_pools(&'a self) -> impl Iterator<Item = Pool<'a>> {
        self.remaining(POOL).map(|value| Pool::separate(self, value))
    }

    pub fn clusters_with_workload_pool(&self, name: &str) -> &[&'a Resource] {
        self.workload_pools.get(name).map_or(&[], Vec::as_slice)
    }

    /// The resource of type `kind` that `from` belongs to.
    pub fn linked(&self, from: &Resource, kind: &'static str) -> Known<Value<'a>> {
        let link = self.link(from, kind).ok_or_else(|| {
            let noun = kind.rsplit('_').next().unwrap_or(kind);
            Unknown(format!("its {noun} is not in the plan, or cannot be told from the others"))
        })?;
        let value = self.trusting(link);
        match value.resource.action {
            Action::Read => Err(Unknown(format!("{} is read at apply", value.resource.address))),
            _ => Ok(value),
        }
    }

    fn link(&self, from: &Resource, kind: &str) -> Option<Link> {
        self.links[from.id].iter().find(|(own, _)| *own == kind).map(|&(_, link)| link)
    }

    pub fn trusting(&self, link: Link) -> Value<'a> {
        if link.guessed {
            self.plan.assume("a reference that the plan does not spell out means what it seems to");
        }
        self.plan.value(&self.plan.resources[link.id])
    }

    /// Notes the doubt in a finding that rests on a block being absent.
    pub fn rely_on_absence(&self, block: Value) {
        // These supply ids and names, on which hardly any block is conditional.
        let linked = [CLUSTER, POOL, NETWORK, SUBNET, ACCOUNT];
        if block.could_be_dynamic() && self.plan.has_pending_input_besides(&linked) {
            self.plan.assume("no dynamic block supplies it during the apply");
        }
    }

    /// As it will be, or as it was if it is deleted.
    fn latest(&self, resource: &'a Resource) -> Value<'a> {
        let value = self.plan.value(resource);
        if resource.action == Action::Delete { value.old() } else { value }
    }
}
