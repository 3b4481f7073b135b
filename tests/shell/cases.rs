//! The texts of `cases.txt`. One suite checks them on gkehook, and the other on dash.

use crate::support::sandbox::Run;

pub struct Case {
    name: &'static str,
    pub text: &'static str,
    outcome: &'static str,
}

/// Fails with every case on which `run` disagrees with the file.
pub fn check(run: impl Fn(&Case) -> Run) {
    let cases: Vec<_> = include_str!("cases.txt").split("\n### ").skip(1).map(parse).collect();
    assert!(cases.len() > 40);
    let differences = cases.iter().filter_map(|case| {
        let Run { code, stdout, stderr } = run(case);
        let (name, expected, actual) = (case.name, case.outcome, format!("{code}\n{stdout}"));
        (actual != expected)
            .then(|| format!("{name}\n  expected {expected:?}\n       got {actual:?}\n{stderr}"))
    });
    let differences: String = differences.collect();
    assert!(differences.is_empty(), "{differences}");
}

fn parse(entry: &'static str) -> Case {
    let (name, rest) = entry.split_once('\n').unwrap();
    let (text, outcome) = rest.split_once("--- ").unwrap();
    Case { name, text, outcome }
}
