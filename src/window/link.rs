//! The line between the window and a trainer's thread: commands one way, a report the other.

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use super::coach::Coach;
use crate::agent::Values;
use crate::settings::{Progress, Value};
use crate::training::{Best, Row, SavedRun, Scores};

/// How fast a trainer goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pace {
    /// Only when told to [`Step`](Command::Step).
    Paused,
    /// So many ticks a second.
    Steady(f32),
    /// From so many ticks a second, ever faster as the run grows.
    Rising(f32),
    Full,
}

/// Applied between ticks.
pub(super) enum Command {
    Set(&'static str, Value),
    Pace(Pace),
    /// One tick, whatever the pace.
    Step,
    /// Whether to report the first arena's moves.
    Follow(bool),
    /// If the budget is spent, spend it again.
    TrainOn,
    /// Panic, as a fault in a game's rules would.
    #[cfg(test)]
    Fail,
}

/// What happened in the trainer's first arena. With the seed, the actions give the whole game.
#[derive(Clone, Copy, Debug)]
pub(super) enum Move {
    Start(u64),
    Act(u8),
}

/// The trainer's present state. A new report replaces an unread one, so a hidden window holds
/// nothing up and piles nothing up.
pub(super) struct Report {
    pub progress: Progress,
    pub newest: Values,
    pub best: Option<Best>,
    pub scores: Scores,
    pub resting: bool,
    pub refilling: bool,
    pub recoveries: u64,
    /// Why the last save failed.
    pub save_error: Option<String>,
}

#[derive(Default)]
pub(super) struct Mailbox {
    pub report: Option<Report>,
    /// New rows of the metrics. The first may be a fuller copy of the last one sent.
    pub rows: Vec<Row>,
    pub moves: Vec<Move>,
}

/// A trainer on its thread. Dropping this saves the run and waits for the thread to end.
pub(super) struct Link {
    commands: Option<Sender<Command>>,
    mailbox: Arc<Mutex<Mailbox>>,
    thread: Option<JoinHandle<anyhow::Result<()>>>,
}

impl Link {
    pub fn start(run: SavedRun, pace: Pace) -> Self {
        let ((commands, inbox), mailbox) = (channel(), Arc::default());
        let outbox = Arc::clone(&mailbox);
        // An `App` cannot move between threads, so the trainer is built on its own.
        let thread = std::thread::spawn(move || Coach::new(run, pace, outbox).run(&inbox));
        Self { commands: Some(commands), mailbox, thread: Some(thread) }
    }

    /// A dead trainer ignores it, which `is_dead` reveals.
    pub fn send(&self, command: Command) {
        let _ = self.commands.as_ref().map(|commands| commands.send(command));
    }

    pub fn collect(&self) -> Mailbox {
        std::mem::take(&mut self.mailbox.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn is_dead(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Stops the trainer, and says whether its last save worked.
    pub fn stop(&mut self) -> anyhow::Result<()> {
        self.commands = None;
        self.thread.take().and_then(|thread| thread.join().ok()).unwrap_or(Ok(()))
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if let Err(error) = self.stop() {
            bevy::log::error!("{error:#}");
        }
    }
}
