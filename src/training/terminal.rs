//! What training needs of a terminal: a progress bar, a line of figures, and requests to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::agent::Policy;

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

/// A bar on standard error, drawn only on a terminal.
pub(crate) fn progress_bar(length: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:24} {percent:>3}% {elapsed:>3} {wide_msg}").expect("a valid template");
    ProgressBar::new(length).with_style(style)
}

/// How far a policy has come, and how well it plays.
pub(crate) fn status(policy: &Policy) -> String {
    let (progress, metrics, judged_by) = (policy.progress(), policy.metrics(), policy.interface().judged_by);
    let mut text = format!("{} steps, {} games", progress.steps, progress.games);
    if let Some(strength) = metrics.strength() {
        let label = match policy.run.tested_at == Some(progress.steps) {
            true => format!("greedy {} of the last weights", judged_by.name()),
            false => metrics.basis().label(judged_by),
        };
        text += &format!(", {label} {}", figure(strength.into()));
    }
    if let Some(mean) = policy.run.best.as_ref().and_then(|best| best.mean) {
        text += &format!(", best test {}", figure(mean));
    }
    text
}

/// With one decimal, or as many as a small number needs to show three digits.
pub(crate) fn figure(number: f64) -> String {
    let decimals = if number == 0.0 { 1.0 } else { (2.0 - number.abs().log10().floor()).clamp(1.0, 12.0) };
    format!("{number:.*}", decimals as usize)
}
