//! A policy at one moment: all that the window shows of it, wherever it is being trained.

use std::sync::Arc;

use bevy::prelude::*;

use crate::agent::{AgentSettings, Basis, Census, Checkpoint, LearnerKind, Policy, UpdateTrace};
use crate::files::metrics_file::Row;
use crate::network::{Interface, Values};
use crate::settings::{Config, Progress, Settings};

/// What a report holds beyond the usual. Each costs the trainer a little, and so is made only when looked at.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Detail {
    #[default]
    Plain,
    Update,
    Replay,
}

#[derive(Component, Clone)]
pub struct Report {
    pub interface: Arc<Interface>,
    pub config: Config,
    pub settings: AgentSettings,
    pub progress: Progress,
    pub values: Values,
    pub strength: Option<f32>,
    pub basis: Basis,
    pub record: u32,
    pub demonstrations: usize,
    pub population: Vec<Values>,
    pub update: Option<UpdateTrace>,
    pub census: Option<Census>,
    /// The run's rows, from the one numbered `first_row`.
    pub rows: Vec<Row>,
    first_row: usize,
}

impl Report {
    /// Holds only the rows that are new or changed since the policy's last report.
    pub fn of(policy: &mut Policy, detail: Detail, census: impl FnOnce() -> Census) -> Self {
        policy.watch_updates(detail == Detail::Update);
        let (first_row, rows) = policy.run.metrics.take_news();
        let rows = rows.to_vec();
        Self {
            settings: policy.settings.clone(),
            values: policy.values().clone(),
            population: policy.population().to_vec(),
            update: policy.last_update().filter(|_| detail == Detail::Update).cloned(),
            census: (detail == Detail::Replay).then(census),
            rows,
            first_row,
            ..Self::at_start(&policy.run)
        }
    }

    /// Of a run whose trainer has yet to report.
    pub fn at_start(run: &Checkpoint) -> Self {
        Self {
            interface: run.interface.clone(),
            config: run.config.clone(),
            settings: AgentSettings::read(&run.config, run.progress),
            progress: run.progress,
            values: run.learned.values.clone(),
            strength: run.metrics.strength(),
            basis: run.metrics.basis(),
            record: run.metrics.record(),
            demonstrations: run.demonstrations.len(),
            population: Vec::new(),
            update: None,
            census: None,
            rows: Vec::new(),
            first_row: 0,
        }
    }

    /// Becomes the `next` report, with all the rows.
    pub fn advance_to(&mut self, mut next: Self) {
        let mut rows = std::mem::take(&mut self.rows);
        rows.truncate(next.first_row);
        rows.append(&mut next.rows);
        *self = Self { rows, first_row: 0, ..next };
    }

    pub fn evolves(&self) -> bool {
        self.settings.learner == LearnerKind::Evolution
    }

    /// A few words on what `strength` measures, and a sentence.
    pub fn name_of_strength(&self) -> (String, &'static str) {
        let measure = self.interface.judged_by.name();
        match self.basis {
            _ if self.evolves() => (format!("leader's {measure}"), "What the fittest network scored on new games."),
            Basis::Greedy => (
                format!("{measure} now"),
                "What it scores now with no random moves (greedy). Games that are still running count too.",
            ),
            Basis::Exploring => (
                format!("{measure} now"),
                "What it scores now, random moves and all. Games that are still running count too.",
            ),
            Basis::Finished => (format!("mean {measure}"), "The mean of the latest games that ended."),
        }
    }
}

/// What one agent sees now, and the values that it acts on.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    pub interface: &'a Interface,
    pub values: &'a Values,
    pub row: &'a [f32],
    /// One bit for each action that the rules do not allow.
    pub forbidden: u64,
}

/// Steps a second, measured over about half a second.
#[derive(Component, Default)]
pub struct Speedometer {
    pub steps_per_second: f64,
    /// The time and the steps at which this measurement began.
    start: Option<(f64, u64)>,
}

impl Speedometer {
    pub fn note(&mut self, now: f64, steps: u64) {
        let (then, before) = *self.start.get_or_insert((now, steps));
        if now - then >= 0.5 {
            self.steps_per_second = steps.saturating_sub(before) as f64 / (now - then);
            self.start = Some((now, steps));
        }
    }
}
