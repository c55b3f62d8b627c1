//! Breakout: keep the ball in play until it has broken every brick.

#[cfg(feature = "window")]
mod controls;
mod landing;
#[cfg(feature = "window")]
mod look;
mod pieces;
mod rules;
mod sensors;
mod settings;
mod wall;

use bevy::prelude::*;

pub use pieces::{Ball, Bat, Bounds, Court, FIELD};
pub use settings::BreakoutSettings;
pub use wall::{Brick, Wall};

use crate::prelude::*;

/// The game of Breakout.
pub struct Breakout;

impl Game for Breakout {
    const NAME: &str = "breakout";
    const ACTIONS: &[&str] = &["stay", "left", "right"];
    const PRESETS: &[Preset] = &[
        Preset { name: "default", settings: include_str!("../../../assets/presets/breakout/default.toml") },
        Preset { name: "tutorial", settings: include_str!("../../../assets/presets/breakout/tutorial.toml") },
        Preset { name: "table", settings: include_str!("../../../assets/presets/breakout/table.toml") },
        Preset { name: "moving", settings: include_str!("../../../assets/presets/breakout/moving.toml") },
        Preset { name: "board", settings: include_str!("../../../assets/presets/breakout/board.toml") },
        Preset { name: "evolution", settings: include_str!("../../../assets/presets/breakout/evolution.toml") },
    ];

    const BUNDLED: Option<&[u8]> = Some(include_bytes!("../../../model/breakout.safetensors"));

    type Settings = BreakoutSettings;

    fn sensors(settings: &BreakoutSettings) -> Vec<Sensor> {
        sensors::names(settings.sensors)
    }

    fn start(arena: &mut Arena, entity: EntityCommands, settings: &BreakoutSettings) {
        pieces::start(arena, entity, settings);
    }

    fn rules(app: &mut App) {
        app.add_plugins((rules::plugin, sensors::plugin));
    }

    #[cfg(feature = "window")]
    fn look(app: &mut App) {
        app.add_plugins((look::plugin, controls::plugin));
    }
}
