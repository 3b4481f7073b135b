//! Everything that goes to stderr.

use std::fmt::Display;
use std::io::Write;
use std::sync::OnceLock;

use anstyle::{AnsiColor, Style};
use indicatif::MultiProgress;
use parking_lot::Mutex;

use super::problem::Problem;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const BUSY: Style = AnsiColor::Yellow.on_default();
pub const ASIDE: Style = AnsiColor::Cyan.on_default();
pub const STRONG: Style = Style::new().bold();

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Quiet,
    Normal,
    Verbose,
}

static LEVEL: OnceLock<Level> = OnceLock::new();
static BARS: OnceLock<MultiProgress> = OnceLock::new();
static WARNED: Mutex<Vec<String>> = Mutex::new(Vec::new());
static SECRETS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Only the first call counts.
pub fn set_level(level: Level) {
    LEVEL.get_or_init(|| level);
}

pub fn level() -> Level {
    LEVEL.get().copied().unwrap_or(Level::Normal)
}

/// The place for live progress bars, where a person is watching. Other lines print above it.
pub fn bars() -> Option<&'static MultiProgress> {
    if level() == Level::Quiet {
        return None;
    }
    Some(BARS.get_or_init(MultiProgress::new)).filter(|bars| !bars.is_hidden())
}

/// Progress, which `--quiet` hides.
pub fn note(message: impl Display) {
    if level() >= Level::Normal {
        write(&format!("{message}\n"));
    }
}

/// Detail for `--verbose`. Never pass it a secret.
pub fn debug(message: impl Display) {
    if level() == Level::Verbose {
        write(&format!("{ASIDE}debug:{ASIDE:#} {message}\n"));
    }
}

/// Prints each distinct warning once, however often a wait meets it.
pub fn warn(message: impl Display) {
    let message = message.to_string();
    let mut warned = WARNED.lock();
    if !warned.contains(&message) {
        note(format_args!("{BUSY}warning:{BUSY:#} {message}"));
        warned.push(message);
    }
}

pub fn error(problem: &Problem) {
    let mut text = format!("{BAD}error:{BAD:#} {}\n", problem.message);
    for hint in &problem.hints {
        text += &format!("{ASIDE}hint:{ASIDE:#} {hint}\n");
    }
    write(&text);
}

/// Keeps a secret off stderr, even where a server's or a child's error repeats it.
pub fn conceal(secret: &str) {
    // Anything shorter is a placeholder, and would be found inside ordinary words.
    const SHORTEST: usize = 12;
    let mut secrets = SECRETS.lock();
    if secret.len() >= SHORTEST && !secrets.iter().any(|known| known == secret) {
        secrets.push(secret.to_owned());
    }
}

pub fn concealed(text: &str) -> String {
    SECRETS.lock().iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"))
}

fn write(text: &str) {
    let text = concealed(text);
    // With stderr closed there is nobody left to tell.
    let print = || drop(anstream::stderr().write_all(text.as_bytes()));
    match BARS.get() {
        Some(bars) => bars.suspend(print),
        None => print(),
    }
}
