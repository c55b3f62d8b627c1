//! Flappy: flap through the gaps in two hundred gates.

#[cfg(feature = "window")]
mod controls;
#[cfg(feature = "window")]
mod look;
mod pieces;
mod rules;
#[cfg(feature = "window")]
mod scenery;
mod sensors;
mod settings;

use bevy::prelude::*;

pub use pieces::{Bird, Course, FIELD, Gate};
pub use settings::FlappySettings;

use crate::prelude::*;

/// The game of Flappy.
pub struct Flappy;

impl Game for Flappy {
    const NAME: &str = "flappy";
    const ACTIONS: &[&str] = &["glide", "flap"];
    const PRESETS: &[Preset] = &[
        Preset { name: "default", settings: include_str!("../../../assets/presets/flappy/default.toml") },
        Preset { name: "evolution", settings: include_str!("../../../assets/presets/flappy/evolution.toml") },
    ];

    const BUNDLED: Option<&[u8]> = Some(include_bytes!("../../../model/flappy.safetensors"));

    const FLOCK: bool = true;

    type Settings = FlappySettings;

    fn sensors(_: &FlappySettings) -> Vec<Sensor> {
        sensors::names()
    }

    fn start(arena: &mut Arena, entity: EntityCommands, _: &FlappySettings) {
        pieces::start(arena, entity);
    }

    fn rules(app: &mut App) {
        app.add_plugins((rules::plugin, sensors::plugin));
    }

    #[cfg(feature = "window")]
    fn look(app: &mut App) {
        app.add_plugins((look::plugin, scenery::plugin, controls::plugin));
    }
}
