//! The learning rule: one update of the values from one batch of steps.

use std::sync::Arc;

use super::imitation::Imitation;
use super::replay::Batch;
use super::trace::UpdateTrace;
use crate::network::{Adam, Scaling, Values, best_action};

/// Updates between the copies that the network goes back to if its values stop being finite.
const BACKUP_EVERY: u64 = 1000;

/// Updates between additions to the average.
const AVERAGE_EVERY: u64 = 8;

/// A batch, and the settings that were in force when it was drawn.
#[derive(Default)]
pub(super) struct Update {
    pub batch: Batch,
    /// Demonstrations to copy, whose rows follow the batch's own.
    pub imitation: Imitation,
    /// The target network, if there is one.
    pub target: Option<Values>,
    /// The values of the batch's `later` positions, as far as they have been worked out.
    pub later_values: Vec<f32>,
    pub scaling: Option<Arc<Scaling>>,
    pub number: u64,
    pub learning_rate: f32,
    pub double: bool,
    pub advantage: f32,
    /// The largest error that counts in full.
    pub largest_error: f32,
    /// Over how many updates the weights are averaged.
    pub average_over: u64,
    /// Filled in, if it is there.
    pub trace: Option<UpdateTrace>,
}

/// The online network: the values being learned, with their optimiser.
pub(super) struct Online {
    pub values: Values,
    pub adam: Adam,
    pub average: Option<Vec<f32>>,
    last_good: (Values, Adam),
}

impl Online {
    pub fn new(values: &Values, adam: Adam, average: Option<Vec<f32>>) -> Self {
        Self { last_good: (values.snapshot(), adam.clone()), values: values.snapshot(), adam, average }
    }

    /// The DQN update. Returns the mean squared TD error, or none if it had to be undone.
    pub fn update(&mut self, update: &mut Update) -> Option<f32> {
        self.values.scaling.clone_from(&update.scaling);
        // What is each action worth in the later position? The target network says.
        update.value_later_positions(&self.values, usize::MAX);
        let Update { batch, later_values, imitation, trace, .. } = update;
        // Which action would be taken there? In Double DQN, the online network says.
        let online_values = (update.double && update.target.is_some()).then(|| self.values.of(&batch.later));
        let choosing_values = online_values.as_ref().unwrap_or(later_values);

        let mut squares = 0.0;
        let error = |step: usize, values: &[f32]| {
            let Some(&action) = batch.actions.get(step) else {
                return imitation.error(step - batch.actions.len(), values);
            };
            let later = step * values.len()..(step + 1) * values.len();
            let later_action = best_action(&choosing_values[later.clone()], batch.later_forbidden[step]);
            // The Bellman target: the real rewards, plus the estimate of all that follows them.
            let target = batch.returns[step] + batch.discounts[step] * later_values[later.start + later_action];
            // Advantage learning lowers the target of a move by a share of its shortfall.
            let lowered_by = update.advantage * (values[best_action(values, batch.forbidden[step])] - values[action]);
            let error = values[action] - (target - lowered_by);
            squares += error * error;
            if let (0, Some(trace)) = (step, &mut *trace) {
                (trace.before, trace.later_values) = (values.into(), later_values[later].into());
                (trace.later_action, trace.lowered_by, trace.target) = (later_action, lowered_by, target - lowered_by);
            }
            (action, error.clamp(-update.largest_error, update.largest_error))
        };
        let finite = self.values.fit(&batch.rows, error, &mut self.adam, update.learning_rate);

        if let Some(trace) = trace {
            trace.after = self.values.of(&trace.row);
        }
        let loss = squares / batch.actions.len().max(1) as f32;
        self.keep_or_undo(finite, update).then_some(loss.min(f32::MAX))
    }

    fn keep_or_undo(&mut self, keep: bool, update: &Update) -> bool {
        if !keep {
            *self = Self::new(&self.last_good.0, self.last_good.1.clone(), None);
            return false;
        }
        if update.number.is_multiple_of(BACKUP_EVERY) {
            self.last_good = (self.values.snapshot(), self.adam.clone());
        }
        if update.average_over == 0 {
            self.average = None;
        } else if update.number.is_multiple_of(AVERAGE_EVERY) {
            // Early in a run the weights of long ago are much worse, so the average reaches less far back.
            let share = AVERAGE_EVERY as f32 / update.average_over.min(update.number / 16).max(AVERAGE_EVERY) as f32;
            self.values.parameters.read(|newest| {
                let average = self.average.get_or_insert_with(|| newest.into());
                average.iter_mut().zip(newest).for_each(|(average, newest)| *average += share * (newest - *average));
            });
        }
        true
    }
}

impl Update {
    /// Values up to `most` more of the later positions, by the target network or, without one, by
    /// `online`. Returns whether any are left.
    pub fn value_later_positions(&mut self, online: &Values, most: usize) -> bool {
        let values = self.target.as_ref().unwrap_or(online);
        let left = &self.batch.later[self.later_values.len() / values.actions() * values.sensors()..];
        let now = left.len().min(most.saturating_mul(values.sensors()));
        self.later_values.extend(values.of(&left[..now]));
        now < left.len()
    }
}
