//! The one seam between the window and a trainer: here a thread turns it, slice after slice.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;

use anyhow::Result;
use bevy::platform::cell::SyncCell;
use bevy::prelude::*;

use super::paced::{Instruction, News, PacedTrainer};
use crate::training::{Run, Trainer};

/// A trainer on its thread. Dropping this saves the run and waits for the thread to end.
#[derive(Component)]
pub struct TrainerThread {
    /// None once the window has hung up.
    instructions: Option<Sender<Instruction>>,
    news: SyncCell<Receiver<News>>,
    thread: Option<JoinHandle<Result<()>>>,
}

impl TrainerThread {
    pub fn start(run: Run) -> Self {
        let ((instructions, inbox), (outbox, news)) = (channel(), channel());
        // The window's frames come first, so they keep a core.
        let threads = (crate::platform::cores() - 1).max(1);
        let thread =
            std::thread::spawn(move || turn(PacedTrainer::new(Trainer::from_run(run, threads)), &inbox, &outbox));
        Self { instructions: Some(instructions), news: SyncCell::new(news), thread: Some(thread) }
    }

    /// A dead trainer ignores it, which `is_dead` reveals.
    pub fn send(&self, instruction: Instruction) {
        let _ = self.instructions.as_ref().map(|instructions| instructions.send(instruction));
    }

    /// The answer to [`Instruction::Report`], once it has come.
    pub fn receive(&mut self) -> Option<News> {
        self.news.get().try_recv().ok()
    }

    pub fn is_dead(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Stops the trainer, and says whether its last save worked.
    pub fn stop(&mut self) -> Result<()> {
        self.instructions = None;
        self.thread.take().and_then(|thread| thread.join().ok()).unwrap_or(Ok(()))
    }
}

impl Drop for TrainerThread {
    fn drop(&mut self) {
        if let Err(error) = self.stop() {
            error!("{error:#}");
        }
    }
}

/// Turns the trainer until the window hangs up.
fn turn(mut trainer: PacedTrainer, inbox: &Receiver<Instruction>, outbox: &Sender<News>) -> Result<()> {
    loop {
        let idle = trainer.work();
        if let Some(news) = trainer.news() {
            let _ = outbox.send(news);
        }
        match inbox.recv_timeout(idle) {
            Ok(first) => [first].into_iter().chain(inbox.try_iter()).for_each(|instruction| trainer.obey(instruction)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return trainer.save(),
        }
    }
}
