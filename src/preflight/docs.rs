//! The text of `docs/rules.md`.

use super::rule::{Rule, Why};
use super::{hcl, rules};
use crate::google::late_errors;

const INTRODUCTION: &str = "\
# Rules of `preflight`

<!-- Generated from src/preflight/rules. To refresh: UPDATE_DOCS=1 cargo test rules_page -->

Each rule shows the most severe finding that it can give. [preflight.md](preflight.md) says when a
finding is less severe than that. `--ignore RULE` drops a rule.
";

pub fn rules_page() -> String {
    let mut page = INTRODUCTION.to_owned();
    for (title, rules) in rules::GROUPS.iter().chain([&("With `--live`", rules::LIVE)]) {
        page += &format!("\n## {title}\n");
        page.extend(rules.iter().map(section));
    }
    page += "\n## Errors that `wait gke` explains\n\n| GKE says | Hint |\n|---|---|\n";
    for error in late_errors::ALL {
        page += &format!("| {} | {} |\n", phrases(error.phrases), error.advice());
    }
    page
}

fn section(rule: &Rule) -> String {
    let Rule { id, severity, when, why, fix, sources, .. } = rule;
    let mut sources: Vec<String> = sources.iter().map(|url| format!("<{url}>")).collect();
    if let Why::Late(error) = why {
        sources.push(format!("GKE's error {}", phrases(error.phrases)));
    }
    format!(
        "\n### `{id}`\n\n**{}**: {when}. {}\n\n```terraform\n{}\n```\n\nSource: {}\n",
        severity.name(),
        why.text(),
        hcl::blocks(fix),
        sources.join("; ")
    )
}

fn phrases(phrases: &[&str]) -> String {
    phrases.iter().map(|phrase| format!("`{phrase}`")).collect::<Vec<_>>().join(" or ")
}
