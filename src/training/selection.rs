//! Keeps the best model, by greedy evaluations that are played a little at a time as training goes.

use super::evaluation::{Evaluator, evaluate_on};
use super::folder::Best;
use super::{RunSettings, Setup};
use crate::agent::{Stream, Values};
use crate::settings::{Progress, Settings};

/// An evaluation starts when the steps have grown by this fraction, if the last one is paid for.
const GROWTH: u64 = 20;

/// The steps before the first evaluation.
const FIRST: u64 = 1000;

pub(super) struct Selection {
    pub best: Option<Best>,
    games: usize,
    /// Ticks of evaluation that a step of training pays for.
    rate: f64,
    current: Option<Trial>,
    next_start: u64,
}

struct Trial {
    evaluator: Evaluator,
    values: Values,
    began: u64,
}

impl Selection {
    pub fn new(settings: &RunSettings, repeat: u32, best: Option<Best>) -> Self {
        let rate = f64::from(settings.eval_share) * f64::from(repeat);
        Self { best, games: settings.eval_games, rate, current: None, next_start: FIRST }
    }

    /// Plays as much as `steps` of training have paid for, starting on the `newest` values when it
    /// is time. Returns the mean of an evaluation that ended.
    pub fn keep_pace(&mut self, steps: u64, newest: impl FnOnce() -> Setup) -> Option<f64> {
        if self.current.is_none() && self.games > 0 && steps >= self.next_start {
            let setup = newest();
            let evaluator = Evaluator::new(&setup, Stream::Selection, (0..self.games).step_by(1));
            self.current = Some(Trial { evaluator, values: setup.values, began: steps });
            self.next_start = steps + FIRST.max(steps / GROWTH);
        }
        let Trial { evaluator, began, .. } = self.current.as_mut()?;
        while !evaluator.is_done() && (evaluator.cost as f64) < (steps - *began) as f64 * self.rate {
            evaluator.tick();
        }
        let trial = self.current.take_if(|trial| trial.evaluator.is_done())?;
        Some(self.consider(trial.values, trial.evaluator.into_evaluation().mean()))
    }

    /// Evaluates the final values at once, in place of any evaluation in progress.
    pub fn conclude(&mut self, last: Setup, threads: usize) -> Option<f64> {
        self.current = None;
        let mean = selection_mean(&last, threads)?;
        Some(self.consider(last.values, mean))
    }

    /// Of equals the later wins: it has learned longer.
    fn consider(&mut self, values: Values, mean: f64) -> f64 {
        if self.best.as_ref().is_none_or(|best| mean >= best.mean) {
            self.best = Some(Best { values, mean });
        }
        mean
    }
}

/// The greedy mean by which models are compared; none if evaluation is off.
pub(super) fn selection_mean(setup: &Setup, threads: usize) -> Option<f64> {
    let games = RunSettings::read(&setup.config, Progress::default()).eval_games;
    (games > 0).then(|| evaluate_on(Stream::Selection, setup, games, threads, || ()).mean())
}
