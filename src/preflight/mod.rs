//! Checks of a Terraform plan.

pub mod cidr;
pub mod docs;
mod hcl;
pub mod live;
pub mod render;
mod rule;
mod rules;
mod site;

use serde::Serialize;

use self::live::Answers;
pub use self::rule::Severity;
use self::rule::{Check, Rule, Verdict};
pub use self::rules::reads_values_of;
use self::site::{Pool, Site};
use crate::system::text;
use crate::terraform::plan::{Action, Plan, Resource, Unknown};

#[derive(Debug, Serialize)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub address: String,
    pub message: String,
    pub fix: String,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Unchecked {
    pub rule: &'static str,
    pub address: String,
    pub reason: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    /// The most severe first.
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
}

/// Every rule's name, live ones too.
pub fn rule_ids() -> impl Iterator<Item = &'static str> {
    rules::offline().chain(rules::LIVE).map(|rule| rule.id)
}

/// Applies the rules that need only the plan.
pub fn check(plan: &Plan, ignored: &[String]) -> Report {
    let mut report = Report::default();
    report.apply(rules::offline(), &Site::new(plan, &Answers::default()), ignored);
    report
}

impl Report {
    pub fn fails(&self, is_strict: bool) -> bool {
        let least = if is_strict { Severity::Warning } else { Severity::Error };
        self.findings.iter().any(|finding| finding.severity >= least)
    }

    fn apply(
        &mut self,
        rules: impl Iterator<Item = &'static Rule>,
        site: &Site,
        ignored: &[String],
    ) {
        let plan = site.plan;
        plan.take_reads();
        let rules = rules.filter(|rule| !ignored.iter().any(|id| id == rule.id));
        let checks = rules.flat_map(|rule| rule.checks.iter().map(move |check| (rule, check)));
        let mut parts: Vec<_> =
            checks.map(|(rule, check)| (rule, check, Self::default())).collect();
        // All the checks see one subject before the next, so a huge plan is not read from main
        // memory once for each rule.
        let check_pool = |parts: &mut [(&'static Rule, &Check, Self)], pool: Pool| {
            for (rule, check, part) in parts {
                if let Check::Pool(check) = check {
                    part.record(plan, rule, pool.resource, pool.naming_it(check(pool)));
                }
            }
        };
        for cluster in site.clusters() {
            for (rule, check, part) in &mut parts {
                if let Check::Cluster(check) = check {
                    part.record(plan, rule, cluster.resource, check(cluster));
                }
            }
            cluster.own_pools().into_iter().flatten().for_each(|pool| check_pool(&mut parts, pool));
        }
        site.separate_pools().for_each(|pool| check_pool(&mut parts, pool));
        for (rule, check, mut part) in parts {
            let mut each = |subjects: &mut dyn Iterator<Item = _>, check: fn(&Site, _) -> _| {
                subjects.for_each(|it| part.record(plan, rule, it, check(site, plan.value(it))));
            };
            match *check {
                Check::Cluster(_) | Check::Pool(_) => {}
                Check::Resource(kinds, check) => {
                    let all = kinds.iter().flat_map(|kind| site.of_kind(kind));
                    each(&mut all.filter(|it| !it.is_data), check);
                }
                Check::Data(kind, check) => {
                    each(&mut site.of_kind(kind).filter(|it| it.is_data), check)
                }
                Check::New(check) => {
                    each(&mut plan.resources.iter().filter(|it| it.is_new()), check)
                }
            }
            self.findings.append(&mut part.findings);
            self.unchecked.append(&mut part.unchecked);
        }
        self.unchecked.dedup();
        self.findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    }

    /// Holds every rule to the same standard of proof, by what it read to reach its verdict.
    fn record(&mut self, plan: &Plan, rule: &'static Rule, subject: &Resource, verdict: Verdict) {
        let reads = plan.take_reads();
        let culprit = verdict.as_ref().ok().and_then(|fault| fault.as_ref()?.culprit);
        let subject = culprit.map_or(subject, |id| &plan.resources[id]);
        let is_its_doing = subject.is_data
            || !matches!(subject.action, Action::Keep | Action::Update)
            || reads.changed.contains(&subject.id);
        // GKE has already accepted whatever stays as it is.
        if !is_its_doing && reads.changed.is_empty() {
            return;
        }
        let address = || printable(&subject.address);
        match verdict {
            Ok(None) => {}
            Err(Unknown(reason)) => {
                let reason = text::one_line(&reason);
                self.unchecked.push(Unchecked { rule: rule.id, address: address(), reason });
            }
            Ok(Some(fault)) => {
                let is_proven = is_its_doing && reads.assumption.is_none();
                let most = if is_proven { rule.severity } else { Severity::Warning };
                let (facts, fix) = match reads.secret {
                    true => ("The values at fault are sensitive, and so not shown".into(), None),
                    false => (text::one_line(&fault.facts), fault.fix),
                };
                let assuming = reads.assumption.map(|it| format!(", assuming that {it}"));
                self.findings.push(Finding {
                    rule: rule.id,
                    severity: fault.severity.min(rule.severity).min(most),
                    address: address(),
                    message: format!(
                        "{facts}{}. {}",
                        assuming.unwrap_or_default(),
                        rule.why.text()
                    ),
                    fix: hcl::blocks(fix.as_deref().unwrap_or(rule.fix)),
                });
            }
        }
    }
}

fn printable(address: &str) -> String {
    address.replace(char::is_control, " ")
}
