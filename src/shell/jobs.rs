//! Background jobs, signals and traps.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use brush_parser::ast;
use parking_lot::Mutex;

use super::builtins::EXIT_TRAP;
use super::interpreter::{self, Flow, Interpreter, Stop};
use crate::system::posix::signals::{self, Inbox};

const POLL: Duration = Duration::from_millis(10);

/// A job is a thread, so its `$!` is made up: odd and large, as no system's process ids are.
static NEXT_ID: AtomicU32 = AtomicU32::new(1_000_000_001);

#[derive(Default)]
pub struct Job {
    pub id: u32,
    pub status: OnceLock<i32>,
    /// It has become one program, which can outlive the shell.
    detached: AtomicBool,
    inbox: Inbox,
    children: Mutex<Vec<Arc<duct::Handle>>>,
}

impl Job {
    pub fn signal(&self, signal: i32) {
        let children = self.children.lock();
        self.inbox.post(signal);
        children.iter().for_each(|child| signals::send(child, signal));
    }
}

/// A subshell's copy starts with no jobs of its own to wait for.
#[derive(Default)]
pub struct Jobs {
    pub own: Vec<Arc<Job>>,
    /// `$!`
    pub latest: Option<u32>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    jobs: Mutex<Vec<Arc<Job>>>,
    consumers: Mutex<Vec<JoinHandle<i32>>>,
}

impl Clone for Jobs {
    fn clone(&self) -> Self {
        Self { own: Vec::new(), latest: self.latest, shared: Arc::clone(&self.shared) }
    }
}

impl Jobs {
    pub fn find(&self, id: &str) -> Option<Arc<Job>> {
        match id.strip_prefix('%') {
            Some("" | "%" | "+") => self.own.last().cloned(),
            Some(number) => self.own.get(number.parse::<usize>().ok()?.checked_sub(1)?).cloned(),
            None => self.shared.jobs.lock().iter().find(|job| id.parse() == Ok(job.id)).cloned(),
        }
    }

    /// For `>(list)`, whose output would otherwise be cut short.
    pub fn finish_before_exit(&self, thread: JoinHandle<i32>) {
        self.shared.consumers.lock().push(thread);
    }
}

impl Interpreter {
    pub fn start_job(&mut self, chain: &ast::AndOrList) -> Flow {
        let job = Arc::new(Job { id: NEXT_ID.fetch_add(2, SeqCst), ..Job::default() });
        let mut subshell = self.subshell();
        (subshell.job, subshell.seen) = (Some(Arc::clone(&job)), 0);
        let null = brush_core::openfiles::null().map_err(|error| self.fatal(error))?;
        subshell.brush.open_files_mut().set_fd(0, null);
        let (chain, running) = (chain.clone(), Arc::clone(&job));
        let started = interpreter::spawn(move || {
            let status = subshell.run_to_end(|shell| match chain.first.seq.as_slice() {
                [ast::Command::Simple(only)]
                    if chain.additional.is_empty() && !chain.first.bang =>
                {
                    let status = shell.run_simple(only, true)?;
                    if status != 0 {
                        shell.act_on_signal()?;
                    }
                    Ok(status)
                }
                _ => shell.run_chain(&chain),
            });
            running.status.get_or_init(|| status);
        });
        started.map_err(|error| self.fatal(format_args!("cannot start a job: {error}")))?;
        self.jobs.latest = Some(job.id);
        self.jobs.own.push(Arc::clone(&job));
        self.jobs.shared.jobs.lock().push(job);
        Ok(0)
    }

    /// Waits for a child, which `kill` can reach meanwhile if it is part of a job.
    pub fn wait_for_child(
        &self,
        child: duct::Handle,
        whole_job: bool,
    ) -> std::io::Result<std::process::ExitStatus> {
        let Some(job) = &self.job else {
            return Ok(child.wait()?.status);
        };
        let child = Arc::new(child);
        let mut children = job.children.lock();
        if let Some(signal) = self.pending_signal() {
            signals::send(&child, signal);
        }
        children.push(Arc::clone(&child));
        drop(children);
        job.detached.fetch_or(whole_job, SeqCst);
        let status = child.wait().map(|output| output.status);
        job.children.lock().retain(|other| !Arc::ptr_eq(other, &child));
        status
    }

    /// Waits until `done`, or for `limit`. A signal cuts it short, with that signal's status.
    pub fn pause(&self, limit: Duration, done: impl Fn() -> bool) -> Result<(), i32> {
        let started = Instant::now();
        signals::deferring_interrupts(|| {
            while !done() && started.elapsed() < limit {
                if let Some(signal) = self.pending_signal() {
                    return Err(128 + signal);
                }
                std::thread::sleep(POLL.min(limit.saturating_sub(started.elapsed())));
            }
            Ok(())
        })
    }

    fn inbox(&self) -> &Inbox {
        self.job.as_ref().map_or(&signals::RECEIVED, |job| &job.inbox)
    }

    fn pending_signal(&self) -> Option<i32> {
        let signal = self.inbox().read(&mut self.seen.clone());
        signal.filter(|signal| self.traps.get(signal).is_none_or(|action| !action.is_empty()))
    }

    pub fn act_on_signal(&mut self) -> Flow<()> {
        let mut seen = self.seen;
        let signal = self.inbox().read(&mut seen);
        self.seen = seen;
        match signal {
            Some(signal) if self.traps.contains_key(&signal) && signal != signals::KILL => {
                self.run_trap(signal)
            }
            Some(signal) => Err(Stop::Exit(128 + signal)),
            None => Ok(()),
        }
    }

    pub fn run_trap(&mut self, condition: i32) -> Flow<()> {
        if let Some(action) = self.traps.get(&condition).cloned() {
            let status = self.status;
            self.nested(|shell| shell.run_text(&action))?;
            self.set_status(status);
        }
        Ok(())
    }

    /// Runs the EXIT trap, and returns the shell's exit code.
    pub fn finish(&mut self, flow: Flow) -> i32 {
        let status = match flow {
            Ok(status) | Err(Stop::Exit(status) | Stop::Return(status)) => status,
            Err(Stop::Break(_) | Stop::Continue(_)) => 0,
        };
        self.set_status(status);
        match self.run_trap(EXIT_TRAP) {
            Err(Stop::Exit(status)) => status,
            _ => status,
        }
    }

    /// Threads end with the process, so jobs that still need the shell are waited for.
    pub fn settle_jobs(&mut self) {
        self.brush.replace_open_files(std::iter::empty());
        let shared = &self.jobs.shared;
        let settled = || {
            let job_settled =
                |job: &Arc<Job>| job.status.get().is_some() || job.detached.load(SeqCst);
            shared.jobs.lock().iter().all(job_settled)
                && shared.consumers.lock().iter().all(JoinHandle::is_finished)
        };
        // Any signal, even one already acted on, means that the caller wants us gone.
        self.seen = 0;
        if !settled() && self.pause(Duration::MAX, settled).is_err() {
            shared.jobs.lock().iter().for_each(|job| job.signal(signals::TERMINATE));
        }
    }
}
