//! A report as text, for a person or for GitHub Actions.

use std::collections::BTreeMap;

use super::{Finding, Report, Severity};
use crate::system::log::{ASIDE, BAD, BUSY, STRONG};

pub fn text(report: &Report) -> String {
    let mut text = String::new();
    for alike in report.findings.chunk_by(differ_only_in_address) {
        let Finding { rule, severity, message, fix, .. } = &alike[0];
        let style = match severity {
            Severity::Error => BAD,
            Severity::Warning => BUSY,
            Severity::Note => ASIDE,
        };
        let (severity, fix) = (severity.name(), fix.replace('\n', "\n    "));
        for Finding { address, .. } in alike {
            text += &format!("{style}{severity}[{rule}]{style:#} {STRONG}{address}{STRONG:#}\n");
        }
        text += &format!("  {message}\n  fix:\n    {fix}\n\n");
    }
    for ((address, reason), rules) in unchecked(report) {
        text += &format!("{ASIDE}unchecked[{rules}]{ASIDE:#} {address}: {reason}\n");
    }
    let gap = if report.unchecked.is_empty() { "" } else { "\n" };
    format!("{text}{gap}{}\n", summary(report))
}

/// As the instances of one block often do.
fn differ_only_in_address(a: &Finding, b: &Finding) -> bool {
    (a.rule, a.severity, &a.message, &a.fix) == (b.rule, b.severity, &b.message, &b.fix)
}

/// Workflow commands, which GitHub shows as annotations.
pub fn github(report: &Report) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let command = |level: &str, title: String, message: String| {
        let title = data(&title).replace(':', "%3A").replace(',', "%2C");
        format!("::{level} title={title}::{}\n", data(&message))
    };
    let mut text = String::new();
    for Finding { rule, severity, address, message, fix } in &report.findings {
        let level = if *severity == Severity::Note { "notice" } else { severity.name() };
        text += &command(level, rule.to_string(), format!("{address}: {message}\n\n{fix}"));
    }
    // One annotation for all of them, as GitHub shows only ten of each level.
    let unchecked = unchecked(report).into_iter();
    let lines =
        unchecked.map(|((address, reason), rules)| format!("{address}: {reason} ({rules})"));
    if !report.unchecked.is_empty() {
        text += &command("notice", "unchecked".into(), lines.collect::<Vec<_>>().join("\n"));
    }
    format!("{text}{}\n", summary(report))
}

/// The rules that each address and reason held up.
fn unchecked(report: &Report) -> BTreeMap<(&str, &str), String> {
    let mut groups = BTreeMap::new();
    for entry in &report.unchecked {
        let rules: &mut String = groups.entry((&*entry.address, &*entry.reason)).or_default();
        rules.extend([if rules.is_empty() { "" } else { ", " }, entry.rule]);
    }
    groups
}

fn summary(report: &Report) -> String {
    let counts = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
        let count = report.findings.iter().filter(|it| it.severity == severity).count();
        format!("{count} {}{}", severity.name(), if count == 1 { "" } else { "s" })
    });
    format!("{}, {} unchecked", counts.join(", "), report.unchecked.len())
}
