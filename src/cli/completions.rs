use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, print};

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gkehook completions bash > gkehook.bash")]
pub struct Args {
    /// The shell that will load the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: &Args) -> Result<i32> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "gkehook", &mut script);
    print(&String::from_utf8(script)?).map(|()| 0)
}
