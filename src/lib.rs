#![doc = include_str!("../README.md")]

pub mod agent;
pub mod arena;
mod cli;
mod files;
pub mod games;
pub mod settings;
pub mod training;
#[cfg(feature = "window")]
pub mod window;

pub use cli::Arcade;

/// What the author of a game needs.
pub mod prelude {
    pub use crate::agent::{Actions, AgentPlugin, Ending, GameOver, Observations, Random, Reward, Sensor};
    pub use crate::arena::{Arena, Cabinet, Control, Game, Observe, PieceOf, Player, Preset, Tick, TickSet};
    pub use crate::settings::{Kind, Scope};
    pub use crate::training::SavePlugin;
    #[cfg(feature = "window")]
    pub use crate::window::PanelPlugin;
    pub use crate::{Arcade, settings};
}

/// Compiles the program in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/adding-a-game.md")]
struct AddingAGame;
