//! Snake: eat, grow, and never run into a wall or yourself.

#[cfg(feature = "window")]
mod controls;
mod grid;
#[cfg(feature = "window")]
mod look;
mod rules;
mod sensors;
mod settings;

use bevy::prelude::*;

pub use grid::Grid;
pub use rules::{Body, Cell, Food, Segment};
pub use settings::{SnakeSettings, TimeLimit};

use crate::prelude::*;

/// The game of Snake.
pub struct Snake;

impl Game for Snake {
    const NAME: &str = "snake";
    const ACTIONS: &[&str] = &["straight", "turn right", "turn left"];
    const PRESETS: &[Preset] = &[
        Preset { name: "default", settings: include_str!("../../../assets/presets/snake/default.toml") },
        Preset { name: "tutorial", settings: include_str!("../../../assets/presets/snake/tutorial.toml") },
        Preset { name: "table", settings: include_str!("../../../assets/presets/snake/table.toml") },
        Preset { name: "quick", settings: include_str!("../../../assets/presets/snake/quick.toml") },
        Preset { name: "board", settings: include_str!("../../../assets/presets/snake/board.toml") },
        Preset { name: "evolution", settings: include_str!("../../../assets/presets/snake/evolution.toml") },
    ];

    const BUNDLED: Option<&[u8]> = Some(include_bytes!("../../../model/snake.safetensors"));

    type Settings = SnakeSettings;

    fn sensors(settings: &SnakeSettings) -> Vec<Sensor> {
        sensors::names(settings.sensors)
    }

    fn start(arena: &mut Arena, entity: EntityCommands, settings: &SnakeSettings) {
        rules::start(arena, entity, settings);
    }

    fn rules(app: &mut App) {
        app.add_plugins((rules::plugin, sensors::plugin));
    }

    #[cfg(feature = "window")]
    fn look(app: &mut App) {
        app.add_plugins((look::plugin, controls::plugin));
    }
}
