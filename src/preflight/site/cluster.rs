//! What a cluster's attributes add up to, in any version of the provider.

use std::ops::Deref;

use foldhash::HashSet;

use super::{Origin, Pool, SUBNET, Site, is_zone};
use crate::google::versions::Version;
use crate::terraform::plan::{Action, Known, Unknown, Value};

#[derive(Clone, Copy)]
pub struct Cluster<'a> {
    pub site: &'a Site<'a>,
    pub value: Value<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RangeUse {
    Pods,
    Services,
}

impl RangeUse {
    pub fn label(self) -> &'static str {
        if self == Self::Pods { "Pod range" } else { "Services range" }
    }

    pub fn name_attribute(self) -> &'static str {
        match self {
            Self::Pods => "ip_allocation_policy.cluster_secondary_range_name",
            Self::Services => "ip_allocation_policy.services_secondary_range_name",
        }
    }

    pub fn block_attribute(self) -> &'static str {
        match self {
            Self::Pods => "ip_allocation_policy.cluster_ipv4_cidr_block",
            Self::Services => "ip_allocation_policy.services_ipv4_cidr_block",
        }
    }
}

impl<'a> Deref for Cluster<'a> {
    type Target = Value<'a>;

    fn deref(&self) -> &Value<'a> {
        &self.value
    }
}

pub fn workload_pool(cluster: Value<'_>) -> Known<&str> {
    // Provider 3.90 has both names, and leaves the unused one unknown.
    let names = ["workload_pool", "identity_namespace"];
    let [new, old] = names.map(|name| cluster.get("workload_identity_config").get(name).text());
    if old.as_ref().is_ok_and(|name| !name.is_empty()) || new == Ok("") { old } else { new }
}

impl<'a> Cluster<'a> {
    pub fn is_new(self) -> bool {
        self.resource.is_new()
    }

    pub fn is_autopilot(self) -> Known<bool> {
        self.get("enable_autopilot").is_on()
    }

    pub fn has_private_nodes(self) -> Known<bool> {
        self.get("private_cluster_config.enable_private_nodes").is_on()
    }

    pub fn has_dataplane_v2(self) -> Known<bool> {
        let provider = self.get("datapath_provider").text()?;
        Ok(provider.eq_ignore_ascii_case("ADVANCED_DATAPATH") || self.is_autopilot()?)
    }

    pub fn has_workload_identity(self) -> Known<bool> {
        let has_block = !self.get("workload_identity_config").items()?.is_empty();
        Ok(has_block && workload_pool(self.value) != Ok("") || self.is_autopilot()?)
    }

    /// Empty if the configuration names none, and GKE is to choose.
    pub fn channel(self) -> Known<String> {
        Ok(self.get("release_channel.channel").text()?.to_uppercase())
    }

    /// The control plane's version after the apply, or `None` if GKE is to choose a current one.
    pub fn version(self) -> Known<Option<Version>> {
        let floor = self.get("min_master_version");
        let parse =
            |value: Value| Ok(Version::parse(value.text()?).filter(|it| it.minor().is_some()));
        if self.is_new() {
            return parse(floor);
        }
        let running = parse(self.get("master_version").old())?;
        // The provider upgrades only when the floor changes, and never goes down.
        match floor.is_changing() && floor.is_set()? {
            true => Ok(parse(floor)?.map(|floor| running.map_or(floor, |it| it.max(floor)))),
            false => Ok(running),
        }
    }

    pub fn is_routes_based(self) -> Known<bool> {
        let policy = self.get("ip_allocation_policy");
        match self.get("networking_mode").text()? {
            "" if policy.is_set()? || self.is_autopilot()? => Ok(false),
            "" if self.get("cluster_ipv4_cidr").is_set()? => Ok(true),
            // Before provider 5.0, which added this attribute, the default was routes.
            "" if !self.get("deletion_protection").is_set()? => {
                self.site.rely_on_absence(policy);
                Ok(true)
            }
            mode => Ok(mode == "ROUTES"),
        }
    }

    pub fn location(self) -> Known<&'a str> {
        self.site.location(self.value).ok_or_else(|| Unknown("its location is not known".into()))
    }

    /// How many zones have nodes.
    pub fn zones(self) -> Known<u64> {
        let listed = self.get("node_locations").items()?.len() as u64;
        Ok(match (is_zone(self.location()?), listed) {
            (true, _) => listed + 1,
            (false, 0) => 3,
            (false, _) => listed,
        })
    }

    pub fn default_max_pods(self) -> Known<i64> {
        let count = self.get("default_max_pods_per_node").number()?;
        Ok(count.filter(|&count| count > 0).unwrap_or(110))
    }

    pub fn subnet(self) -> Known<Value<'a>> {
        self.site.linked(self.resource, SUBNET)
    }

    /// The CIDR of the subnet's secondary range of that name, if it has one.
    pub fn secondary_range(self, name: &str) -> Known<Option<Value<'a>>> {
        let mut unknown = None;
        for range in self.subnet()?.get("secondary_ip_range").items()? {
            match range.get("range_name").text() {
                Ok(own) if own == name => return Ok(Some(range.get("ip_cidr_range"))),
                Ok(_) => {}
                Err(reason) => unknown = Some(reason),
            }
        }
        unknown.map_or(Ok(None), Err)
    }

    /// A CIDR or a bare size; empty where GKE is to choose, or the name is wrong.
    pub fn range(self, usage: RangeUse) -> Known<&'a str> {
        let (name, block) = (self.get(usage.name_attribute()), self.get(usage.block_attribute()));
        match (name.text(), block.text()) {
            (_, Ok(block)) if !block.is_empty() => Ok(block),
            (Ok(""), block) => block,
            (name, _) => self.secondary_range(name?)?.map_or(Ok(""), Value::text),
        }
    }

    /// Every pool that it has during or after the apply, as far as the plan shows.
    pub fn pools(self) -> Known<Vec<Pool<'a>>> {
        let remaining = self.members().filter(|it| it.resource.action != Action::Delete);
        let mut pools = self.own_pools()?;
        pools.retain(|pool| pool.origin != Origin::Default || self.is_new());
        pools.extend(remaining.map(|value| Pool::separate(self.site, value)));
        Ok(pools)
    }

    /// The default pool, or the inline ones.
    pub fn own_pools(self) -> Known<Vec<Pool<'a>>> {
        // Only sorting pools out, which must not count as what a rule has read.
        self.site.plan.unobserved(|| {
            if self.is_autopilot()? {
                return Ok(Vec::new());
            }
            let pool = |origin, value| Pool { site: self.site, origin, value };
            let mut listed = self.get("node_pool").items()?;
            let has_default = match self.is_new() {
                true => listed.is_empty(),
                false => self.get("node_config").is_changing(),
            };
            // The state lists the separate pools too.
            if !self.is_new() {
                let name = |value: Value<'a>| value.get("name").old().text().ok();
                let separate: HashSet<_> = self.members().filter_map(name).collect();
                listed.retain(|it| !it.get("name").text().is_ok_and(|it| separate.contains(it)));
            }
            let default = has_default.then(|| pool(Origin::Default, self.value));
            Ok(listed.into_iter().map(|value| pool(Origin::Inline, value)).chain(default).collect())
        })
    }

    fn members(self) -> impl Iterator<Item = Value<'a>> {
        let members = self.site.members.get(&self.resource.id).into_iter().flatten();
        members.map(move |resource| self.site.plan.value(resource))
    }
}
