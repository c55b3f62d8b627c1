//! The trait through which a game plugs in.

use bevy::prelude::*;

use super::state::Arena;
use crate::network::{BuildNetwork, Measure, Sensor};
use crate::settings::Settings;

/// A game that agents can learn: its rules, sensors, actions and settings.
pub trait Game: 'static {
    /// The name on the command line: one word in lower case.
    const NAME: &'static str;

    /// The names of the actions, in the order of their numbers.
    const ACTIONS: &'static [&'static str];

    /// Named sets of settings. The first is the default, and the others build on it.
    const PRESETS: &'static [Preset] = NO_PRESETS;

    /// A trained agent, as the bytes of a run's `best.safetensors`.
    const BUNDLED: Option<&'static [u8]> = None;

    /// What tells a good game from a bad one: its score, or the sum of its rewards.
    const JUDGED_BY: Measure = Measure::Score;

    /// A candle module of the game's own, in place of the dense network.
    const NETWORK: Option<BuildNetwork> = None;

    /// Whether its look can draw many arenas on one field, so that the stage may show a whole
    /// generation at once.
    const FLOCK: bool = false;

    /// The game's own settings, which its systems read as a resource.
    type Settings: Settings;

    /// The sensors, in the order in which the game writes them.
    fn sensors(settings: &Self::Settings) -> Vec<Sensor>;

    /// Sets up a new game: inserts its components on the arena's `entity` and spawns its pieces.
    fn start(arena: &mut Arena, entity: EntityCommands, settings: &Self::Settings);

    /// Adds the rules to [`Tick`](super::Tick) and the sensors to [`Observe`](super::Observe).
    fn rules(app: &mut App);

    /// Adds the game's sprites and a person's controls. Only the window calls it.
    fn look(_app: &mut App) {}
}

/// The presets of a game that names none.
pub(super) const NO_PRESETS: &[Preset] = &[Preset { name: "default", settings: "" }];

/// A named set of settings.
#[derive(Clone, Copy, Debug)]
pub struct Preset {
    /// The name for `--preset`.
    pub name: &'static str,
    /// The text of a settings file.
    pub settings: &'static str,
}
