//! The settings of a policy: how it learns, and how its run is measured and saved.

use serde::Deserialize;

use crate::settings::{Counter, Group, Kind, Schedule, Scope};

/// The most steps or games that a budget or an interval may count.
const LONGEST: i64 = 1_000_000_000_000;

const Q_LEARNING: &[&str] = &["dqn", "table"];
const DQN: &[&str] = &["dqn"];
const EVOLUTION: &[&str] = &["evolution"];
const NETWORKS: &[&str] = &["dqn", "evolution"];

crate::settings! {
    /// How the agent explores, remembers and learns.
    #[derive(PartialEq)]
    pub struct AgentSettings {
        /// How far each update moves the values. Too low and learning crawls; too high and every
        /// update undoes the last.
        learning_rate: f32 = Schedule::by_budget([[0.0, 0.002], [1.0, 0.000_02]]), Kind::Magnitude(0.000_001, 1.0), Scope::Live,
            label = "Learning rate (α)", group = Group::Main, learners = Q_LEARNING;
        /// The share of the moves that are random ones, not the ones valued highest. The agent
        /// learns only about moves that it tries.
        exploration: f32 = Schedule::by_budget([[0.0, 1.0], [0.3, 0.3], [0.7, 0.05], [1.0, 0.02]]), Kind::Real(0.0, 1.0), Scope::Live,
            label = "Exploration (ε)", group = Group::Main, learners = Q_LEARNING;
        /// How many networks each generation has.
        population: usize = 100, Kind::Count(2, 2000), Scope::Live, group = Group::Main, learners = EVOLUTION;
        /// How far a mutation moves a weight, beside the size of a new network's weights.
        mutation: f32 = 0.3, Kind::Magnitude(0.001, 10.0), Scope::Live, group = Group::Main, learners = EVOLUTION;
        /// The share of a child's weights that mutate.
        mutated: f32 = 0.2, Kind::Real(0.0, 1.0), Scope::Live, learners = EVOLUTION;
        /// The share of a generation that lives on unchanged, and has the children.
        survivors: f32 = 0.1, Kind::Real(0.0, 1.0), Scope::Live, learners = EVOLUTION;
        /// How many games each network plays for its fitness. All play the same ones.
        courses: usize = 2, Kind::Count(1, 100), Scope::Live, learners = EVOLUTION;
        /// The discount: what a reward one step later is worth now. At 0.9 the agent cares about
        /// the next 10 steps or so, at 0.99 about the next 100.
        gamma: f32 = 0.99, Kind::Real(0.0, 1.0), Scope::Live, label = "Discount (γ)", learners = Q_LEARNING;
        /// How many remembered steps each update learns from. More is steadier and slower.
        batch_size: usize = 128, Kind::Count(1, 16_384), Scope::Live, learners = Q_LEARNING;
        /// How many steps of real rewards are summed before the agent's own estimate takes over.
        /// 1 is temporal-difference learning; longer than a game is Monte Carlo.
        lookahead: usize = 5, Kind::Count(1, 1_000_000), Scope::Live, slider = (1.0, 1000.0), learners = Q_LEARNING;
        /// Whether that sum ends before a random move, so that a good move is not blamed for what
        /// exploration did after it.
        stop_at_random: bool = true, Kind::Flag, Scope::Live, learners = Q_LEARNING;
        /// Updates between copies of the values into the target network, which holds the Bellman
        /// target still meanwhile. 0 means no target network.
        target_sync: u64 = 100, Kind::Count(0, 1_000_000), Scope::Live, slider = (0.0, 10_000.0), learners = Q_LEARNING;
        /// Double DQN: the newest values pick the next move and the target network values it,
        /// which curbs over-optimism.
        double: bool = true, Kind::Flag, Scope::Live, label = "Double DQN", learners = Q_LEARNING;
        /// Advantage learning: how much of a worse move's shortfall is taken off it again, so that
        /// the best move stands out from the network's error. Near 1 it is unstable.
        advantage: f32 = 0.5, Kind::Real(0.0, 0.99), Scope::Live, learners = Q_LEARNING;
        /// Huber loss: the largest TD error that counts in full, so that one huge reward cannot
        /// wreck the network. With `scale`, 1 is about a usual value. 0 means no limit.
        huber: f32 = 4.0, Kind::Real(0.0, 1000.0), Scope::Live, slider = (0.0, 10.0), learners = DQN;
        /// The network that is tested and kept is the average over about this many updates, which
        /// is steadier than the newest. 0 means the newest.
        average: u64 = 1000, Kind::Count(0, 1_000_000), Scope::Live, slider = (0.0, 50_000.0), learners = DQN;
        /// How a random move is drawn: `uniform` among all moves; `lasting`, the same but held for
        /// some steps, to get far; `careful` among those that do not lose at once; or `softmax`,
        /// which favours the moves valued higher.
        explore_by: ExploreBy = "lasting", Kind::Choice(&["uniform", "lasting", "careful", "softmax"]), Scope::Live,
            learners = Q_LEARNING;
        /// Whether it learns from its own play. Without that it only copies its demonstrations.
        own_play: bool = true, Kind::Flag, Scope::Live, label = "Learn from own play", learners = Q_LEARNING;
        /// Over how many updates of its own play it outgrows copying the demonstrations.
        imitate_for: u64 = 2000, Kind::Count(0, 1_000_000), Scope::Live, learners = Q_LEARNING;
        /// Steps between updates on a sample of the replay. 0 means none.
        update_every: u64 = 64, Kind::Count(0, 1_000_000), Scope::Live, slider = (0.0, 1024.0), learners = Q_LEARNING;
        /// Also update on each step as it happens.
        update_newest: bool = false, Kind::Flag, Scope::Live, learners = Q_LEARNING;
        /// Also update on a sample of the replay after each game.
        update_after_game: bool = false, Kind::Flag, Scope::Live, learners = Q_LEARNING;
        /// Play on while an update is computed, with weights that trail it by one update. This
        /// lets a second core help, and gives the same run on any number of cores.
        overlap: bool = true, Kind::Flag, Scope::Live, learners = Q_LEARNING;
        /// How many of the latest steps are remembered.
        replay: usize = 131_072, Kind::Count(16, 4_194_304), Scope::Run, learners = Q_LEARNING;
        /// How many games are played side by side.
        arenas: usize = 64, Kind::Count(1, 4096), Scope::Run, learners = Q_LEARNING;
        /// How it learns: `dqn`, Q-learning in a neural network; `table`, Q-learning with one row
        /// for each combination of yes-or-no sensors; or `evolution`, by breeding networks.
        learner: LearnerKind = "dqn", Kind::Choice(&["dqn", "table", "evolution"]), Scope::Model;
        /// The network: `dense` layers; `conv`, a convolution over each grid before them; or the
        /// game's `own` candle module.
        network: NetworkKind = "dense", Kind::Choice(&["dense", "conv", "own"]), Scope::Model, learners = NETWORKS;
        /// The widths of the network's hidden layers.
        hidden: Vec<usize> = [64, 64], Kind::List { length: (1, 16), each: (1, 1024) }, Scope::Model,
            label = "Hidden layers", learners = NETWORKS;
        /// Whether the learner measures the inputs and the rewards, and brings both to a size of
        /// about 1 for the network. All that it shows stays in the game's units.
        scale: bool = true, Kind::Flag, Scope::Model, learners = DQN;
        /// How many ticks each decision lasts.
        repeat: u32 = 1, Kind::Count(1, 64), Scope::Model;
        /// The budget in steps. 0 means no limit.
        steps: u64 = 3_000_000, Kind::Count(0, LONGEST), Scope::Run, budget = Counter::Steps;
        /// The budget in games. 0 means no limit.
        games: u64 = 0, Kind::Count(0, LONGEST), Scope::Run, budget = Counter::Games;
        /// Fixes every random choice: one seed gives one run.
        seed: u64 = 1, Kind::Count(0, i64::MAX), Scope::Run;
    }
}

crate::settings! {
    /// How a run practises, is measured and is saved.
    pub struct RunSettings {
        /// The share of the arenas that play unscored practice games, which a game may vary.
        practice: f32 = 0.0, Kind::Real(0.0, 1.0), Scope::Run, learners = Q_LEARNING;
        /// The share of the arenas that never explore, and so show the agent's present strength.
        greedy_arenas: f32 = 0.125, Kind::Real(0.0, 1.0), Scope::Run, learners = Q_LEARNING;
        /// How many games each greedy test plays during training. 0 means none.
        eval_games: usize = 50, Kind::Count(0, 10_000), Scope::Run;
        /// The most steps that the tests play for each step of training.
        eval_share: f32 = 0.2, Kind::Real(0.01, 10.0), Scope::Run;
        /// How many of the latest games the running mean covers. 0 means all.
        mean_over: usize = 20, Kind::Count(0, 1000), Scope::Run;
        /// Seconds between saves.
        save_every: f32 = 10.0, Kind::Magnitude(0.001, 3600.0), Scope::Run;
    }
}

/// How a random move is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ExploreBy {
    /// Any action, each as likely.
    Uniform,
    /// Any action, held for a number of steps that is usually small and now and then large.
    Lasting,
    /// Any action that the game has not marked as fatal.
    Careful,
    /// In proportion to the exponential of each action's value.
    Softmax,
}

/// How a policy learns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LearnerKind {
    /// Q-learning in a neural network.
    Dqn,
    /// Q-learning in a table with a row for each combination of sensors.
    Table,
    /// Breeding a population of networks.
    Evolution,
}

/// Which network holds the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NetworkKind {
    /// Dense layers.
    Dense,
    /// A convolution over each grid, then dense layers.
    Conv,
    /// The one that the game or the app brings.
    Own,
}
