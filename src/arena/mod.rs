//! What all games share: the [`Arena`] that holds one game, the [`Tick`] schedule and the [`Game`]
//! trait.

mod cabinet;
mod game;
mod schedules;
mod state;
mod tick;

pub use cabinet::Cabinet;
pub use game::{Game, Preset};
pub use schedules::{Observe, Tick, TickSet};
pub use state::{Arena, Control, PieceOf, Pieces, Player};
#[cfg(feature = "window")]
pub(crate) use tick::ArenaPlugin;
pub(crate) use tick::{Rematch, headless_world, run_tick, start_game, take_actions};
