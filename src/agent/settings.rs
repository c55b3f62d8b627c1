//! The learner's settings.

use serde::Deserialize;

use crate::settings::{Kind, Scope};

/// The most steps or games that a budget or an interval may count.
const LONGEST: i64 = 1_000_000_000_000;

/// The widest hidden layer.
pub(crate) const WIDEST_LAYER: usize = 1024;

/// The most hidden layers.
pub(crate) const DEEPEST_NETWORK: usize = 16;

crate::settings! {
    /// How the agent explores, remembers and learns.
    pub struct AgentSettings {
        /// How far each update moves the values. Too low and learning crawls; too high and every
        /// update undoes the last.
        learning_rate: f32 = 0.001, Kind::Magnitude(0.000_001, 1.0), Scope::Live;
        /// The chance that a move is a random one, not the one valued highest. The agent learns
        /// only about moves that it tries.
        exploration: f32 = 0.05, Kind::Real(0.0, 1.0), Scope::Live;
        /// The discount: what a reward one step later is worth now. At 0.9 the agent cares about
        /// the next 10 steps or so, at 0.99 about the next 100.
        gamma: f32 = 0.99, Kind::Real(0.0, 1.0), Scope::Live;
        /// How many remembered steps each update learns from. More is steadier and slower.
        batch_size: usize = 128, Kind::Count(1, 16_384), Scope::Live;
        /// How many steps of real rewards are summed before the agent's own estimate takes over.
        /// 1 is temporal-difference learning; longer than a game is Monte Carlo.
        lookahead: usize = 5, Kind::Count(1, 1_000_000), Scope::Live;
        /// Updates between copies of the values into the target network, which holds the goal
        /// still meanwhile. 0 means no target network.
        target_sync: u64 = 100, Kind::Count(0, 1_000_000), Scope::Live;
        /// Double DQN: the newest values pick the next move and the target network values it,
        /// which curbs over-optimism.
        double: bool = true, Kind::Flag, Scope::Live;
        /// Advantage learning: how much of a worse move's shortfall is taken off it again, so that
        /// the best move stands out from the network's error. Near 1 it is unstable.
        advantage: f32 = 0.0, Kind::Real(0.0, 0.99), Scope::Live;
        /// How a random move is drawn: `uniform` among all moves, `careful` among those that do
        /// not lose at once, or `softmax`, which favours the moves valued higher.
        explore_by: ExploreBy = "uniform", Kind::Choice(&["uniform", "careful", "softmax"]), Scope::Live;
        /// Steps between updates on a sample of the replay. 0 means none.
        update_every: u64 = 64, Kind::Count(0, 1_000_000), Scope::Live;
        /// Also update on each step as it happens.
        update_newest: bool = false, Kind::Flag, Scope::Live;
        /// Also update on a sample of the replay after each game.
        update_after_game: bool = false, Kind::Flag, Scope::Live;
        /// Play on while an update is computed, with weights that trail it by one update. This
        /// lets a second core help, and gives the same run on any number of cores.
        overlap: bool = true, Kind::Flag, Scope::Live;
        /// How many of the latest steps are remembered.
        replay: usize = 131_072, Kind::Count(16, 4_194_304), Scope::Run;
        /// How many games are played side by side.
        arenas: usize = 64, Kind::Count(1, 4096), Scope::Run;
        /// What holds the values: `dqn`, a neural network, or `table`, one row for each
        /// combination of yes-or-no sensors.
        learner: LearnerKind = "dqn", Kind::Choice(&["dqn", "table"]), Scope::Model;
        /// The widths of the network's hidden layers.
        hidden: Vec<usize> = [64, 64], Kind::List { length: (1, DEEPEST_NETWORK), each: (1, WIDEST_LAYER as i64) }, Scope::Model;
        /// How many ticks each decision lasts.
        repeat: u32 = 1, Kind::Count(1, 64), Scope::Model;
        /// The budget in steps. 0 means no limit.
        steps: u64 = 2_000_000, Kind::Count(0, LONGEST), Scope::Run;
        /// The budget in games. 0 means no limit.
        games: u64 = 0, Kind::Count(0, LONGEST), Scope::Run;
        /// Fixes every random choice: one seed gives one run.
        seed: u64 = 1, Kind::Count(0, i64::MAX), Scope::Run;
    }
}

/// How a random move is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ExploreBy {
    /// Any action, each as likely.
    Uniform,
    /// Any action that the game has not marked as fatal.
    Careful,
    /// In proportion to the exponential of each action's value.
    Softmax,
}

/// What holds the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LearnerKind {
    /// A neural network.
    Dqn,
    /// A table with a row for each combination of sensors.
    Table,
}
