//! The entity that holds one game, with its player's controls and its pieces.

use bevy::prelude::*;
use rand::SeedableRng;

use crate::agent::{Ending, GameOver, Random, Reward};

/// An entity that holds one game. Rules are systems over all arenas.
#[derive(Component)]
#[require(Control)]
pub struct Arena {
    /// The arena's row in [`Observations`](crate::agent::Observations).
    pub index: usize,
    /// The score of the game being played.
    pub score: u32,
    /// Ticks since the game began, the current one included.
    pub ticks: u64,
    /// The game's only source of chance: with it, a seed and the actions fix the whole game.
    pub random: Random,
    /// Who is playing. Time limits are for agents only.
    pub player: Player,
    /// Whether [`Game::start`](super::Game::start) may set up a variation that teaches faster, such as a smaller board.
    /// Practice games are learned from but not scored.
    pub practice: bool,
    seed: u64,
}

/// Who is playing an arena.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Player {
    /// The AI.
    Agent,
    /// Someone at the window.
    Person,
}

/// What the player does on this tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Control {
    /// The number of an action in [`Game::ACTIONS`](super::Game::ACTIONS).
    pub action: usize,
    /// Where a person points, in the field's units, for games that follow the mouse directly.
    pub pointer: Option<Vec2>,
}

/// Ties a piece to its arena. Pieces are despawned when the next game starts.
#[derive(Component)]
#[relationship(relationship_target = Pieces)]
pub struct PieceOf(pub Entity);

/// An arena's pieces.
#[derive(Component)]
#[relationship_target(relationship = PieceOf, linked_spawn)]
pub struct Pieces(Vec<Entity>);

impl Arena {
    pub(crate) fn new(index: usize) -> Self {
        let random = Random::seed_from_u64(0);
        Self { index, score: 0, ticks: 0, random, player: Player::Agent, practice: false, seed: 0 }
    }

    /// The seed of the game being played.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The message that pays this arena's player.
    pub fn reward(&self, amount: f32) -> Reward {
        Reward { arena: self.index, amount }
    }

    /// The message that ends this arena's game at its present score.
    pub fn end(&self, ending: Ending) -> GameOver {
        GameOver { arena: self.index, ending, score: (!self.practice).then_some(self.score) }
    }

    pub(super) fn reseed(&mut self, seed: u64) {
        (self.seed, self.random, self.score, self.ticks) = (seed, Random::seed_from_u64(seed), 0, 0);
    }
}
