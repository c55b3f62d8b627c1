#![doc = include_str!("../README.md")]
#![cfg_attr(
    target_family = "wasm",
    allow(dead_code, unused_imports, reason = "a page has no command line to use them")
)]

pub mod agent;
mod arcade;
pub mod arena;
#[cfg(not(target_family = "wasm"))]
mod cli;
mod files;
pub mod games;
pub mod network;
mod platform;
mod random;
pub mod settings;
pub mod training;
#[cfg(feature = "window")]
pub mod window;

pub use arcade::Arcade;
pub use {candle_core, candle_nn};

/// What the author of a game needs.
pub mod prelude {
    pub use crate::agent::{
        Actions, Agent, AgentPlugin, Ending, Fit, GameOver, Mode, Observations, Policies, Random, Reward, SavePlugin,
    };
    pub use crate::arena::{Arena, Cabinet, Control, Game, Observe, PieceOf, Player, Preset, Tick, TickSet};
    pub use crate::network::{BuildNetwork, Interface, Measure, Sensor};
    pub use crate::settings::{Group, Kind, Scope};
    #[cfg(feature = "window")]
    pub use crate::window::PanelPlugin;
    pub use crate::{Arcade, settings};
}

/// Compiles the program in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/adding-a-game.md")]
struct AddingAGame;
