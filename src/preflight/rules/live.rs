use std::rc::Rc;

use serde_json::Value as Json;

use super::prelude::*;
use super::{accounts, networking};
use crate::google::versions::{self, Offer, Version};
use crate::preflight::live::Question;

pub const RULES: &[Rule] = &[
    Rule {
        id: "live-version",
        severity: Error,
        when: "A cluster's minor version is not on offer in its location and channel; a patch that is \
               not listed, or a pool's version, is a warning, as GKE accepts some for 90 days more",
        why: Late(&late::VERSION_NOT_OFFERED),
        fix: "# With program = [\"gkehook\", \"external\", \"versions\"]:\n\
              min_master_version = data.external.gke.result.version",
        sources: &[VERSIONING],
        checks: &[Check::Cluster(cluster_version), Check::Pool(pool_version)],
    },
    Rule {
        id: "live-account-missing",
        severity: Error,
        when: "The service account of new nodes does not exist",
        why: Late(&late::DEFAULT_ACCOUNT_GONE),
        fix: "node_config.service_account = google_service_account.nodes.email",
        sources: &["https://github.com/hashicorp/terraform-provider-google/issues/4435"],
        checks: &[
            Check::Pool(|pool| pool_account(pool, missing)),
            Check::Cluster(|cluster| automatic_account(cluster, missing)),
        ],
    },
    Rule {
        id: "live-account-disabled",
        severity: Error,
        when: "The service account of new nodes is disabled",
        why: Late(&late::NODES_NOT_REGISTERED),
        fix: "# Or run `gcloud iam service-accounts enable EMAIL`.\n\
              node_config.service_account = google_service_account.nodes.email",
        sources: &[TROUBLE_ISOLATION],
        checks: &[
            Check::Pool(|pool| pool_account(pool, disabled)),
            Check::Cluster(|cluster| automatic_account(cluster, disabled)),
        ],
    },
    Rule {
        id: "live-range",
        severity: Error,
        when: "A subnet outside the plan lacks a secondary range that a cluster or pool names",
        why: Late(&late::RANGE_NOT_FOUND),
        fix: networking::ADD_RANGE,
        sources: &[ALIAS_IPS],
        checks: &[
            Check::Cluster(|cluster| {
                worst(networking::wanted_by_cluster(cluster).map(|name| range(cluster, name)))
            }),
            Check::Pool(|pool| {
                networking::wanted_by_pool(pool)?.map_or(PASS, |name| range(pool.cluster()?, name))
            }),
        ],
    },
];

/// The project's answer, or `None` if there is no such thing.
fn ask(site: &Site, question: Question) -> Known<Option<Rc<Json>>> {
    // It would be in the request's log, and in any error.
    if site.plan.has_read_a_secret() {
        return Err(Unknown("the values to look up are sensitive".into()));
    }
    site.answers.get(question)
}

/// A project that exists already.
fn project<'a>(site: &Site<'a>, named: Option<&'a str>, holder: Value<'a>) -> Known<String> {
    let is_unset =
        || holder.get("project").is_set() == Ok(false) && !site.plan.sets_project(holder.resource);
    let project = named.or(site.answers.project.as_deref().filter(|_| is_unset()));
    let project = project.ok_or_else(|| Unknown("the plan does not show its project".into()))?;
    match site.creates_project(project) {
        true => Err(Unknown("its project does not exist yet".into())),
        false => Ok(project.to_owned()),
    }
}

/// A pool's project and location, which the long form of its cluster's name overrides.
fn place_of(pool: Pool<'_>) -> Name<'_> {
    let holder = pool.cluster().map_or(pool.site.plan.value(pool.resource), |it| it.value);
    pool.site.name_in(holder, holder.get("cluster").text().unwrap_or(""), CLUSTER)
}

fn offer<'a>(site: &Site<'a>, place: Name<'a>, holder: Value<'a>) -> Known<Offer> {
    let project = project(site, place.project, holder)?;
    let location = place.location.ok_or_else(|| Unknown("its location is not known".into()))?;
    let answer = ask(site, Question::Versions { project, location: location.into() })?;
    let offer = answer.and_then(|answer| serde::Deserialize::deserialize(&*answer).ok());
    let offer = offer.filter(|offer: &Offer| !offer.for_nodes().is_empty());
    offer.ok_or_else(|| Unknown("GKE lists no versions for its project and location".into()))
}

fn listed(wanted: Version, offered: &[Version], place: &str) -> Verdict {
    let has = |prefix| offered.iter().any(|version| version.starts_with(prefix));
    let minors = versions::releases(offered);
    match (has(wanted), has(wanted.release())) {
        (true, _) => PASS,
        (_, true) => warning(format!("{wanted} is no longer listed {place}")),
        _ => fault(format!("{wanted} is not on offer {place} (the minors are: {minors})")),
    }
}

fn cluster_version(cluster: Cluster) -> Verdict {
    let floor = cluster.get("min_master_version");
    let wanted = if floor.is_changing() { Version::parse(floor.text()?) } else { None };
    // A floor that the control plane has passed is never sent to GKE.
    let Some(wanted) = wanted.filter(|&wanted| cluster.version() == Ok(Some(wanted))) else {
        return PASS;
    };
    if !cluster.is_new()
        && Version::parse(cluster.get("master_version").old().text()?) == Some(wanted)
    {
        return PASS;
    }
    let channel = cluster.channel()?;
    let channel = Some(&*channel).filter(|name| !matches!(*name, "" | "UNSPECIFIED"));
    let offer = offer(cluster.site, cluster.site.name_in(*cluster, "", CLUSTER), *cluster)?;
    let offered = offer.for_control_plane(channel);
    if offered.is_empty() {
        return Err(Unknown("GKE lists no versions for its channel".into()));
    }
    listed(wanted, &offered, &channel.map_or("here".into(), |name| format!("in {name}")))
}

fn pool_version(pool: Pool) -> Verdict {
    let wanted = if pool.pin().is_changing() { pool.pinned_version()? } else { None };
    let control = pool.cluster().and_then(Cluster::version).unwrap_or(None);
    let Some(wanted) = wanted.filter(|&wanted| control != Some(wanted)) else { return PASS };
    let offered =
        offer(pool.site, place_of(pool), pool.site.plan.value(pool.resource))?.for_nodes();
    let fault = listed(wanted, &offered, "for nodes")?.map(|it| Fault { severity: Warning, ..it });
    with_fix(Ok(fault), "version = google_container_cluster.main.master_version")
}

type Judge = fn(&str, Option<&Json>) -> Verdict;

fn missing(email: &str, account: Option<&Json>) -> Verdict {
    fault_if(account.is_none(), format!("The account {email} does not exist"))
}

fn disabled(email: &str, account: Option<&Json>) -> Verdict {
    let is_disabled = account.is_some_and(|account| account["disabled"] == true);
    fault_if(is_disabled, format!("The account {email} is disabled"))
}

fn pool_account(pool: Pool, judge: Judge) -> Verdict {
    account(pool.site, pool.get(accounts::POOL_ACCOUNT), || place_of(pool).project, judge)
}

fn automatic_account(cluster: Cluster, judge: Judge) -> Verdict {
    if !accounts::provisions_nodes(cluster)? {
        return PASS;
    }
    let email = cluster.get(accounts::AUTOMATIC_ACCOUNT);
    account(cluster.site, email, || cluster.site.project(*cluster), judge)
}

fn account<'a>(
    site: &Site<'a>,
    value: Value<'a>,
    home: impl Fn() -> Option<&'a str>,
    judge: Judge,
) -> Verdict {
    let planned = accounts::planned_account(site, value);
    if !value.resource.is_new() || planned.is_some_and(|account| account.resource.is_written()) {
        return PASS;
    }
    let (mut email, holder) = (value.text()?, site.plan.value(value.resource));
    // Asked in any other project, IAM answers 403 for an account that is missing.
    let named = email.split_once('@').and_then(|it| it.1.strip_suffix(".iam.gserviceaccount.com"));
    let number = email.strip_suffix("-compute@developer.gserviceaccount.com");
    let project = match named.or(number) {
        Some(project_name) => project(site, Some(project_name), holder)?,
        None if email.contains('@') => "-".into(),
        None => project(site, home(), holder)?,
    };
    let answer;
    if matches!(email, "" | "default") {
        site.rely_on_absence(value);
        answer = ask(site, Question::Project { project: project.clone() })?;
        email = (answer.as_ref().and_then(|answer| answer["defaultServiceAccount"].as_str()))
            .ok_or_else(|| Unknown("Compute Engine names no default account".into()))?;
    }
    if named.is_some() && site.creates_unnamed_account() {
        site.plan.assume("this apply does not create it");
    }
    judge(email, ask(site, Question::Account { project, email: email.into() })?.as_deref())
}

fn range(cluster: Cluster, name: Value) -> Verdict {
    // The offline rule covers a subnet that the plan shows.
    if name.text() == Ok("") || cluster.subnet().is_ok() {
        return PASS;
    }
    let (site, name) = (cluster.site, name.text()?);
    let subnet = site.name_in(*cluster, cluster.get("subnetwork").text()?, SUBNET);
    let (Some(region), false) = (subnet.location, subnet.name.is_empty()) else {
        return Err(Unknown("the plan does not show its subnet".into()));
    };
    let project = project(site, subnet.project, *cluster)?;
    let question = Question::Subnet { project, region: region.into(), name: subnet.name.into() };
    let found = ask(site, question)?.filter(|answer| answer["name"].is_string());
    let found =
        found.ok_or_else(|| Unknown(format!("the subnet {} was not found", subnet.name)))?;
    let ranges = found["secondaryIpRanges"].as_array().into_iter().flatten();
    let present: Vec<&str> = ranges.filter_map(|range| range["rangeName"].as_str()).collect();
    match present.contains(&name) {
        true => PASS,
        false => networking::missing_range(&format!("The subnet {}", subnet.name), name, &present),
    }
}
