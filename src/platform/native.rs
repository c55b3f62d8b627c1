//! A program on a computer: it has threads, a terminal and signals.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::Limits;

pub(crate) const HAS_THREADS: bool = true;

pub(crate) const LIMITS: Option<Limits> = None;

/// Prints to standard error. Unlike `eprintln`, it does not panic when the terminal is gone.
pub(crate) fn note(text: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}

/// Programs such as `timeout` signal twice at once. A person's second Ctrl-C comes later than this.
const SECOND_PRESS: Duration = Duration::from_millis(200);

/// Raised by Ctrl-C, SIGTERM and SIGHUP, so that a run can be saved before the program ends. A
/// second Ctrl-C ends it at once, which leaves the last save whole. With no listener left, the
/// signals end the program as usual.
#[derive(Clone)]
pub(crate) struct StopRequests(Arc<Listener>);

struct Listener(Flags);

/// Handlers cannot be taken away again, so they are set once, and these steer them.
#[derive(Clone, Default)]
struct Flags {
    stop: Arc<AtomicBool>,
    impatient: Arc<AtomicBool>,
    unheeded: Arc<AtomicBool>,
}

impl StopRequests {
    pub fn listen() -> Result<Self> {
        static SHARED: Mutex<(Option<Flags>, Weak<Listener>)> = Mutex::new((None, Weak::new()));
        let (flags, listener) = &mut *SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(listener) = listener.upgrade() {
            return Ok(Self(listener));
        }
        let new = flags.take().map_or_else(Flags::register, Ok).context("cannot catch Ctrl-C")?;
        for flag in [&new.stop, &new.impatient, &new.unheeded] {
            flag.store(false, Ordering::Relaxed);
        }
        let requests = Self(Arc::new(Listener(flags.insert(new).clone())));
        *listener = Arc::downgrade(&requests.0);
        Ok(requests)
    }

    pub fn is_raised(&self) -> bool {
        self.0.0.stop.load(Ordering::Relaxed)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        // The echo of a request that was heard must not cut the program's last words short.
        self.0.unheeded.store(!self.0.stop.load(Ordering::Relaxed), Ordering::Relaxed);
    }
}

impl Flags {
    fn register() -> std::io::Result<Self> {
        let flags = Self::default();
        flag::register_conditional_shutdown(SIGINT, 1, flags.impatient.clone())?;
        for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
            flag::register_conditional_default(signal, flags.unheeded.clone())?;
            flag::register(signal, flags.stop.clone())?;
        }
        let Self { stop, impatient, .. } = flags.clone();
        std::thread::spawn(move || {
            loop {
                let was_raised = stop.load(Ordering::Relaxed);
                std::thread::sleep(SECOND_PRESS);
                impatient.store(was_raised && stop.load(Ordering::Relaxed), Ordering::Relaxed);
            }
        });
        Ok(flags)
    }
}

/// SIGHUP, unless it is ignored: under `nohup` a run must outlive its terminal.
#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe call tells whether a signal is ignored")]
fn hang_up() -> Option<i32> {
    // SAFETY: all zeros is a valid `sigaction`, and with a null new action the call only fills it in.
    let handler = unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current);
        current.sa_sigaction
    };
    (handler != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<i32> {
    None
}
