//! Reading a resource's attributes, each of which is known, unset or unknown.

use super::json::Json;
use super::{Action, Plan, Resource};

/// Blocks that the Google provider never fills in, so that only a `dynamic` one can be unknown.
const NEVER_COMPUTED: &[&str] = &[
    "additional_ip_ranges_config",
    "additional_pod_ranges_config",
    "autoscaling",
    "cidr_blocks",
    "dns_config",
    "maintenance_exclusion",
    "network_policy",
    "private_cluster_config",
    "resource_limits",
];

/// Why the plan cannot answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unknown(pub String);

pub type Known<T> = Result<T, Unknown>;

/// What a conclusion rests on, gathered from every value that was read on the way to it.
#[derive(Debug, Default, Clone)]
pub struct Reads {
    pub secret: bool,
    /// The resources in which a value that was read is changing.
    pub changed: Vec<usize>,
    /// Something that the plan makes likely, but does not prove.
    pub assumption: Option<&'static str>,
}

/// What the configuration has at the same place.
#[derive(Clone, Copy)]
enum Written<'a> {
    Body(&'a Json),
    Blocks(&'a [Json]),
    Expression(&'a Json),
    Omitted,
    /// In a `dynamic` block, or in a plan that lacks its configuration.
    Hidden,
}

#[derive(Clone, Copy)]
pub struct Value<'a> {
    plan: &'a Plan,
    pub resource: &'a Resource,
    name: &'a str,
    after: &'a Json,
    before: &'a Json,
    written: Written<'a>,
    secret: bool,
}

impl Plan {
    /// The resource as it will be.
    pub fn value<'a>(&'a self, resource: &'a Resource) -> Value<'a> {
        let body = resource.block.as_ref().map(|block| Written::Body(&block.expressions));
        let (after, secret) = resource.after.revealed();
        let (before, written) = (&resource.before, body.unwrap_or(Written::Hidden));
        Value { plan: self, resource, name: "its value", after, before, written, secret }
    }

    /// What has been read since the last call.
    pub fn take_reads(&self) -> Reads {
        self.reads.take()
    }

    /// Runs `work` without its reads counting.
    pub fn unobserved<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = self.reads.take();
        let result = work();
        self.reads.replace(before);
        result
    }

    pub fn has_read_a_secret(&self) -> bool {
        self.reads.borrow().secret
    }

    pub fn has_read_a_change_in(&self, resource: &Resource) -> bool {
        // Callers ask right after reading, so the search ends soon where it succeeds.
        resource.is_written()
            && self.reads.borrow().changed.iter().rev().any(|&id| id == resource.id)
    }

    pub fn assume(&self, assumption: &'static str) {
        self.reads.borrow_mut().assumption = Some(assumption);
    }
}

impl<'a> Value<'a> {
    /// Follows a dotted path, taking the first of each list of blocks on the way.
    pub fn get(self, path: &'a str) -> Self {
        Value { name: path, ..path.split('.').fold(self, Self::field) }
    }

    /// An attribute, or a key of a map, whose name may hold dots.
    pub fn field(self, key: &str) -> Self {
        let is_list = |json: &Json| matches!(json.revealed().0, Json::List(_));
        let of_blocks = matches!(self.written, Written::Blocks(_));
        let listed = is_list(self.after) || is_list(self.before) || of_blocks;
        let body = if listed { self.item(0) } else { self };
        let written = match body.written {
            Written::Body(json) => match json.get(key) {
                None if NEVER_COMPUTED.contains(&key) => Written::Hidden,
                None => Written::Omitted,
                Some(Json::List(blocks)) => Written::Blocks(blocks),
                Some(expression) => Written::Expression(expression),
            },
            other => other,
        };
        body.descend(written, |json| json.get(key))
    }

    fn item(self, index: usize) -> Self {
        let count = self.after.items().len();
        let written = match self.written {
            Written::Blocks(blocks) if blocks.len() == count && index < count => {
                Written::Body(&blocks[index])
            }
            Written::Blocks(_) => Written::Hidden,
            // A block that is planned but not written came from a `dynamic` block.
            Written::Omitted if count > 0 => Written::Hidden,
            other => other,
        };
        self.descend(written, |json| json.items().get(index))
    }

    fn descend(self, written: Written<'a>, child: impl Fn(&'a Json) -> Option<&'a Json>) -> Self {
        let (after, secret) = match self.after {
            Json::Unknown => (self.after, false),
            known => child(known).unwrap_or(&Json::Null).revealed(),
        };
        let (before, was_secret) = self.before.revealed();
        let secret = self.secret || secret || was_secret;
        Value { after, before: child(before).unwrap_or(&Json::Null), written, secret, ..self }
    }

    /// The value as it is now, before the apply.
    pub fn old(self) -> Self {
        if self.resource.action == Action::Keep {
            return self;
        }
        let (after, secret) = self.before.revealed();
        Value { after, secret: self.secret || secret, written: Written::Hidden, ..self }
    }

    pub fn is_changing(self) -> bool {
        match self.resource.action {
            Action::Keep => false,
            Action::Update => self.after != self.before.revealed().0,
            _ => true,
        }
    }

    /// The expression that gives the value, where the plan shows one.
    pub(super) fn expression(self) -> Option<&'a Json> {
        if let Written::Expression(expression) = self.written { Some(expression) } else { None }
    }

    /// Whether the configuration has it, other than in a `dynamic` block.
    pub fn is_written(self) -> bool {
        !matches!(self.written, Written::Omitted | Written::Hidden)
    }

    fn read(self) -> Known<&'a Json> {
        let mut reads = self.plan.reads.borrow_mut();
        reads.secret |= self.secret;
        if self.is_changing() && reads.changed.last() != Some(&self.resource.id) {
            reads.changed.push(self.resource.id);
        }
        match self.after {
            Json::Unknown if self.is_left_to_the_provider() => Ok(&Json::Null),
            Json::Unknown => Err(Unknown(format!("{} is not known until apply", self.name))),
            known => Ok(known),
        }
    }

    /// On create, an optional attribute that is omitted or null is planned as unknown too.
    fn is_left_to_the_provider(self) -> bool {
        self.resource.is_new()
            && match self.written {
                Written::Omitted => true,
                Written::Expression(expression) => self.plan.is_settled(self.resource, expression),
                _ => false,
            }
    }

    /// Whether it looks omitted, as a `dynamic` block with an unknown `for_each` would too.
    pub fn could_be_dynamic(self) -> bool {
        *self.after == Json::Unknown && matches!(self.written, Written::Omitted)
    }

    pub fn is_set(self) -> Known<bool> {
        Ok(*self.read()? != Json::Null)
    }

    /// Empty when unset.
    pub fn text(self) -> Known<&'a str> {
        Ok(self.read()?.text().unwrap_or(""))
    }

    /// Like Terraform, this and `flag` also take the value as a string.
    pub fn number(self) -> Known<Option<i64>> {
        Ok(match self.read()? {
            Json::Number(number) => Some(*number as i64),
            other => other.text().and_then(|text| text.parse().ok()),
        })
    }

    pub fn flag(self) -> Known<Option<bool>> {
        Ok(match self.read()? {
            Json::Bool(flag) => Some(*flag),
            other => other.text().and_then(|text| text.parse().ok()),
        })
    }

    pub fn is_on(self) -> Known<bool> {
        Ok(self.flag()? == Some(true))
    }

    /// A map's keys, which are known even where its values are not.
    pub fn keys(self) -> Known<impl Iterator<Item = &'a str>> {
        Ok(self.read()?.entries().map(|(key, _)| key))
    }

    pub fn items(self) -> Known<Vec<Value<'a>>> {
        // Not a read, as it is the items that matter, unless there are none.
        let count = match self.after.items().len() {
            0 => self.read()?.items().len(),
            count => count,
        };
        Ok((0..count).map(|index| self.item(index)).collect())
    }
}
