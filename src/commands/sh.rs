use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use crate::shell::{self, Dialect, Request};

/// Run POSIX shell text, with no shell installed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook sh 'mkdir -p out && gcloud version > out/version.txt'")]
pub struct Args {
    /// Put this folder first on PATH; may be repeated, the first given coming first
    #[arg(long, value_name = "DIR")]
    path: Vec<std::ffi::OsString>,
    /// What a released wait-for-cluster.sh waits for, in place of a ready cluster
    #[arg(long, value_name = "GOAL", value_parser = ["ready", "usable", "idle", "deleted"])]
    until: Option<String>,
    /// Follow bash where it differs from /bin/sh, as in `echo -e` and `{a,b}`
    #[arg(long)]
    bash: bool,
    /// Changes nothing: TEXT is always a command, as after /bin/sh's -c
    #[arg(short = 'c')]
    command: bool,
    /// The shell text, then optionally its $0, $1 and so on
    #[arg(value_name = "TEXT", required = true, trailing_var_arg = true)]
    words: Vec<String>,
}

impl Args {
    pub fn run(mut self) -> Result<Outcome> {
        let request = Request {
            text: self.words.remove(0),
            arguments: self.words,
            dialect: if self.bash { Dialect::Bash } else { Dialect::Posix },
            path: self.path.into_iter().map(PathBuf::from).collect(),
            until: self.until,
        };
        shell::run(request).map(Outcome::Exited)
    }
}
