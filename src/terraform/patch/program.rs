//! How an override file names gkehook, and the header that marks the file as ours.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::system::own_program::{self, NAME};
use crate::system::problem::Problem;
use crate::terraform::syntax::quoted;

const MARK: &str =
    "# Written by `gkehook patch`. Do not edit; `gkehook patch --undo` removes it.\n";
const PROGRAM_LINE: &str = "# program: ";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Program {
    OnPath,
    Absolute(String),
    /// Relative to the root module.
    InRoot(String),
}

impl Program {
    pub fn choose(given: Option<&str>, root: &Path) -> Result<Self> {
        let Some(given) = given else { return Ok(Self::named(&own_program::lasting_name()?)) };
        let program = Self::at(given);
        ensure!(
            program.exists(root),
            Problem::failed(format!("there is no program {given} in {}", root.display()))
                .hint("--program is relative to the root module: copy gkehook there first")
        );
        Ok(program)
    }

    fn named(name: &str) -> Self {
        if name == NAME { Self::OnPath } else { Self::at(name) }
    }

    fn at(path: &str) -> Self {
        if Path::new(path).is_absolute() {
            Self::Absolute(path.to_owned())
        } else {
            Self::InRoot(path.replace('\\', "/").trim_start_matches("./").to_owned())
        }
    }

    pub fn exists(&self, root: &Path) -> bool {
        match self {
            Self::OnPath => own_program::is_on_path(),
            Self::Absolute(path) => which::which(path).is_ok(),
            // It may be built for the runner, and not be a program by this system's rules.
            Self::InRoot(path) => {
                root.join(path).is_file() || which::which(root.join(path)).is_ok()
            }
        }
    }

    pub fn hcl(&self) -> String {
        match self {
            Self::InRoot(path) => format!("\"${{path.root}}/{}", &quoted(path)[1..]),
            _ => quoted(&self.to_string()),
        }
    }

    pub fn header(&self) -> String {
        format!("{MARK}{PROGRAM_LINE}{}\n", serde_json::Value::from(self.to_string()))
    }

    /// The program of an override file, or none if the file is not ours.
    pub fn from_header(text: &str) -> Option<Self> {
        let line = text.strip_prefix(MARK)?.lines().next()?.strip_prefix(PROGRAM_LINE)?;
        let program: String = serde_json::from_str(line).ok()?;
        Some(Self::named(&program))
    }
}

impl std::fmt::Display for Program {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::OnPath => f.write_str(NAME),
            Self::Absolute(path) => f.write_str(path),
            Self::InRoot(path) => write!(f, "./{path}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_header_gives_back_its_program(path in "gkehook|[a-z][a-zé \"$%{}\n/]{0,12}") {
            let program = Program::at(&path);
            prop_assert_eq!(program.header().lines().count(), 2);
            prop_assert_eq!(Program::from_header(&program.header()), Some(program));
        }
    }
}
