//! The settings of a run that are neither the learner's nor the game's.

use crate::settings::{Kind, Scope};

crate::settings! {
    /// How a run practises, is measured and is saved.
    pub struct RunSettings {
        /// The share of the arenas that play unscored practice games, which a game may vary.
        practice: f32 = 0.0, Kind::Real(0.0, 1.0), Scope::Run;
        /// How many games each greedy evaluation plays during training. 0 means none.
        eval_games: usize = 20, Kind::Count(0, 10_000), Scope::Run;
        /// The most steps that evaluation plays for each step of training.
        eval_share: f32 = 0.1, Kind::Real(0.01, 10.0), Scope::Run;
        /// How many of the latest games the running mean covers. 0 means all.
        mean_over: usize = 20, Kind::Count(0, 1000), Scope::Run;
        /// Seconds between saves.
        save_every: f32 = 10.0, Kind::Magnitude(0.001, 3600.0), Scope::Run;
    }
}
