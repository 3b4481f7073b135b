//! Signals, noted when they arrive and acted on between commands.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};

use super::platform;
pub use platform::{NAMES, send, send_to};

pub const INTERRUPT: i32 = 2;
pub const KILL: i32 = 9;
pub const TERMINATE: i32 = 15;

/// The signals that reached this process.
pub static RECEIVED: Inbox = Inbox::new();
static TRAPPED: AtomicU32 = AtomicU32::new(0);
static WAITERS: AtomicUsize = AtomicUsize::new(0);

/// The latest signal, which each of any number of readers sees once.
#[derive(Default)]
pub struct Inbox(AtomicU32);

impl Inbox {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    pub fn post(&self, signal: i32) {
        let next = |old: u32| Some((old & !0xff).wrapping_add(0x100) | signal.unsigned_abs());
        let _ = self.0.fetch_update(SeqCst, SeqCst, next);
    }

    /// The signal that came after the one that `seen` records.
    pub fn read(&self, seen: &mut u32) -> Option<i32> {
        let latest = self.0.load(SeqCst);
        (std::mem::replace(seen, latest) != latest).then_some(i32::from(latest as u8))
    }
}

/// From now on, `signal` is posted and no longer ends the process.
pub fn trap(signal: i32) {
    TRAPPED.fetch_or(1 << signal, SeqCst);
    platform::listen(signal);
}

/// Runs `wait`, during which Ctrl-C is only posted: a child gets it too, and may need time.
pub fn deferring_interrupts<T>(wait: impl FnOnce() -> T) -> T {
    static LISTEN: std::sync::Once = std::sync::Once::new();
    LISTEN.call_once(|| platform::listen(INTERRUPT));
    WAITERS.fetch_add(1, SeqCst);
    let result = wait();
    WAITERS.fetch_sub(1, SeqCst);
    result
}

/// Runs in a signal handler. False means that the process is to end now.
pub(super) fn arrive(signal: i32) -> bool {
    RECEIVED.post(signal);
    TRAPPED.load(SeqCst) & (1 << signal) != 0 || WAITERS.load(SeqCst) > 0
}
