//! The rules of docs/architecture.md that a search of the source can check.

use std::path::Path;

use crate::support::lab::repository;

/// Top to bottom. A module imports only from lower layers.
const LAYERS: [&[&str]; 7] = [
    &["cli"],
    &["commands"],
    &["doctor", "preflight", "shell"],
    &["terraform", "google", "rancher"],
    &["kubernetes"],
    &["wait"],
    &["system"],
];

/// The code in a folder, without its unit tests.
fn source(folder: &Path) -> String {
    let text_of = |path: &Path| match path.is_dir() {
        true => source(path),
        false => std::fs::read_to_string(path)
            .unwrap()
            .split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .into(),
    };
    std::fs::read_dir(folder).unwrap().map(|entry| text_of(&entry.unwrap().path())).collect()
}

#[test]
fn imports_point_one_way() {
    for (depth, layer) in LAYERS.iter().enumerate() {
        for module in *layer {
            let code = source(&repository().join("src").join(module));
            for other in LAYERS[..=depth].concat().into_iter().filter(|other| other != module) {
                assert!(!code.contains(&format!("crate::{other}::")), "{module} imports {other}");
            }
            assert!(depth < 2 || !code.contains("clap::"), "{module} knows clap");
            let knows_platform = ["(windows)", "(unix)"].iter().any(|cfg| code.contains(cfg));
            assert!(*module == "system" || !knows_platform, "{module} has code for one platform");
        }
    }
}
