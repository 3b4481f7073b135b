//! Asking a server which kinds it serves.

use anyhow::Result;
use futures_util::{StreamExt, stream};
use serde::Deserialize;

use super::client::Client;
use super::resource::{KindName, Resource, api_path, is_built_in_group, join_api};
use crate::system::problem::Problem;

/// Servers from 1.27 on can describe every group in one reply.
const ALL_AT_ONCE: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,\
    application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json";
const GROUPS_AT_A_TIME: usize = 16;

/// The kinds that a name may stand for, in kubectl's order of preference.
#[derive(Default)]
pub struct Catalog {
    resources: Vec<Resource>,
    /// The add-on APIs that are registered but do not answer.
    broken: Vec<String>,
}

impl Catalog {
    /// Reads only the groups that `name` may be in.
    pub async fn read(client: &Client, name: &KindName) -> Result<Self> {
        if let (Some(group), Some(version)) = (&name.group, &name.version) {
            let resources = served(client, group, version).await?.unwrap_or_default();
            return Ok(Self { resources, broken: Vec::new() });
        }
        let (core, named) = tokio::try_join!(groups(client, "api"), groups(client, "apis"))?;
        let apis = core.into_iter().chain(named);
        let apis: Vec<Api> = apis.filter(|api| name.may_be_in(&api.group, &api.version)).collect();
        let reads = apis.into_iter().map(|Api { group, version, resources }| async move {
            let resources = match resources {
                Some(resources) => Ok(resources),
                None => served(client, &group, &version).await.map(Option::unwrap_or_default),
            };
            (group, version, resources)
        });
        let mut reads = stream::iter(reads).buffered(GROUPS_AT_A_TIME);
        let mut catalog = Self::default();
        while let Some((group, version, resources)) = reads.next().await {
            match resources {
                Ok(resources) => catalog.resources.extend(resources),
                // Without this group, the name might be taken for another group's kind.
                Err(error) if is_built_in_group(&group) => return Err(error),
                Err(_) => catalog.broken.push(join_api(&group, &version)),
            }
            // Later groups cannot win, and a broken one may take long to say so.
            if catalog.find(name).is_some() {
                break;
            }
        }
        Ok(catalog)
    }

    pub fn find(&self, name: &KindName) -> Option<&Resource> {
        self.resources.iter().find(|resource| name.names(resource))
    }

    /// What to tell someone whose `name` was not found.
    pub fn advice(&self, name: &KindName) -> String {
        let spellings =
            self.resources.iter().flat_map(|each| each.aliases.iter().chain([&each.plural]));
        let wanted = name.name.to_ascii_lowercase();
        let nearest = crate::system::text::nearest(&wanted, spellings.map(String::as_str));
        let mut advice = "install its CustomResourceDefinition, or check the spelling".to_owned();
        advice.extend(nearest.map(|nearest| format!("; the nearest kind is {nearest}")));
        if !self.broken.is_empty() {
            advice += &format!("; these APIs do not answer: {}", self.broken.join(", "));
        }
        advice
    }
}

/// The resource that `name` stands for, with no request for a common kind.
pub async fn resolve(client: &Client, name: &KindName) -> Result<Resource> {
    if let Some(resource) = name.usual_resource() {
        return Ok(resource);
    }
    let catalog = Catalog::read(client, name).await?;
    catalog.find(name).cloned().ok_or_else(|| {
        let problem = Problem::failed(format!("{} has no kind called {name}", client.name()));
        problem.hint(catalog.advice(name)).into()
    })
}

/// The kinds of one API, or `None` if the server does not have it.
pub async fn served(client: &Client, group: &str, version: &str) -> Result<Option<Vec<Resource>>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct List {
        group_version: String,
        resources: Option<Vec<Entry>>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Entry {
        name: String,
        kind: String,
        namespaced: bool,
        singular_name: Option<String>,
        short_names: Option<Vec<String>>,
    }
    let reply = client.get(&api_path(group, version)).await?;
    if reply.status == 404 && !reply.body.trim_ascii_start().starts_with(b"<") {
        return Ok(None);
    }
    let api = join_api(group, version);
    let reply = client.success(reply, &format!("read the API {api}"))?;
    let list: List = reply.json()?;
    anyhow::ensure!(list.group_version == api, reply.foreign());
    let entries = list.resources.unwrap_or_default();
    let kinds = entries.iter().filter(|entry| !entry.name.contains('/')).map(|entry| Resource {
        group: group.to_owned(),
        version: version.to_owned(),
        kind: entry.kind.clone(),
        plural: entry.name.clone(),
        aliases: entry.short_names.iter().flatten().chain(&entry.singular_name).cloned().collect(),
        namespaced: entry.namespaced,
        has_status: entries
            .iter()
            .any(|each| each.name.strip_suffix("/status") == Some(&entry.name)),
    });
    Ok(Some(kinds.collect()))
}

/// One version of a group.
struct Api {
    group: String,
    version: String,
    /// `None` where they have to be asked for.
    resources: Option<Vec<Resource>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Root {
    kind: String,
    #[serde(default)]
    items: Vec<Group>,
    #[serde(default)]
    groups: Vec<Group>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Group {
    name: String,
    metadata: GroupMetadata,
    /// The preferred one comes first.
    versions: Vec<GroupVersion>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GroupMetadata {
    name: String,
}

#[derive(Deserialize)]
struct GroupVersion {
    version: String,
    resources: Option<Vec<Described>>,
    freshness: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Described {
    resource: String,
    response_kind: Option<ResponseKind>,
    scope: String,
    singular_resource: String,
    short_names: Vec<String>,
    subresources: Vec<Subresource>,
}

#[derive(Deserialize)]
struct ResponseKind {
    kind: String,
}

#[derive(Deserialize)]
struct Subresource {
    subresource: String,
}

async fn groups(client: &Client, root: &str) -> Result<Vec<Api>> {
    let reply = client.send(client.get_as(&[root], ALL_AT_ONCE)?).await?;
    let reply = client.success(reply, "discover the server's APIs")?;
    let Root { kind, items, groups } = reply.json()?;
    let groups = match kind.as_str() {
        "APIGroupDiscoveryList" => items,
        "APIGroupList" => groups,
        "APIVersions" => {
            return Ok(vec![Api { group: String::new(), version: "v1".into(), resources: None }]);
        }
        _ => return Err(reply.foreign().into()),
    };
    let apis = groups.into_iter().flat_map(|Group { name, metadata, versions }| {
        let group = if name.is_empty() { metadata.name } else { name };
        versions.into_iter().map(move |each| each.into_api(&group))
    });
    Ok(apis.collect())
}

impl GroupVersion {
    fn into_api(self, group: &str) -> Api {
        let Self { version, resources, freshness } = self;
        let resource = |each: Described| {
            Some(Resource {
                group: group.to_owned(),
                version: version.clone(),
                kind: each.response_kind?.kind,
                plural: each.resource,
                aliases: [each.short_names, vec![each.singular_resource]].concat(),
                namespaced: each.scope == "Namespaced",
                has_status: each.subresources.iter().any(|sub| sub.subresource == "status"),
            })
        };
        let resources = resources.filter(|_| freshness.as_deref() != Some("Stale"));
        let resources = resources.map(|all| all.into_iter().filter_map(resource).collect());
        Api { group: group.to_owned(), version, resources }
    }
}
