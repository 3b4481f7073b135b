//! Deleting an object that the cluster made, to make room for Terraform's own.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use serde_json::{Value, json};

use super::client::{Client, Status, is_absent};
use super::discovery;
use super::resource::KindName;
use crate::system::http::Method;
use crate::system::problem::Problem;
use crate::wait::{self, Deadline, Settings, Snapshot, Source, Target, Verdict};

const FINALIZER_POLL: Duration = Duration::from_millis(250);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Absent,
    /// It has the label `maintained_by=terraform`.
    Kept,
    Deleted,
}

pub async fn delete(
    client: &Client,
    namespace: &str,
    kind: &KindName,
    name: &str,
    deadline: Deadline,
) -> Result<Fate> {
    let resolve = async || discovery::resolve(client, kind).await;
    let resource = wait::retry(&format!("looking up the kind {kind}"), deadline, resolve).await?;
    let mut path = resource.path(Some(namespace));
    path.push(name);
    let label = format!("{}/{name} in {namespace}", resource.label());
    let object = Object { client, path, name, label };
    let doing = format!("deleting {}", object.label);
    let (fate, lingering) = wait::retry(&doing, deadline, async || object.delete().await).await?;
    if let Some(uid) = lingering {
        let settings = Settings { deadline, stable: Duration::ZERO, interval: FINALIZER_POLL };
        wait::until_ready(Departure { object, uid }, settings).await?;
    }
    Ok(fate)
}

struct Object<'a> {
    client: &'a Client,
    path: Vec<&'a str>,
    name: &'a str,
    label: String,
}

impl Object<'_> {
    async fn metadata(&self) -> Result<Option<Value>> {
        let reply = self.client.get(&self.path).await?;
        if is_absent(&reply, self.name) {
            return Ok(None);
        }
        let reply = self.client.success(reply, &format!("read {}", self.label))?;
        let metadata = reply.json::<Value>()?.get_mut("metadata").map(Value::take);
        let is_it = |metadata: &Value| metadata["name"] == self.name && metadata["uid"].is_string();
        Ok(Some(metadata.filter(is_it).ok_or_else(|| reply.foreign())?))
    }

    /// One try. Also gives the uid of a deleted object that finalizers may still hold.
    async fn delete(&self) -> Result<(Fate, Option<Value>)> {
        let Some(metadata) = self.metadata().await? else { return Ok((Fate::Absent, None)) };
        if metadata["labels"]["maintained_by"] == "terraform" {
            return Ok((Fate::Kept, None));
        }
        // The server refuses if the object has been replaced or relabelled since we read it.
        let options = json!({
            "apiVersion": "v1",
            "kind": "DeleteOptions",
            "propagationPolicy": "Background",
            "preconditions": {
                "uid": metadata["uid"],
                "resourceVersion": metadata["resourceVersion"],
            },
        });
        let request = self.client.request(Method::DELETE, &self.path)?.json(&options);
        let reply = self.client.send(request).await?;
        if is_absent(&reply, self.name) {
            return Ok((Fate::Absent, None));
        }
        if reply.status == 409 {
            bail!(Problem::passing(format!("{} keeps changing", self.label)));
        }
        let reply = self.client.success(reply, &format!("delete {}", self.label))?;
        if Status::of(&reply).is_some() {
            return Ok((Fate::Deleted, None));
        }
        ensure!(reply.json::<Value>()?["metadata"]["uid"] == metadata["uid"], reply.foreign());
        Ok((Fate::Deleted, Some(metadata["uid"].clone())))
    }
}

/// As `kubectl delete` waits: until the object is gone, or another has its name.
struct Departure<'a> {
    object: Object<'a>,
    uid: Value,
}

impl Source for Departure<'_> {
    type Output = ();

    fn goal(&self) -> String {
        format!("{} to be gone", self.object.label)
    }

    async fn look(&mut self) -> Result<Snapshot> {
        let verdict = match self.object.metadata().await?.filter(|now| now["uid"] == self.uid) {
            None => Verdict::Ready,
            Some(now) => Verdict::Pending(match now.get("finalizers") {
                Some(finalizers) => format!("it is held by the finalizers {finalizers}"),
                None => "it is still terminating".into(),
            }),
        };
        Ok(Target::new(&self.object.label, verdict).into())
    }

    fn output(self) {}
}
