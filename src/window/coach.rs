//! The trainer's thread: it ticks at the pace asked for, obeys commands, reports and saves.

use std::sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::link::{Command, Mailbox, Move, Pace, Report};
use crate::agent::{Actions, AgentSettings, Learning, Policy};
use crate::training::{Metrics, SavedRun, Trainer};

/// A rising pace gains this many ticks a second for each tick played, and so doubles about every
/// three seconds: bad, better and good play then fill half a minute.
const RISE: f32 = 0.22;

const REPORT_EVERY: Duration = Duration::from_millis(15);

/// Lost time is made up only this far back, so the trainer does not race after the computer sleeps.
const LONGEST_CATCH_UP: Duration = Duration::from_millis(50);

/// How often an idle trainer looks whether a save is due.
const IDLE: Duration = Duration::from_secs(1);

/// Single ticks that may wait their turn. A stage that asks faster than they are played is slowed.
const MOST_OWED: u32 = 200;

pub(super) struct Coach {
    trainer: Trainer,
    mailbox: Arc<Mutex<Mailbox>>,
    pace: Pace,
    last_tick: Instant,
    /// Single ticks asked for and not yet played.
    owed: u32,
    /// How many budgets may be spent before resting.
    budgets: f64,
    /// The first arena's game so far.
    seed: u64,
    actions: Vec<u8>,
    /// The moves not yet reported, while the window follows them.
    moves: Option<Vec<Move>>,
    last_report: Instant,
    rows_reported: usize,
    unsaved: bool,
    save_error: Option<String>,
}

impl Coach {
    pub fn new(run: SavedRun, pace: Pace, mailbox: Arc<Mutex<Mailbox>>) -> Self {
        // The window's frames come first, so they keep a core.
        let trainer = Trainer::from_run(run, crate::training::cores() - 1);
        Self {
            mailbox,
            pace,
            last_tick: Instant::now(),
            owed: 0,
            budgets: 1.0,
            seed: trainer.first_arena().seed(),
            actions: Vec::new(),
            moves: None,
            last_report: Instant::now(),
            rows_reported: trainer.world().resource::<Metrics>().rows.len(),
            unsaved: false,
            save_error: None,
            trainer,
        }
    }

    /// Runs until the window hangs up, then saves.
    pub fn run(mut self, commands: &Receiver<Command>) -> anyhow::Result<()> {
        loop {
            let next_tick = self.next_tick();
            let wait = next_tick.map_or(IDLE, |due| due.saturating_duration_since(Instant::now()));
            match commands.try_recv() {
                Ok(command) => self.obey(command),
                Err(TryRecvError::Disconnected) => return self.trainer.save(),
                Err(TryRecvError::Empty) if wait.is_zero() => {
                    let earliest = Instant::now().checked_sub(LONGEST_CATCH_UP);
                    self.last_tick = next_tick.max(earliest).unwrap_or(self.last_tick);
                    self.tick();
                }
                Err(TryRecvError::Empty) => {
                    self.report();
                    match commands.recv_timeout(wait.max(REPORT_EVERY / 3)) {
                        Ok(command) => self.obey(command),
                        Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {}
                    }
                }
            }
            if self.unsaved && self.trainer.is_save_due() {
                self.save();
            }
            if self.last_report.elapsed() >= REPORT_EVERY {
                self.report();
            }
        }
    }

    fn is_resting(&self) -> bool {
        self.trainer.spent() >= self.budgets
    }

    fn is_refilling(&self) -> bool {
        self.trainer.world().resource::<Learning>().is_refilling()
    }

    fn next_tick(&self) -> Option<Instant> {
        let settings = self.trainer.world().resource::<AgentSettings>();
        let ticks = self.trainer.progress().steps as f32 / settings.arenas as f32 * settings.repeat as f32;
        let rate = match self.pace {
            _ if self.is_resting() => return None,
            _ if self.owed > 0 => f32::INFINITY,
            Pace::Paused => return None,
            _ if self.is_refilling() => f32::INFINITY,
            Pace::Steady(rate) => rate,
            Pace::Rising(rate) => rate + RISE * ticks,
            Pace::Full => f32::INFINITY,
        };
        Some(self.last_tick + Duration::from_secs_f32(rate.recip()))
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Set(key, value) => {
                self.trainer.set(key, value).expect("the window checked the value");
                self.unsaved = true;
            }
            Command::Pace(pace) => self.pace = pace,
            Command::Step if self.is_resting() => {}
            Command::Step => self.owed = MOST_OWED.min(self.owed + 1),
            Command::Follow(follow) => {
                if self.moves.is_some() {
                    self.owed = 0;
                }
                let so_far = self.actions.iter().map(|&action| Move::Act(action));
                self.moves = follow.then(|| [Move::Start(self.seed)].into_iter().chain(so_far).collect());
            }
            Command::TrainOn if self.is_resting() => self.budgets = self.trainer.spent() + 1.0,
            Command::TrainOn => {}
            #[cfg(test)]
            Command::Fail => panic!("asked to fail"),
        }
    }

    fn tick(&mut self) {
        self.trainer.tick();
        self.owed = self.owed.saturating_sub(1);
        self.unsaved = true;

        let action = self.trainer.world().resource::<Actions>().get(0) as u8;
        self.actions.push(action);
        let mut started = None;
        if self.trainer.first_arena().ticks == 0 {
            self.seed = self.trainer.first_arena().seed();
            self.actions.clear();
            started = Some(Move::Start(self.seed));
        }
        if let Some(moves) = &mut self.moves {
            moves.extend([Move::Act(action)].into_iter().chain(started));
        }

        if self.is_resting() {
            self.save();
            self.trainer.conclude();
            self.save();
        }
    }

    fn save(&mut self) {
        self.save_error = self.trainer.save().err().map(|error| format!("{error:#}"));
        self.unsaved = self.save_error.is_some();
    }

    fn report(&mut self) {
        self.last_report = Instant::now();
        let world = self.trainer.world();
        let metrics = world.resource::<Metrics>();
        let report = Report {
            progress: self.trainer.progress(),
            newest: world.resource::<Policy>().0.clone(),
            best: self.trainer.best_so_far().cloned(),
            scores: metrics.scores.clone(),
            resting: self.is_resting(),
            refilling: self.is_refilling(),
            recoveries: world.resource::<Learning>().recoveries,
            save_error: self.save_error.clone(),
        };
        let mut mailbox = self.mailbox.lock().unwrap_or_else(PoisonError::into_inner);
        mailbox.report = Some(report);
        mailbox.rows.pop();
        mailbox.rows.extend_from_slice(&metrics.rows[self.rows_reported.saturating_sub(1)..]);
        self.rows_reported = metrics.rows.len();
        if let Some(moves) = &mut self.moves {
            mailbox.moves.append(moves);
        }
    }
}
