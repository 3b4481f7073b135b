use std::io;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, c_int, c_void, siginfo_t};

use crate::system::posix;

static CHILD: AtomicI32 = AtomicI32::new(0);
/// A signal that came before the child's id was known.
static EARLY: AtomicI32 = AtomicI32::new(0);

/// Only Windows can tie every descendant to this process.
pub struct Containment;

impl Containment {
    pub fn begin() -> Option<Self> {
        None
    }
}

pub fn run(command: duct::Expression) -> io::Result<i32> {
    let _relays = [SIGINT, SIGQUIT, SIGTERM, SIGHUP].map(Relay::install);
    let child = dying_with_us(command).start()?;
    CHILD.store(child.pids()[0].cast_signed(), SeqCst);
    match EARLY.swap(0, SeqCst) {
        0 => {}
        signal => send(signal),
    }
    let status = child.wait().map(|output| output.status);
    CHILD.store(0, SeqCst);
    status.map(posix::exit_code)
}

/// Terraform cancels a provisioner with SIGKILL, which cannot be relayed. The child is also
/// ended when the thread that started it ends, so that thread must wait for it.
#[cfg(target_os = "linux")]
pub fn dying_with_us(command: duct::Expression) -> duct::Expression {
    use std::os::unix::process::CommandExt;
    command.before_spawn(|command| {
        // SAFETY: `prctl` is async-signal-safe, and touches no memory of ours.
        unsafe {
            command.pre_exec(|| {
                libc::prctl(libc::PR_SET_PDEATHSIG, SIGTERM as libc::c_ulong);
                Ok(())
            });
        }
        Ok(())
    })
}

#[cfg(not(target_os = "linux"))]
pub fn dying_with_us(command: duct::Expression) -> duct::Expression {
    command
}

/// Passes one signal on to the child, until it is dropped.
struct Relay {
    signal: c_int,
    previous: libc::sigaction,
}

impl Relay {
    fn install(signal: c_int) -> Self {
        // SAFETY: all zeroes is a valid `sigaction`, and `relay` is async-signal-safe.
        unsafe {
            let mut previous: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut previous);
            // An ignored signal, as under nohup, stays ignored for the child too.
            if previous.sa_sigaction != libc::SIG_IGN {
                let mut action: libc::sigaction = std::mem::zeroed();
                action.sa_sigaction = relay as *const () as libc::sighandler_t;
                action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
            Self { signal, previous }
        }
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        // SAFETY: `previous` is what the system gave us for this signal.
        unsafe { libc::sigaction(self.signal, &self.previous, std::ptr::null_mut()) };
    }
}

extern "C" fn relay(signal: c_int, info: *mut siginfo_t, _: *mut c_void) {
    if CHILD.load(SeqCst) == 0 {
        EARLY.store(signal, SeqCst);
    // SAFETY: with SA_SIGINFO, `info` is valid for the length of this call.
    } else if !came_from_keyboard(signal, unsafe { &*info }) {
        send(signal);
    }
}

/// The terminal signals the child itself, and a second Ctrl-C makes Terraform abandon its state.
fn came_from_keyboard(signal: c_int, info: &siginfo_t) -> bool {
    // SAFETY: these read plain integers. A signal from the kernel has no sender.
    matches!(signal, SIGINT | SIGQUIT)
        && unsafe {
            // macOS names a sender even then, so there we go by who has the terminal.
            info.si_pid() == 0 || cfg!(target_os = "macos") && libc::tcgetpgrp(2) == libc::getpgrp()
        }
}

fn send(signal: c_int) {
    let child = CHILD.load(SeqCst);
    if child > 0 {
        // SAFETY: `kill` takes plain integers, and this one names a single process.
        unsafe { libc::kill(child, signal) };
    }
}
