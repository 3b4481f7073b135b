//! The ways to name a cluster.

use std::fmt;

use anyhow::{Result, bail, ensure};

use crate::system::env;
use crate::system::problem::Problem;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClusterName {
    pub project: String,
    /// `None` until the cluster is found, if the user gave none.
    pub location: Option<String>,
    pub name: String,
}

impl ClusterName {
    /// `project` and `location` complete a bare name; a longer form carries its own.
    pub fn parse(text: &str, project: Option<&str>, location: Option<&str>) -> Result<Self> {
        let text = env::unquoted(text);
        if text.contains('/') {
            let Some((cluster, [])) = split_link(&segments(text)) else {
                bail!(
                    Problem::usage(format!("{text:?} is not a cluster's id or self link"))
                        .hint("an id looks like projects/P/locations/L/clusters/N")
                );
            };
            return Self::new(cluster.project, Some(cluster.location), cluster.name);
        }
        if let ["gke", project, location, name] = text.split('_').collect::<Vec<_>>()[..] {
            return Self::new(project, Some(location), name);
        }
        check("cluster name", text, &[])?;
        let Some(project) = project else {
            bail!(
                Problem::usage(format!("no project is set for the cluster {text}"))
                    .hint("pass --project, set GOOGLE_PROJECT, or give the cluster's full id")
            );
        };
        Self::new(project, location, text)
    }

    pub fn new(project: &str, location: Option<&str>, name: &str) -> Result<Self> {
        let location =
            location.map(env::unquoted).filter(|location| !matches!(*location, "" | "-"));
        Ok(Self {
            // Old projects have a domain in front, as in `example.com:web`.
            project: check("project", project, &['.', ':'])?,
            location: location.map(|location| check("location", location, &[])).transpose()?,
            name: check("cluster name", name, &[])?,
        })
    }
}

impl fmt::Display for ClusterName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{}/{location}/{}", self.project, self.name),
            None => write!(f, "{}/{}", self.project, self.name),
        }
    }
}

/// The cluster in an id, a self link or an operation's target.
pub struct Link<'a> {
    pub project: &'a str,
    pub location: &'a str,
    pub name: &'a str,
}

pub fn segments(link: &str) -> Vec<&str> {
    link.trim_end_matches('/').split('/').skip_while(|&segment| segment != "projects").collect()
}

/// The cluster that a link's segments start with, and the segments after it.
pub fn split_link<'a, 'b>(segments: &'b [&'a str]) -> Option<(Link<'a>, &'b [&'a str])> {
    match segments {
        ["projects", project, "locations" | "zones", location, "clusters", name, rest @ ..] => {
            Some((Link { project, location, name }, rest))
        }
        _ => None,
    }
}

fn check(what: &str, text: &str, also: &[char]) -> Result<String> {
    let text = env::unquoted(text);
    ensure!(!text.is_empty(), Problem::usage(format!("the {what} is empty")));
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    ensure!(
        text.len() <= 100
            && text.starts_with(is_plain)
            && text.chars().all(|c| is_plain(c) || c == '-' || also.contains(&c)),
        Problem::usage(format!("{text:?} is not a valid {what}"))
            .hint("it has lower-case letters, digits and hyphens, and starts with no hyphen")
    );
    Ok(text.to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_form_names_the_same_cluster(
            p in "([a-z]{2,5}\\.com:)?[a-z][a-z0-9-]{5,12}",
            l in "[a-z]{2,6}-[a-z]{4}[1-9](-[a-c])?",
            n in "projects|clusters|[a-z][a-z0-9-]{0,20}",
        ) {
            let expected = ClusterName { project: p.clone(), location: Some(l.clone()), name: n.clone() };
            prop_assert_eq!(&ClusterName::parse(&n, Some(&p), Some(&l)).unwrap(), &expected);
            for text in [
                format!("projects/{p}/locations/{l}/clusters/{n}"),
                format!("\"projects/{p}/locations/{l}/clusters/{n}\"\r"),
                format!("https://container.googleapis.com/v1beta1/projects/{p}/zones/{l}/clusters/{n}"),
                format!("gke_{p}_{l}_{n}"),
            ] {
                prop_assert_eq!(&ClusterName::parse(&text, Some("other"), None).unwrap(), &expected);
            }
        }

        #[test]
        fn nothing_accepted_can_leave_its_url_segment(text in "(projects/|gke_)?[a-c/_.%?# é-]{0,12}") {
            if let Ok(cluster) = ClusterName::parse(&text, Some("p"), None) {
                prop_assert!(cluster.name.chars().all(|c| c.is_ascii_lowercase() || c == '-'));
            }
        }
    }
}
