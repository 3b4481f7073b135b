//! Where Google publishes the Cloud SDK for each platform.

use anyhow::Result;

use crate::system::problem::Problem;

const DOWNLOADS: &str = "https://dl.google.com/dl/cloudsdk/channels/rapid/downloads";
const OLD_RELEASES: &str = "https://storage.googleapis.com/cloud-sdk-release";

/// The addresses to try in turn, as old releases have another name and place. `os` and `arch` are
/// in the words of `std::env::consts`.
pub fn urls(version: Option<&str>, os: &str, arch: &str) -> Result<Vec<String>> {
    let platform = match (os, arch) {
        ("linux", "x86_64") => "linux-x86_64.tar.gz",
        ("linux", "aarch64") => "linux-arm.tar.gz",
        ("macos", "x86_64") => "darwin-x86_64.tar.gz",
        ("macos", "aarch64") => "darwin-arm.tar.gz",
        // Windows on Arm has no archive of its own, and emulates this one.
        ("windows", "x86_64" | "aarch64") => "windows-x86_64.zip",
        _ => {
            let message = format!("Google publishes no Cloud SDK for {os} on {arch}");
            return Err(Problem::failed(message).hint("name an archive with --url").into());
        }
    };
    let Some(version) = version else {
        return Ok(vec![format!("{DOWNLOADS}/google-cloud-cli-{platform}")]);
    };
    // Windows seldom has a Python, and this is the name that has always included one.
    let old_platform = platform.replace(".zip", "-bundled-python.zip");
    let old_name = format!("google-cloud-sdk-{version}-{old_platform}");
    let mut urls = vec![
        format!("{DOWNLOADS}/google-cloud-cli-{version}-{platform}"),
        format!("{DOWNLOADS}/{old_name}"),
        format!("{OLD_RELEASES}/{old_name}"),
    ];
    if os == "windows" {
        urls.rotate_left(1);
    }
    Ok(urls)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(version: Option<&str>, os: &str, arch: &str) -> Vec<String> {
        let urls = urls(version, os, arch).unwrap();
        urls.iter().map(|url| url.rsplit('/').next().unwrap().to_owned()).collect()
    }

    #[test]
    fn each_platform_has_its_archive() {
        for (os, arch, name) in [
            ("linux", "x86_64", "google-cloud-cli-500.0.0-linux-x86_64.tar.gz"),
            ("linux", "aarch64", "google-cloud-cli-500.0.0-linux-arm.tar.gz"),
            ("macos", "x86_64", "google-cloud-cli-500.0.0-darwin-x86_64.tar.gz"),
            ("macos", "aarch64", "google-cloud-cli-500.0.0-darwin-arm.tar.gz"),
            ("windows", "x86_64", "google-cloud-sdk-500.0.0-windows-x86_64-bundled-python.zip"),
            ("windows", "aarch64", "google-cloud-sdk-500.0.0-windows-x86_64-bundled-python.zip"),
        ] {
            assert_eq!(names(Some("500.0.0"), os, arch)[0], name);
        }
        assert!(urls(None, "freebsd", "x86_64").is_err());
    }

    #[test]
    fn the_latest_has_no_version_and_an_old_one_has_the_old_prefix() {
        assert_eq!(names(None, "linux", "x86_64"), ["google-cloud-cli-linux-x86_64.tar.gz"]);
        let old = names(Some("281.0.0"), "linux", "x86_64");
        assert_eq!(old[1], "google-cloud-sdk-281.0.0-linux-x86_64.tar.gz");
    }
}
