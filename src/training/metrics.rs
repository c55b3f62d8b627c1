//! A run's scores, and the rows behind its plots and its CSV.

use std::collections::VecDeque;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Row, RunSettings};
use crate::agent::{Actions, AgentSettings, AgentSystems, Learning};
use crate::settings::{Config, Progress, Settings};

/// Every one of the first so many games gets a row. After that the rows thin out as the run grows,
/// so that a night's training has only a few times as many as a minute's.
const DENSE_GAMES: u64 = 1000;

/// While no game ends, a row is still added each time the steps have grown by this fraction.
const QUIET_STEPS: u64 = 200;

/// Measures the agent of an `AgentPlugin`, with the default [`RunSettings`].
pub(crate) struct MetricsPlugin;

impl MetricsPlugin {
    /// Adds the plugin, unless another that needs it has.
    pub fn add_to(app: &mut App) {
        if !app.is_plugin_added::<Self>() {
            app.add_plugins(Self);
        }
    }
}

impl Plugin for MetricsPlugin {
    fn build(&self, app: &mut App) {
        let defaults = Config::new(RunSettings::keys()).expect("the run's defaults are in range");
        app.insert_resource(RunSettings::read(&defaults, Progress::default()))
            .init_resource::<Metrics>()
            .add_systems(FixedPostUpdate, measure.after(AgentSystems::Learn).before(AgentSystems::Decide));
    }
}

/// A summary of the scored games.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Scores {
    pub record: u32,
    count: u64,
    sum: u64,
    recent: VecDeque<u32>,
}

impl Scores {
    /// The running mean.
    pub fn mean(&self) -> Option<f32> {
        let (sum, count) = match self.recent.len() {
            0 => (self.sum, self.count),
            count => (self.recent.iter().copied().map(u64::from).sum(), count as u64),
        };
        (count > 0).then(|| sum as f32 / count as f32)
    }

    fn add(&mut self, score: u32, mean_over: usize) {
        self.record = self.record.max(score);
        self.count = self.count.saturating_add(1);
        self.sum = self.sum.saturating_add(score.into());
        self.recent.push_back(score);
        self.recent.drain(..self.recent.len().saturating_sub(mean_over));
    }
}

#[derive(Resource, Clone, Default)]
pub(crate) struct Metrics {
    pub rows: Vec<Row>,
    pub scores: Scores,
    /// What the next row will report.
    next: Row,
    games_at_last_score: u64,
}

impl Metrics {
    pub(super) fn resumed(scores: Scores) -> Self {
        Self { games_at_last_score: scores.count, scores, ..default() }
    }

    /// Marks on the next row that the setting `key` was changed.
    pub fn mark_change(&mut self, key: &str) {
        if !self.next.changed.split(' ').any(|marked| marked == key) {
            self.next.changed = format!("{} {key}", self.next.changed).trim().into();
        }
    }

    pub(super) fn add_evaluation(&mut self, mean: f64) {
        self.next.evaluation = Some(mean as f32);
    }

    /// Adds a row for the present moment, or completes the one that it already has.
    pub(super) fn add_row(&mut self, progress: Progress, settings: &AgentSettings, loss: Option<f32>) {
        let Progress { steps, games, updates } = progress;
        if let Some(last) = self.rows.last_mut().filter(|last| last.steps == steps) {
            last.evaluation = self.next.evaluation.take().or(last.evaluation);
            return;
        }
        let AgentSettings { exploration, learning_rate, .. } = *settings;
        let noted = std::mem::take(&mut self.next);
        self.rows.push(Row {
            steps,
            games,
            updates,
            mean: self.scores.mean(),
            loss,
            exploration,
            learning_rate,
            ..noted
        });
    }
}

/// Notes this tick's scores, and adds a row if one is due.
pub(super) fn measure(
    actions: Res<Actions>,
    learning: Res<Learning>,
    progress: Res<Progress>,
    (agent, run): (Res<AgentSettings>, Res<RunSettings>),
    mut metrics: ResMut<Metrics>,
) {
    if learning.is_refilling() {
        return;
    }
    for score in actions.endings().filter_map(|game_over| game_over.score) {
        metrics.scores.add(score, run.mean_over);
        if metrics.scores.count - metrics.games_at_last_score > metrics.scores.count / DENSE_GAMES {
            metrics.games_at_last_score = metrics.scores.count;
            metrics.next.score = Some(score);
        }
    }
    let last = metrics.rows.last().map_or(0, |row| row.steps);
    let quiet_for_long = progress.steps >= last + QUIET_STEPS.max(last / QUIET_STEPS);
    if metrics.next.score.is_some() || metrics.next.evaluation.is_some() || quiet_for_long {
        metrics.add_row(*progress, &agent, learning.loss);
    }
}
