//! How an agent does in greedy play on fixed seeds.

use super::games::{Games, Outcome};
use super::setup::Setup;
use super::spread::Spread;
use crate::agent::Ending;
use crate::network::Measure;
use crate::random::Stream;

/// The outcomes of an evaluation's games, in the order of their seeds.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation(pub Vec<Outcome>);

impl Evaluation {
    /// The mean score.
    pub fn mean(&self) -> f64 {
        self.mean_of(Measure::Score)
    }

    /// The mean of the games' summed rewards.
    pub fn mean_return(&self) -> f64 {
        self.mean_of(Measure::Return)
    }

    /// The mean score or the mean return.
    pub fn mean_of(&self, measure: Measure) -> f64 {
        self.each(measure).sum::<f64>() / self.0.len() as f64
    }

    /// The share of the games that were won.
    pub fn win_rate(&self) -> f64 {
        self.wins().count() as f64 / self.0.len() as f64
    }

    /// The median length of the games that were won.
    pub fn median_ticks_to_win(&self) -> Option<f64> {
        Spread::of(self.wins().map(|game| game.ticks as f64)).map(|ticks| ticks.median)
    }

    pub(super) fn of(games: &Games) -> Self {
        Self(games.results().map(|(outcome, _)| outcome).collect())
    }

    pub(crate) fn each(&self, measure: Measure) -> impl Iterator<Item = f64> {
        self.0.iter().map(move |game| measure.of(game.score.into(), game.total_reward))
    }

    fn wins(&self) -> impl Iterator<Item = &Outcome> {
        self.0.iter().filter(|game| matches!(game.ending, Ending::Won(_)))
    }
}

/// Plays `games` greedy games on seeds that neither training nor the choice of a best model uses.
/// The result does not depend on `threads`. `finished` is called after each game.
pub fn evaluate(setup: &Setup, games: usize, threads: usize, finished: impl Fn() + Sync) -> Evaluation {
    play_out(Games::on(Stream::Test, setup, 0..games, threads), finished)
}

pub(super) fn play_out(mut games: Games, finished: impl Fn()) -> Evaluation {
    while !games.is_done() {
        let before = games.finished();
        games.play();
        (before..games.finished()).for_each(|_| finished());
    }
    Evaluation::of(&games)
}
