//! The cluster, user and context that gkehook writes, and how they join an existing document.

use anyhow::{Result, bail};
use serde_json::{Map, Value, json};

/// Every kubectl since 1.11 understands this version, and none needs `interactiveMode` with it.
pub const PLUGIN_API: &str = "client.authentication.k8s.io/v1beta1";

/// Fields that say how to connect or who to be. One left over from an earlier entry would turn
/// verification off, disable the plugin or act as someone else.
const CLUSTER_SETTINGS: &[&str] = &[
    "server",
    "certificate-authority",
    "certificate-authority-data",
    "insecure-skip-tls-verify",
    "tls-server-name",
    "proxy-url",
];
const USER_SETTINGS: &[&str] = &[
    "exec",
    "auth-provider",
    "token",
    "tokenFile",
    "username",
    "password",
    "client-certificate",
    "client-certificate-data",
    "client-key",
    "client-key-data",
    "as",
    "as-uid",
    "as-groups",
    "as-user-extra",
];

/// A cluster, a user and a context of one name.
#[derive(Debug, Clone)]
pub struct NewEntry {
    pub name: String,
    pub server: String,
    /// Base64 PEM. With none, the system's roots verify the server.
    pub ca: Option<String>,
    pub proxy_url: Option<String>,
    /// With none, the context keeps the one that it has.
    pub namespace: Option<String>,
    pub plugin: PluginCall,
}

/// The program that kubectl runs for a token.
#[derive(Debug, Clone)]
pub struct PluginCall {
    pub command: String,
    pub args: Vec<String>,
}

impl NewEntry {
    /// Adds this entry to a kubeconfig as its current context.
    pub(super) fn merge_into(&self, root: &mut Map<String, Value>) -> Result<()> {
        root.entry("apiVersion").or_insert(json!("v1"));
        root.entry("kind").or_insert(json!("Config"));

        let cluster = named(root, "cluster", &self.name, CLUSTER_SETTINGS)?;
        cluster.insert("server".into(), json!(self.server));
        let optional = [("certificate-authority-data", &self.ca), ("proxy-url", &self.proxy_url)];
        for (key, value) in optional {
            cluster.extend(value.as_ref().map(|value| (key.into(), json!(value))));
        }

        let context = named(root, "context", &self.name, &[])?;
        context.insert("cluster".into(), json!(self.name));
        context.insert("user".into(), json!(self.name));
        context.extend(self.namespace.as_ref().map(|name| ("namespace".into(), json!(name))));

        let exec = json!({
            "apiVersion": PLUGIN_API,
            "command": self.plugin.command,
            "args": self.plugin.args,
            "interactiveMode": "Never",
            "installHint": "Put gkehook on PATH, or run `gkehook credentials` again.",
        });
        named(root, "user", &self.name, USER_SETTINGS)?.insert("exec".into(), exec);
        root.insert("current-context".into(), json!(self.name));
        Ok(())
    }
}

/// The body of the `kind` called `name`, made if it is absent, without the fields in `replaced`.
fn named<'a>(
    root: &'a mut Map<String, Value>,
    kind: &str,
    name: &str,
    replaced: &[&str],
) -> Result<&'a mut Map<String, Value>> {
    let list = root.entry(format!("{kind}s")).or_insert(Value::Null);
    if list.is_null() {
        *list = json!([]);
    }
    let Value::Array(list) = list else { bail!("its `{kind}s` is not a list") };
    // kubectl refuses a file in which a name repeats.
    let mut seen = false;
    list.retain(|item| item["name"] != name || !std::mem::replace(&mut seen, true));
    let index = list.iter().position(|item| item["name"] == name).unwrap_or_else(|| {
        list.push(json!({ "name": name }));
        list.len() - 1
    });
    let body = &mut list[index][kind];
    if body.is_null() {
        *body = json!({});
    }
    let Value::Object(body) = body else { bail!("its {kind} {name} is not a map") };
    body.retain(|key, _| !replaced.contains(&key.as_str()));
    Ok(body)
}
