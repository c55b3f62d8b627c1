//! Runs one update at a time, on a second thread if there is one. The results are the same either
//! way: only the waiting differs.

use std::sync::mpsc::{Receiver, RecvError, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use bevy::platform::cell::SyncCell;
use bevy::platform::time::Instant;

use super::dqn::{Online, Update};
use crate::network::Values;
use crate::platform::HAS_THREADS;

/// Waking a sleeping thread takes as long as a whole update, so each side polls this long first.
const POLL: Duration = Duration::from_micros(500);

const ALIVE: &str = "the worker's thread is running";

/// What an update produced.
pub(super) struct Outcome {
    pub values: Values,
    /// None if the update was undone.
    pub loss: Option<f32>,
    /// The update, returned so that its buffers are reused.
    pub update: Update,
}

pub(super) struct Worker {
    online: Arc<Mutex<Online>>,
    thread: Option<(Sender<Update>, SyncCell<Receiver<Outcome>>)>,
    busy: bool,
    done: Option<Outcome>,
}

impl Worker {
    pub fn new(online: Online, threaded: bool) -> Self {
        let online = Arc::new(Mutex::new(online));
        let thread = (threaded && HAS_THREADS).then(|| {
            let ((updates, inbox), (outbox, outcomes), online) = (channel(), channel(), online.clone());
            std::thread::spawn(
                move || while receive(&inbox).is_ok_and(|update| outbox.send(run(&online, update)).is_ok()) {},
            );
            (updates, SyncCell::new(outcomes))
        });
        Self { online, thread, busy: false, done: None }
    }

    /// Starts an update, after the last one's outcome has been taken.
    pub fn start(&mut self, update: Update, in_background: bool) {
        match &self.thread {
            Some((updates, _)) if in_background => {
                updates.send(update).expect(ALIVE);
                self.busy = true;
            }
            _ => self.done = Some(run(&self.online, update)),
        }
    }

    pub fn is_busy(&mut self) -> bool {
        self.collect(|outcomes| match outcomes.try_recv() {
            Err(TryRecvError::Empty) => None,
            outcome => Some(outcome.expect(ALIVE)),
        });
        self.busy
    }

    /// Waits for the update in progress and takes its outcome.
    pub fn finish(&mut self) -> Option<Outcome> {
        self.wait();
        self.done.take()
    }

    /// The network after the update in progress, whose outcome stays to be taken.
    pub fn online(&mut self) -> MutexGuard<'_, Online> {
        self.wait();
        self.online.lock().expect(ALIVE)
    }

    fn wait(&mut self) {
        self.collect(|outcomes| Some(receive(outcomes).expect(ALIVE)));
    }

    fn collect(&mut self, how: impl FnOnce(&Receiver<Outcome>) -> Option<Outcome>) {
        if let (true, Some((_, outcomes))) = (self.busy, &mut self.thread) {
            self.done = how(outcomes.get());
            self.busy = self.done.is_none();
        }
    }
}

fn run(online: &Mutex<Online>, mut update: Update) -> Outcome {
    let mut online = online.lock().expect(ALIVE);
    let loss = online.update(&mut update);
    Outcome { values: online.values.snapshot(), loss, update }
}

fn receive<T>(channel: &Receiver<T>) -> Result<T, RecvError> {
    let start = Instant::now();
    while start.elapsed() < POLL {
        if let Ok(message) = channel.try_recv() {
            return Ok(message);
        }
        std::thread::yield_now();
    }
    channel.recv()
}
