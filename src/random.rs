//! Separate random streams from one seed, so that a draw in one never shifts another.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The generator used throughout. Its output for a seed is the same on every platform.
pub type Random = Xoshiro256PlusPlus;

/// What a stream of random numbers is for. The order fixes the streams, so new ones go last.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Weights,
    Exploration,
    Sampling,
    /// The games that are learned from.
    Training,
    /// The games by which a run picks its best model.
    Selection,
    /// The games of `qcade eval`, which neither training nor selection sees.
    Test,
    /// Who is crossed with whom, and how the child is mutated.
    Breeding,
}

impl Stream {
    /// The seed of this stream's `index`th generator.
    pub fn seed(self, seed: u64, index: u64) -> u64 {
        [self as u64, index].iter().fold(seed, |mixed, part| Random::seed_from_u64(mixed).random::<u64>() ^ part)
    }

    pub fn generator(self, seed: u64, index: u64) -> Random {
        Random::seed_from_u64(self.seed(seed, index))
    }
}
