//! A scripted program in the place of gcloud, kubectl or any other child, on every OS.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use serde_json::Value;

use super::sandbox::{Sandbox, built_path};

pub struct StandIn {
    pub path: PathBuf,
}

impl StandIn {
    /// Puts a program at `relative` (such as `bin/gcloud`). `stand_in_program.rs` explains `rules`.
    pub fn new(sandbox: &Sandbox, relative: &str, rules: Value) -> Self {
        let built = built_path().with_file_name("examples").join(format!("stand-in{EXE_SUFFIX}"));
        assert!(built.exists(), "build it first: cargo build --example stand-in");
        sandbox.write(&format!("{relative}.rules"), rules.to_string());
        let path = sandbox.path(&format!("{relative}{EXE_SUFFIX}"));
        // A copy could be "text file busy" while another test's thread forks.
        #[cfg(unix)]
        duct::cmd!("cp", &built, &path).run().unwrap();
        #[cfg(windows)]
        std::fs::copy(&built, &path).unwrap();
        Self { path }
    }

    /// As `new`, but on Windows the program at `relative` is a `.cmd` file, as gcloud is.
    pub fn batch(sandbox: &Sandbox, relative: &str, rules: Value) -> Self {
        if !cfg!(windows) {
            return Self::new(sandbox, relative, rules);
        }
        let stand_in = Self::new(sandbox, &format!("{relative}-inner"), rules);
        let call = format!("@\"{}\" %*\r\n@exit /b %errorlevel%\r\n", stand_in.path.display());
        sandbox.write(&format!("{relative}.cmd"), call);
        stand_in
    }

    /// Each run so far: `args`, `env`, `cwd`, `stdin` and `files`.
    pub fn calls(&self) -> Vec<Value> {
        let log = std::fs::read_to_string(self.path.with_extension("calls")).unwrap_or_default();
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
