//! Parses the command line, runs the command, prints its result and picks the exit code.

mod completions;
mod external;

use std::ffi::OsString;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{Command, Outcome};
use crate::system::log::{self, Level};
use crate::system::problem::Problem;

/// Everything that Terraform shells out to around a cluster, with no bash and no gcloud
#[derive(Parser)]
#[command(
    name = "gkehook",
    bin_name = "gkehook",
    version,
    max_term_width = 100,
    after_help = "Example:\n  gkehook wait gke prod --project acme"
)]
pub struct Cli {
    #[command(subcommand)]
    entry: Entry,
    /// Print the result as one JSON object
    #[arg(long, global = true, help_heading = "Output")]
    json: bool,
    /// Print no progress and no warnings
    #[arg(long, short, global = true, help_heading = "Output")]
    quiet: bool,
    /// Print each request and each program that is run
    #[arg(long, short, global = true, help_heading = "Output")]
    verbose: bool,
}

#[derive(Subcommand)]
enum Entry {
    #[command(flatten)]
    Command(Box<Command>),
    External(external::Args),
    Completions(completions::Args),
}

/// Returns the exit code.
pub fn main() -> i32 {
    parse(&std::env::args_os().collect::<Vec<_>>()).run().unwrap_or_else(|error| {
        let problem = Problem::of(&error);
        log::error(&problem);
        problem.exit_code()
    })
}

/// Defines the flags of only the command that is called. Help and errors need the rest.
fn parse<S: Into<OsString> + Clone>(words: &[S]) -> Cli {
    Cli::try_parse_from(words.iter().cloned()).unwrap_or_else(|brief| {
        let mut whole = Cli::command();
        whole.build();
        whole.try_get_matches_from(words.iter().cloned()).err().unwrap_or(brief).exit()
    })
}

impl Cli {
    fn run(self) -> Result<i32> {
        let level = self.level();
        let command = match self.entry {
            Entry::External(args) => return external::run(args, level),
            Entry::Completions(args) => return completions::run(&args),
            Entry::Command(command) => command,
        };
        log::set_level(level);
        match command.run()? {
            Outcome::Exited(code) => Ok(code),
            Outcome::Report(report) => {
                print(&if self.json { format!("{:#}\n", (report.json)()?) } else { report.text })?;
                Ok(report.exit_code)
            }
        }
    }

    fn level(&self) -> Level {
        match (self.verbose, self.quiet) {
            (true, _) => Level::Verbose,
            (_, true) => Level::Quiet,
            _ => Level::Normal,
        }
    }
}

fn print(text: &str) -> Result<()> {
    // Text with no styling goes out as it is: the stripper would also drop a DEL from JSON.
    let written = match anstream::AutoStream::choice(&std::io::stdout()) {
        _ if !text.contains('\x1b') => std::io::stdout().write_all(text.as_bytes()),
        // Stripped whole, since the stream would make one write for each line.
        anstream::ColorChoice::Never => {
            std::io::stdout().write_all(anstream::adapter::strip_str(text).to_string().as_bytes())
        }
        _ => anstream::stdout().write_all(text.as_bytes()),
    };
    match written.and_then(|()| std::io::stdout().flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the result"),
    }
}
