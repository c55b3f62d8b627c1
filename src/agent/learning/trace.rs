//! The real numbers of one update, for showing how it works.

/// What an update did with the first step of its batch. All values are in the game's units.
///
/// `target = sum of the discounted rewards + discount * later_values[later_action] - lowered_by`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UpdateTrace {
    /// How many updates the run had begun with this one.
    pub number: u64,
    /// How many steps it learned from together.
    pub batch_size: usize,
    /// The remembered position, s.
    pub row: Vec<f32>,
    /// The action that was taken there, a.
    pub action: usize,
    /// The rewards that followed, undiscounted.
    pub rewards: Vec<f32>,
    /// The discount of one step, γ.
    pub gamma: f32,
    /// The position after them, s'. It means nothing if `discount` is 0.
    pub later_row: Vec<f32>,
    /// Each action's value there, by the target network if there is one.
    pub later_values: Vec<f32>,
    /// The action that would be taken there. In Double DQN it need not be the highest of those.
    pub later_action: usize,
    /// What a reward at that position is worth; 0 after a win or a loss.
    pub discount: f32,
    /// What advantage learning took off the target.
    pub lowered_by: f32,
    /// The Bellman target.
    pub target: f32,
    /// Each action's value in the remembered position, before the update.
    pub before: Vec<f32>,
    /// The same after it, which the whole batch has moved.
    pub after: Vec<f32>,
    /// α.
    pub learning_rate: f32,
}
