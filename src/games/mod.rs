//! The bundled games. They use only the crate's public API.

pub mod breakout;
pub mod flappy;
pub mod snake;

use serde::Deserialize;

/// Which of a game's sets of sensors the agent sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SensorSet {
    /// Enough to master the game.
    Full,
    /// The few yes-or-no inputs of the tutorial.
    Tutorial,
    /// Only what is on the screen.
    Board,
}
