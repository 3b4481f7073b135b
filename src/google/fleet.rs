//! Reaching a fleet's member through Connect Gateway.

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::Value;

use super::api::Google;
use super::endpoint::Endpoint;
use super::gke::ClusterName;
use crate::kubernetes::{direct, kubeconfig, yaml};
use crate::system::http::Url;
use crate::system::problem::Problem;
use crate::system::{env, text};
use crate::wait::{self, Deadline};

const GATEWAY_ROLE: &str = "roles/gkehub.gatewayReader";

/// As [`ClusterName::parse`], and also a membership's id or its context's name.
pub fn parse_name(text: &str, project: Option<&str>, place: Option<&str>) -> Result<ClusterName> {
    match env::unquoted(text).trim_start_matches('/').split(['/', '_']).collect::<Vec<_>>()[..] {
        [.., "projects", project, "locations", place, "memberships", name]
        | ["connectgateway", project, place, name] => ClusterName::new(project, Some(place), name),
        _ => ClusterName::parse(text, project, place),
    }
}

pub async fn endpoint(google: &Google, name: &ClusterName, deadline: Deadline) -> Result<Endpoint> {
    let attempt = async || {
        let (number, location) =
            tokio::try_join!(project_number(google, &name.project), location(google, name))?;
        generate(google, name, &number, &location).await
    };
    wait::retry(&format!("reading the membership {name}"), deadline, attempt).await
}

async fn project_number(google: &Google, project: &str) -> Result<String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Project {
        project_number: String,
    }
    if project.bytes().all(|byte| byte.is_ascii_digit()) {
        return Ok(project.to_owned());
    }
    let url = google.url("cloudresourcemanager", &["v1", "projects", project])?;
    let doing = format!("read the number of the project {project}");
    Ok(google.get::<Project>(url, &doing, "roles/browser").await?.found()?.project_number)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Page {
    resources: Vec<Value>,
    unreachable: Vec<String>,
    next_page_token: String,
}

async fn location(google: &Google, wanted: &ClusterName) -> Result<String> {
    if let Some(location) = &wanted.location {
        return Ok(location.clone());
    }
    let path = ["v1", "projects", &wanted.project, "locations", "-", "memberships"];
    let doing = format!("list the memberships of {}", wanted.project);
    let (mut page, mut members) = (Page::default(), Vec::new());
    let give_location = "give the membership's location with --location";
    loop {
        let mut url = google.url("gkehub", &path)?;
        if !page.next_page_token.is_empty() {
            url.query_pairs_mut().append_pair("pageToken", &page.next_page_token);
        }
        page = google.get(url, &doing, "roles/gkehub.viewer").await?.found()?;
        if !page.unreachable.is_empty() {
            let message = format!("cannot {doing}: no answer from {}", page.unreachable.join(", "));
            bail!(Problem::passing(message).hint(give_location));
        }
        let ids = page.resources.iter().filter_map(|each| each["name"].as_str());
        members.extend(ids.filter_map(|id| parse_name(id, None, None).ok()));
        if page.next_page_token.is_empty() {
            break;
        }
    }
    let matching = members.iter().filter(|member| member.name == wanted.name);
    match matching.filter_map(|member| member.location.as_deref()).collect::<Vec<_>>()[..] {
        [location] => Ok(location.to_owned()),
        [] => {
            let nearest = text::nearest(&wanted.name, members.iter().map(|each| &*each.name));
            let hint = nearest.map(|name| format!("the nearest name is {name}"));
            let problem = Problem::failed(format!("{wanted}: the membership does not exist"));
            bail!(problem.hint(hint.as_deref().unwrap_or("check the fleet's host project")))
        }
        ref several => {
            let message = format!("{wanted} is ambiguous: it is in {}", several.join(" and "));
            bail!(Problem::failed(message).hint(give_location))
        }
    }
}

async fn generate(
    google: &Google,
    name: &ClusterName,
    number: &str,
    location: &str,
) -> Result<Endpoint> {
    #[derive(Deserialize)]
    struct Generated {
        kubeconfig: String,
    }
    let method = format!("{}:generateCredentials", name.name);
    let path = ["v1", "projects", number, "locations", location, "memberships", &method];
    let url = regional(google.url("connectgateway", &path)?, location)?;
    let doing = format!("reach the membership {name} through Connect Gateway");
    let reply: Generated = google.get(url, &doing, GATEWAY_ROLE).await?.found()?;
    let unusable = format!("cannot {doing}: its reply names no https:// server");
    Ok(endpoint_in(&reply.kubeconfig).ok_or(Problem::passing(unusable))?)
}

/// Takes the name and the server. Its user would call gcloud's plugin.
fn endpoint_in(encoded: &str) -> Option<Endpoint> {
    let config = Value::Object(kubeconfig::parse(&direct::from_base64(encoded)?).ok()?);
    let cluster = &config["clusters"][0]["cluster"];
    Some(Endpoint {
        context: yaml::text(&config["contexts"][0]["name"])?,
        server: yaml::text(&cluster["server"]).filter(|url| url.starts_with("https://"))?,
        ca: yaml::text(&cluster["certificate-authority-data"]),
        proxy_url: None,
    })
}

/// Each region has its own host. An override that names any other host is taken as it is.
fn regional(mut url: Url, location: &str) -> Result<Url> {
    if let Some(host) = url.host_str().filter(|host| host.starts_with("connectgateway."))
        && location != "global"
    {
        url.set_host(Some(&format!("{location}-{host}")))?;
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_region_has_its_own_host() {
        let host = |url: &str, place| regional(url.parse().unwrap(), place).unwrap().to_string();
        let global = "https://connectgateway.googleapis.com/v1";
        assert_eq!(host(global, "global"), global);
        assert_eq!(host(global, "us-east1"), "https://us-east1-connectgateway.googleapis.com/v1");
        assert_eq!(host("http://127.0.0.1:9/v1", "us-east1"), "http://127.0.0.1:9/v1");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_form_names_the_same_membership(
            p in "[a-z][a-z0-9-]{5,12}", l in "global|[a-z]{2,6}-[a-z]{4}1", m in "[a-z][a-z0-9-]{0,9}",
        ) {
            let id = format!("projects/{p}/locations/{l}/memberships/{m}");
            let bare = parse_name(&m, Some(&p), Some(&l)).unwrap();
            for text in [format!("//gkehub.googleapis.com/{id}"), id, format!("connectgateway_{p}_{l}_{m}")] {
                prop_assert_eq!(&parse_name(&text, Some("other"), None).unwrap(), &bare);
            }
        }
    }
}
