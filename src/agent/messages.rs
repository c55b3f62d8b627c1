//! What a game tells its agents: rewards and endings.

use bevy::prelude::*;

/// Pays an agent, or with a negative amount costs it.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct Reward {
    /// The index of the agent or the arena; 0 when there is only one.
    pub arena: usize,
    /// How much, in any unit.
    pub amount: f32,
}

/// Ends an agent's game. If one tick brings several, the first counts.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
pub struct GameOver {
    /// The index of the agent or the arena; 0 when there is only one.
    pub arena: usize,
    /// How the game ended.
    pub ending: Ending,
    /// The score to plot, or none for a game that should stay off the plots.
    pub score: Option<u32>,
}

/// How a game ended, and why in a few words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// There is nothing left to win.
    Won(&'static str),
    /// The player lost.
    Lost(&'static str),
    /// A time limit that the agent cannot see stopped the game. That is not a death: the agent
    /// still counts on what would have followed, from the row that is written with it.
    Cut(&'static str),
}

impl Ending {
    /// Why the game ended.
    pub fn reason(self) -> &'static str {
        let (Self::Won(reason) | Self::Lost(reason) | Self::Cut(reason)) = self;
        reason
    }
}
