//! `trap`, `kill` and `wait`.

use std::time::Duration;

use crate::shell::interpreter::{Flow, Interpreter};
use crate::shell::program::NOT_FOUND;
use crate::shell::words::quote;
use crate::system::posix::signals::{self, NAMES};

pub const EXIT_TRAP: i32 = 0;
pub const ERR_TRAP: i32 = -1;

fn conditions() -> impl Iterator<Item = (&'static str, i32)> {
    [("EXIT", EXIT_TRAP), ("ERR", ERR_TRAP)].into_iter().chain(NAMES.iter().copied())
}

fn condition(word: &str) -> Option<i32> {
    let word = word.to_ascii_uppercase();
    let word = word.strip_prefix("SIG").unwrap_or(&word);
    conditions()
        .find(|&(name, number)| name == word || word.parse() == Ok(number))
        .map(|(_, number)| number)
}

pub fn trap(shell: &mut Interpreter, arguments: &[String]) -> Flow {
    let (action, names) = match arguments.strip_prefix(&["--".to_owned()]).unwrap_or(arguments) {
        [] => {
            let line = |(name, number)| {
                Some(format!("trap -- {} {name}\n", quote(shell.traps.get(&number)?)))
            };
            return shell.print(conditions().filter_map(line).collect::<String>());
        }
        names @ [first, ..] if names.len() == 1 || first.parse::<u8>().is_ok() => (None, names),
        [action, names @ ..] => (Some(action).filter(|action| *action != "-"), names),
    };
    for name in names {
        let Some(condition) = condition(name) else {
            return Ok(shell.fail(1, format_args!("trap: {name} is not supported")));
        };
        match action {
            Some(action) => shell.traps.insert(condition, action.clone()),
            None => shell.traps.remove(&condition),
        };
        if action.is_some() && condition > 0 && shell.job.is_none() {
            signals::trap(condition);
        }
    }
    Ok(0)
}

pub fn kill(shell: &mut Interpreter, arguments: &[String]) -> Flow {
    let (name, targets) = match arguments {
        [flag, name, targets @ ..] if flag == "-s" => (name.as_str(), targets),
        [flag, targets @ ..] if flag.starts_with('-') => (&flag[1..], targets),
        targets => ("TERM", targets),
    };
    let Some(signal) = condition(name).filter(|&signal| signal >= 0 && !targets.is_empty()) else {
        return shell.run_brush_builtin("kill", arguments.iter().map(Into::into));
    };
    let mut status = 0;
    for target in targets {
        match shell.jobs.find(target) {
            Some(job) if job.status.get().is_some() => {
                status = shell.fail(1, format_args!("kill: {target} has ended"))
            }
            Some(_) if signal == 0 => {}
            Some(job) => job.signal(signal),
            None if target.parse() == Ok(std::process::id()) => {
                if signal != 0 {
                    signals::RECEIVED.post(signal);
                }
            }
            None => {
                if let Err(error) = signals::send_to(target, signal) {
                    status = shell.fail(1, format_args!("kill: {target}: {error}"));
                }
            }
        }
    }
    Ok(status)
}

pub fn wait(shell: &mut Interpreter, ids: &[String]) -> Flow {
    if ids.is_empty() {
        let done = || shell.jobs.own.iter().all(|job| job.status.get().is_some());
        return Ok(shell.pause(Duration::MAX, done).err().unwrap_or(0));
    }
    let mut status = 0;
    for id in ids {
        if id.starts_with('-') {
            return Ok(shell.fail(2, format_args!("wait: the option {id} is not supported")));
        }
        let job =
            shell.jobs.find(id).filter(|job| shell.jobs.own.iter().any(|own| own.id == job.id));
        status = match job {
            Some(job) => match shell.pause(Duration::MAX, || job.status.get().is_some()) {
                Ok(()) => *job.status.wait(),
                Err(interrupted) => return Ok(interrupted),
            },
            None => NOT_FOUND,
        };
    }
    Ok(status)
}
