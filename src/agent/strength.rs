//! How well an agent plays now, from games that may be long and may not have ended yet.
//!
//! A mean of finished games lags far behind an agent whose games grow long, and jumps when all of
//! them end at once. So each gauged arena keeps its own mean, in which a long game counts for more,
//! and its running game counts as soon as it is above that.

use crate::network::Measure;

/// The mean covers about this many games, over all the gauges.
const GAMES: f32 = 20.0;

/// A game that takes this share of the run so far replaces all before it.
const LONG_GAME: f32 = 0.05;

/// What a run's strength is measured on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Basis {
    /// Games with no random moves, the running ones included.
    Greedy,
    /// Games with the exploration in force, the running ones included.
    Exploring,
    /// The last games that ended.
    #[default]
    Finished,
}

impl Basis {
    /// A few words for a figure or an axis.
    pub fn label(self, judged_by: Measure) -> String {
        match self {
            Self::Greedy => format!("greedy {} now", judged_by.name()),
            Self::Exploring => format!("{} now, exploring", judged_by.name()),
            Self::Finished => format!("mean {} of last games", judged_by.name()),
        }
    }
}

/// One arena's part of the figure.
#[derive(Clone)]
pub(super) struct Gauge {
    pub agent: usize,
    /// The score of its running game.
    pub running: Option<f32>,
    mean: Option<f32>,
    games: f32,
    /// The run's steps when its running game began.
    began: u64,
}

impl Gauge {
    /// `mean` is what is known from before.
    pub fn new(agent: usize, mean: Option<f32>, steps: u64) -> Self {
        Self { agent, running: None, mean, games: if mean.is_some() { GAMES } else { 0.0 }, began: steps }
    }

    pub fn finish(&mut self, result: f32, steps: u64, gauges: usize) {
        self.mean = Some(self.mean_with(result, steps, gauges));
        (self.running, self.began) = (None, steps);
        self.games += 1.0;
    }

    pub fn read(&self, steps: u64, gauges: usize) -> Option<f32> {
        let ahead = self.running.filter(|&running| self.mean.is_none_or(|mean| running > mean));
        ahead.map(|running| self.mean_with(running, steps, gauges)).or(self.mean)
    }

    fn mean_with(&self, result: f32, steps: u64, gauges: usize) -> f32 {
        let by_count = (self.games + 1.0).min(GAMES / gauges as f32).recip();
        let by_length = (steps - self.began) as f32 / (LONG_GAME * steps.max(1) as f32);
        self.mean.map_or(result, |mean| mean + by_count.max(by_length).min(1.0) * (result - mean))
    }
}
