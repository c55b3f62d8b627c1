//! The learning rule: one update of the values from one batch of steps.

use super::adam::Adam;
use super::replay::Batch;
use super::values::{Values, best_action};

/// Updates between the copies that the learner goes back to if its values stop being finite.
const BACKUP_EVERY: u64 = 1000;

/// A batch, and the settings that were in force when it was drawn.
#[derive(Default)]
pub(crate) struct Lesson {
    pub batch: Batch,
    /// The target network, if there is one.
    pub target: Option<Values>,
    /// The values of the batch's `later` positions, as far as they have been worked out.
    pub later_values: Vec<f32>,
    pub learning_rate: f32,
    pub double: bool,
    pub advantage: f32,
}

/// The values being learned, and their optimiser.
pub(crate) struct Learner {
    pub online: Values,
    pub adam: Adam,
    gradient: Vec<f32>,
    last_good: (Values, Adam),
    since_backup: u64,
}

impl Learner {
    pub fn new(values: &Values, adam: Adam) -> Self {
        let last_good = (values.snapshot(), adam.clone());
        Self { online: values.snapshot(), adam, gradient: Vec::new(), last_good, since_backup: 0 }
    }

    /// The DQN update. Returns the mean squared error, or none if it had to be undone.
    pub fn update(&mut self, lesson: &mut Lesson) -> Option<f32> {
        // What is each action worth in the later position? The target network says.
        lesson.value_later_positions(&self.online, usize::MAX);
        let Lesson { batch, later_values, .. } = &*lesson;
        // Which action would be taken there? In Double DQN, the online network says.
        let online_values = (lesson.double && lesson.target.is_some()).then(|| self.online.of(&batch.later));
        let choosing_values = online_values.as_ref().unwrap_or(later_values);

        let mut squares = 0.0;
        let error = |step: usize, values: &[f32]| {
            let row = step * values.len()..(step + 1) * values.len();
            let later = later_values[row.start + best_action(&choosing_values[row])];
            let taken = values[batch.actions[step]];
            // The real rewards, plus the estimate of all that follows them.
            let goal = batch.returns[step] + batch.discounts[step] * later;
            // Advantage learning lowers the goal of a move by a share of its shortfall.
            let goal = goal - lesson.advantage * (values[best_action(values)] - taken);
            squares += (taken - goal).powi(2);
            taken - goal
        };

        let finite = self.fit(batch, lesson.learning_rate, error);
        let loss = squares / batch.actions.len() as f32;
        self.keep_or_undo(finite && loss.is_finite()).then_some(loss)
    }

    /// Moves the values so as to shrink each step's `error`. Returns whether they are still finite.
    fn fit(&mut self, batch: &Batch, rate: f32, mut error: impl FnMut(usize, &[f32]) -> f32) -> bool {
        match &self.online {
            Values::Table(table) => table.fit(&batch.rows, &batch.actions, rate, error),
            Values::Network(network) => {
                // The slope of the mean squared error in one step's value.
                let scale = 2.0 / batch.actions.len() as f32;
                let mut slope = |step: usize, values: &[f32]| scale * error(step, values);
                let mut finite = true;
                network.edit(|parameters| {
                    self.gradient.resize(parameters.len(), 0.0);
                    network.plan().add_gradient(
                        parameters,
                        &batch.rows,
                        &batch.actions,
                        &mut slope,
                        &mut self.gradient,
                    );
                    finite = self.adam.step(parameters, &mut self.gradient, rate);
                });
                finite
            }
        }
    }

    fn keep_or_undo(&mut self, keep: bool) -> bool {
        self.since_backup += 1;
        if !keep {
            *self = Self::new(&self.last_good.0, self.last_good.1.clone());
        } else if self.since_backup == BACKUP_EVERY {
            self.last_good = (self.online.snapshot(), self.adam.clone());
            self.since_backup = 0;
        }
        keep
    }
}

impl Lesson {
    /// Values up to `most` more of the later positions, by the target network or, without one, by
    /// `online`. Returns whether any are left.
    pub fn value_later_positions(&mut self, online: &Values, most: usize) -> bool {
        let values = self.target.as_ref().unwrap_or(online);
        let left = &self.batch.later[self.later_values.len() / values.actions() * values.sensors()..];
        let now = left.len().min(most.saturating_mul(values.sensors()));
        if now > 0 {
            self.later_values.extend(values.of(&left[..now]));
        }
        now < left.len()
    }
}
