//! The manual's pages and their fenced snippets.

use std::path::PathBuf;

use super::lab::repository;

pub fn pages() -> Vec<(PathBuf, String)> {
    let docs =
        std::fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain(["README.md", "CHANGELOG.md"].map(|name| repository().join(name)));
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Each snippet of every page, with its language.
pub fn all_snippets() -> Vec<(String, String)> {
    let in_page = |(_, page): (PathBuf, String)| -> Vec<(String, String)> {
        let fenced = page.split("\n```").skip(1).step_by(2);
        fenced
            .map(|block| block.split_once('\n').unwrap())
            .map(|(kind, text)| (kind.into(), format!("{text}\n")))
            .collect()
    };
    pages().into_iter().flat_map(in_page).collect()
}

pub fn snippets(language: &str) -> Vec<String> {
    let found = all_snippets().into_iter().filter(|(kind, _)| kind == language);
    let found: Vec<String> = found.map(|(_, text)| text).collect();
    assert!(!found.is_empty(), "the manual has no {language} snippet");
    found
}

/// A generated page is as the code would write it. `UPDATE_DOCS=1` writes it.
#[track_caller]
pub fn assert_current(page: &str, generated: &str) {
    let path = repository().join(page);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == generated;
    assert!(is_current, "{page} is stale: run `UPDATE_DOCS=1 cargo test`");
}
