//! The window: a stage where a person or an agent plays, beside a panel that steers the learning.
//!
//! A game gives the stage its [`Look`], draws in [`Draw`] and turns [`PersonInput`] into moves in
//! [`Steer`]. An app of your own gets the panel alone from [`PanelPlugin`].

mod coach;
mod effects;
mod hud;
mod input;
mod launch;
mod link;
mod look;
mod memory;
mod orders;
mod overlay;
pub mod palette;
mod panel;
mod panel_plugin;
mod screen;
mod session;
mod stage;
#[cfg(test)]
mod tests;
mod view;

pub use effects::{Burst, Disc};
pub use input::PersonInput;
pub(crate) use launch::{Launch, open};
pub use look::{Avatar, Draw, Leader, Legend, Look, Mark, Marks, Motion, RewardSpot, Steer, place};
pub use panel_plugin::PanelPlugin;
