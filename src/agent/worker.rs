//! Runs one update at a time, on a second thread if there is one. The results are the same either
//! way: only the waiting differs.

use std::sync::mpsc::{Receiver, RecvError, Sender, TryRecvError, channel};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use bevy::platform::cell::SyncCell;

use super::dqn::{Learner, Lesson};
use super::values::Values;

/// Waking a sleeping thread takes as long as a whole update, so each side polls this long first.
const POLL: Duration = Duration::from_micros(500);

const ALIVE: &str = "the learner's thread is running";

/// What an update produced.
pub(super) struct Outcome {
    pub values: Values,
    /// None if the update was undone.
    pub loss: Option<f32>,
    /// The lesson, returned so that its buffers are reused.
    pub lesson: Lesson,
}

pub(super) struct Worker {
    learner: Arc<Mutex<Learner>>,
    thread: Option<(Sender<Lesson>, SyncCell<Receiver<Outcome>>)>,
    busy: bool,
    done: Option<Outcome>,
}

impl Worker {
    pub fn new(learner: Learner, threaded: bool) -> Self {
        let learner = Arc::new(Mutex::new(learner));
        let thread = threaded.then(|| {
            let ((lessons, inbox), (outbox, outcomes), learner) = (channel(), channel(), learner.clone());
            std::thread::spawn(
                move || while receive(&inbox).is_ok_and(|lesson| outbox.send(run(&learner, lesson)).is_ok()) {},
            );
            (lessons, SyncCell::new(outcomes))
        });
        Self { learner, thread, busy: false, done: None }
    }

    /// Starts an update, after the last one's outcome has been taken.
    pub fn start(&mut self, lesson: Lesson, in_background: bool) {
        match &self.thread {
            Some((lessons, _)) if in_background => {
                lessons.send(lesson).expect(ALIVE);
                self.busy = true;
            }
            _ => self.done = Some(run(&self.learner, lesson)),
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

    /// The learner after the update in progress, whose outcome stays to be taken.
    pub fn learner(&mut self) -> MutexGuard<'_, Learner> {
        self.wait();
        self.learner.lock().expect(ALIVE)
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

fn run(learner: &Mutex<Learner>, mut lesson: Lesson) -> Outcome {
    let mut learner = learner.lock().expect(ALIVE);
    let loss = learner.update(&mut lesson);
    Outcome { values: learner.online.snapshot(), loss, lesson }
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
