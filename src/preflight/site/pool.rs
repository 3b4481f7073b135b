//! A node pool, wherever it is written.

use std::ops::Deref;

use super::{CLUSTER, Cluster, Site};
use crate::google::versions::Version;
use crate::preflight::rule::Verdict;
use crate::terraform::plan::{Known, Unknown, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// A `google_container_node_pool`.
    Separate,
    /// A cluster's `node_pool` block.
    Inline,
    /// A cluster's own `node_config` and `initial_node_count`.
    Default,
}

#[derive(Clone, Copy)]
pub struct Pool<'a> {
    pub site: &'a Site<'a>,
    pub origin: Origin,
    pub value: Value<'a>,
}

impl<'a> Deref for Pool<'a> {
    type Target = Value<'a>;

    fn deref(&self) -> &Value<'a> {
        &self.value
    }
}

impl<'a> Pool<'a> {
    pub(super) fn separate(site: &'a Site<'a>, value: Value<'a>) -> Self {
        Self { site, origin: Origin::Separate, value }
    }

    pub fn is_new(self) -> bool {
        self.resource.is_new()
    }

    pub fn cluster(self) -> Known<Cluster<'a>> {
        let value = match self.origin {
            Origin::Separate => self.site.linked(self.resource, CLUSTER)?,
            _ => self.site.plan.value(self.resource),
        };
        Ok(Cluster { site: self.site, value })
    }

    pub fn name(self) -> Known<&'a str> {
        if self.origin == Origin::Default { Ok("default-pool") } else { self.get("name").text() }
    }

    /// Whether it is a default pool that goes as soon as the cluster is up.
    pub fn is_temporary(self) -> Known<bool> {
        Ok(self.origin != Origin::Separate
            && self.is_new()
            && self.cluster()?.get("remove_default_node_pool").is_on()?
            && self.name()? == "default-pool")
    }

    /// In capitals; empty for GKE's default, which is Linux with containerd.
    pub fn image(self) -> Known<String> {
        Ok(self.get("node_config.image_type").text()?.to_uppercase())
    }

    pub fn is_windows(self) -> Known<bool> {
        Ok(self.image()?.starts_with("WINDOWS"))
    }

    pub fn machine_type(self) -> Known<&'a str> {
        self.get("node_config.machine_type").text()
    }

    /// `n2` for `n2-standard-4`.
    pub fn machine_series(self) -> Known<&'a str> {
        Ok(self.machine_type()?.split('-').next().unwrap_or_default())
    }

    /// In today's words, with `SECURE` for provider 3.x's metadata concealment.
    pub fn metadata_mode(self) -> Known<&'a str> {
        let block = self.get("node_config.workload_metadata_config");
        match block.get("node_metadata").text() {
            Ok("GKE_METADATA_SERVER") => Ok("GKE_METADATA"),
            Ok("EXPOSE") => Ok("GCE_METADATA"),
            Ok("SECURE") => Ok("SECURE"),
            old => block.get("mode").text().and_then(|it| if it.is_empty() { old } else { Ok(it) }),
        }
    }

    /// The attribute that pins the nodes' version.
    pub fn pin(self) -> Value<'a> {
        self.get(if self.origin == Origin::Default { "node_version" } else { "version" })
    }

    pub fn pinned_version(self) -> Known<Option<Version>> {
        Ok(Version::parse(self.pin().text()?).filter(|version| version.minor().is_some()))
    }

    /// The nodes' version, or `None` if GKE is to choose a current one.
    pub fn version(self) -> Known<Option<Version>> {
        self.pinned_version()?.map_or_else(|| self.cluster()?.version(), |it| Ok(Some(it)))
    }

    /// The nodes' version, if it is 1.`minor` or later.
    pub fn version_from(self, minor: u32) -> Known<Option<Version>> {
        let version =
            self.version()?.ok_or_else(|| Unknown("GKE is to choose the version".into()))?;
        Ok(Some(version).filter(|version| version.minor() >= Some(minor)))
    }

    pub fn max_pods(self) -> Known<i64> {
        match self.get("max_pods_per_node").number()?.filter(|&count| count > 0) {
            Some(count) => Ok(count),
            None => self.cluster()?.default_max_pods(),
        }
    }

    pub fn zones(self) -> Known<u64> {
        match self.get("node_locations").items()?.len() as u64 {
            listed if listed > 0 && self.origin != Origin::Default => Ok(listed),
            _ => self.cluster()?.zones(),
        }
    }

    /// Says which pool a fault is in, where the address is only its cluster's.
    pub fn naming_it(self, verdict: Verdict) -> Verdict {
        let Some(mut fault) = verdict? else { return Ok(None) };
        match (self.origin, self.name()) {
            (Origin::Separate, _) => {}
            (Origin::Default, _) => fault.facts += " (in the cluster's default pool)",
            (_, Ok(name)) => fault.facts += &format!(" (in the node_pool block {name:?})"),
            (_, Err(_)) => fault.facts += " (in a node_pool block)",
        }
        Ok(Some(fault))
    }
}
