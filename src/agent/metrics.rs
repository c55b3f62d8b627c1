//! A run's scores, and the rows behind its plots and its CSV.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::actions::Played;
use super::strength::{Basis, Gauge};
use crate::files::metrics_file::Row;
use crate::network::Measure;

/// Every one of the first so many games gets a row. After that the rows thin out as the run grows,
/// so that a night's training has only a few times as many as a minute's.
const DENSE_GAMES: u64 = 1000;

/// While no game ends, a row is still added each time the steps have grown by this fraction.
const QUIET_STEPS: u64 = 200;

/// How well a policy has done.
#[derive(Clone, Default)]
pub struct Metrics {
    pub(crate) rows: Vec<Row>,
    pub(crate) scores: Scores,
    pub(crate) basis: Basis,
    gauges: Vec<Gauge>,
    /// The game that the next row will report.
    next_game: Option<(u32, f32)>,
    games_at_last_score: u64,
    /// The rows from this one on have changed since [`take_news`](Self::take_news).
    news_from: usize,
}

/// A summary of the scored games.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Scores {
    pub record: u32,
    count: u64,
    sum: f64,
    recent: VecDeque<f64>,
    #[serde(default)]
    strength: Option<f32>,
    /// The names of the settings that were changed since the last row, with spaces between.
    #[serde(default)]
    pub changed: String,
}

impl Metrics {
    /// The mean score, or return, of the last `mean_over` games that ended.
    pub fn mean(&self) -> Option<f32> {
        let Scores { count, sum, recent, .. } = &self.scores;
        let (sum, count) = if recent.is_empty() { (*sum, *count) } else { (recent.iter().sum(), recent.len() as u64) };
        (count > 0).then(|| (sum / count as f64) as f32)
    }

    /// The headline figure: the best estimate of what the agent scores now.
    pub fn strength(&self) -> Option<f32> {
        self.scores.strength.or_else(|| self.mean())
    }

    /// What [`strength`](Self::strength) is measured on.
    pub fn basis(&self) -> Basis {
        self.basis
    }

    /// The highest score.
    pub fn record(&self) -> u32 {
        self.scores.record
    }

    pub(super) fn resumed(scores: Scores) -> Self {
        Self { games_at_last_score: scores.count, scores, ..Self::default() }
    }

    /// Measures strength on these agents' games.
    pub(crate) fn gauge(&mut self, agents: impl Iterator<Item = usize>, basis: Basis, steps: u64) {
        self.gauges = agents.map(|agent| Gauge::new(agent, self.scores.strength, steps)).collect();
        self.basis = basis;
    }

    /// Tells each gauge the score of its agent's running game.
    pub(crate) fn note_running(&mut self, score: impl Fn(usize) -> u32) {
        self.gauges.iter_mut().for_each(|gauge| gauge.running = Some(score(gauge.agent) as f32));
    }

    /// Takes a greedy mean of the newest values as their strength.
    pub(crate) fn set_strength(&mut self, mean: f32, steps: u64) {
        self.scores.strength = Some(mean);
        self.gauges.iter_mut().for_each(|gauge| *gauge = Gauge::new(gauge.agent, Some(mean), steps));
    }

    /// Marks on the next row that the setting `key` was changed.
    pub(crate) fn mark_change(&mut self, key: &str) {
        let changed = &mut self.scores.changed;
        if !changed.split(' ').any(|marked| marked == key) {
            *changed = format!("{changed} {key}").trim().into();
        }
    }

    /// Writes a greedy test's mean into the row of the step that its weights are from.
    pub(crate) fn add_evaluation(&mut self, steps: u64, mean: f64) {
        if let Ok(row) = self.rows.binary_search_by_key(&steps, |row| row.steps) {
            self.rows[row].evaluation = Some(mean as f32);
            self.news_from = self.news_from.min(row);
        }
    }

    /// The number of the first row that is new or changed since the last call, and the rows from there.
    #[cfg(feature = "window")]
    pub(crate) fn take_news(&mut self) -> (usize, &[Row]) {
        let from = std::mem::replace(&mut self.news_from, self.rows.len());
        (from, &self.rows[from..])
    }

    pub(super) fn add_game(&mut self, game: &Played, judged_by: Measure, mean_over: usize, steps: u64) {
        let Some(score) = game.game_over.score.filter(|_| !game.helped) else { return };
        let (result, scores) = (judged_by.of(score.into(), game.total_reward), &mut self.scores);
        scores.record = scores.record.max(score);
        scores.strength.take_if(|_| self.basis == Basis::Finished);
        scores.count = scores.count.saturating_add(1);
        scores.sum += result;
        scores.recent.push_back(result);
        scores.recent.drain(..scores.recent.len().saturating_sub(mean_over));
        if scores.count - self.games_at_last_score > scores.count / DENSE_GAMES {
            self.games_at_last_score = scores.count;
            self.next_game = Some((score, game.total_reward as f32));
        }
        let gauges = self.gauges.len();
        if let Ok(gauge) = self.gauges.binary_search_by_key(&game.game_over.arena, |gauge| gauge.agent) {
            self.gauges[gauge].finish(result as f32, steps, gauges);
        }
    }

    pub(super) fn is_row_due(&self, steps: u64) -> bool {
        let last = self.rows.last().map_or(0, |row| row.steps);
        self.next_game.is_some() || steps >= last + QUIET_STEPS.max(last / QUIET_STEPS)
    }

    /// Completes `row` and adds it. If its moment already has one, that gets the latest strength.
    pub(super) fn add_row(&mut self, row: Row) {
        let readings = self.gauges.iter().filter_map(|gauge| gauge.read(row.steps, self.gauges.len()));
        let (sum, count) = readings.fold((0.0, 0.0), |(sum, count), reading| (sum + reading, count + 1.0));
        self.scores.strength = (count > 0.0).then(|| sum / count).or(self.scores.strength);
        let strength = self.strength();
        if let Some(last) = self.rows.last_mut().filter(|last| last.steps == row.steps) {
            last.strength = strength;
            self.news_from = self.news_from.min(self.rows.len() - 1);
            return;
        }
        let ((score, total_reward), changed) =
            (self.next_game.take().unzip(), std::mem::take(&mut self.scores.changed));
        self.rows.push(Row { score, total_reward, mean: self.mean(), strength, changed, ..row });
    }
}
