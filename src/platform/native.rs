//! A program on a computer: it has threads, a terminal and signals.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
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
const SECOND_PRESS: Duration = Duration::from_millis(250);

/// Raised by Ctrl-C, SIGTERM and SIGHUP, so that a run can be saved before the program ends. A
/// second Ctrl-C ends it at once, which leaves the last save whole.
#[derive(Clone)]
pub(crate) struct StopRequests(Arc<AtomicBool>);

impl StopRequests {
    pub fn listen() -> Result<Self> {
        let (stop, impatient) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(false)));
        let listen = || {
            flag::register_conditional_shutdown(SIGINT, 1, impatient.clone())?;
            [SIGINT, SIGTERM]
                .into_iter()
                .chain(hang_up())
                .try_for_each(|signal| flag::register(signal, stop.clone()).map(drop))
        };
        listen().context("cannot catch Ctrl-C")?;
        let raised = stop.clone();
        std::thread::spawn(move || {
            while !raised.load(Ordering::Relaxed) {
                std::thread::sleep(SECOND_PRESS / 5);
            }
            std::thread::sleep(SECOND_PRESS);
            impatient.store(true, Ordering::Relaxed);
        });
        Ok(Self(stop))
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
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
