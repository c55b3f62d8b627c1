//! The trait through which a game plugs in.

use bevy::prelude::*;

use super::{Arena, Tick, TickSet};
use crate::agent::{AgentSystems, Interface, Sensor, Values, seat_agent};
use crate::settings::{Config, Key, Progress, Settings, follow};

/// A game that agents can learn: its rules, sensors, actions and settings.
pub trait Game: 'static {
    /// The name on the command line: one word in lower case.
    const NAME: &'static str;

    /// The names of the actions, in the order of their numbers.
    const ACTIONS: &'static [&'static str];

    /// Named sets of settings. The first is the default, and the others build on it.
    const PRESETS: &'static [Preset] = &[Preset { name: "default", settings: "" }];

    /// A trained agent, as the bytes of a run's `best.safetensors`.
    const BUNDLED: Option<&'static [u8]> = None;

    /// The game's own settings, which its systems read as a resource.
    type Settings: Settings;

    /// The sensors, in the order in which the game writes them.
    fn sensors(settings: &Self::Settings) -> Vec<Sensor>;

    /// Sets up a new game: inserts its components on the arena's `entity` and spawns its pieces.
    fn start(arena: &mut Arena, entity: EntityCommands, settings: &Self::Settings);

    /// Adds the rules to [`Tick`] and the sensors to [`Observe`](super::Observe).
    fn rules(app: &mut App);

    /// Adds the game's sprites and a person's controls. Only the window calls it.
    fn look(_app: &mut App) {}
}

/// A named set of settings.
#[derive(Clone, Copy, Debug)]
pub struct Preset {
    /// The name for `--preset`.
    pub name: &'static str,
    /// The text of a settings file.
    pub settings: &'static str,
}

/// A [`Game`] as a value, so that games of different types can stand in one list.
#[derive(Resource, Clone, Copy)]
pub struct Cabinet {
    pub(crate) name: &'static str,
    pub(crate) presets: &'static [Preset],
    pub(crate) bundled: Option<&'static [u8]>,
    pub(crate) keys: fn() -> Vec<Key>,
    pub(crate) interface: fn(&Config) -> Interface,
    pub(crate) rules: fn(&mut App),
    #[cfg(feature = "window")]
    pub(crate) look: fn(&mut App),
    pub(crate) insert_settings: fn(&mut World, &Config),
    pub(super) start: fn(&mut World, Entity),
}

impl Cabinet {
    /// The cabinet of `G`.
    pub fn of<G: Game>() -> Self {
        Self {
            name: G::NAME,
            presets: G::PRESETS,
            bundled: G::BUNDLED,
            keys: G::Settings::keys,
            interface: |config| Interface {
                sensors: G::sensors(&G::Settings::read(config, Progress::default())),
                actions: G::ACTIONS.iter().map(ToString::to_string).collect(),
            },
            rules: |app| {
                // In the window several games share one world, and the config is only one's.
                let follow = follow::<G::Settings>.run_if(|game: Res<Cabinet>| game.name == G::NAME);
                app.add_systems(Tick, follow.in_set(TickSet::Decide).before(AgentSystems::Decide));
                G::rules(app);
            },
            #[cfg(feature = "window")]
            look: G::look,
            insert_settings: |world, config| world.insert_resource(G::Settings::read(config, *world.resource())),
            start: |world, arena| world.run_system_cached_with(start::<G>, arena).expect("the game is seated"),
        }
    }

    /// Makes this the game of `world`, played by `values`.
    pub(crate) fn seat(&self, world: &mut World, config: Config, values: Values) {
        world.insert_resource(*self);
        (self.insert_settings)(world, &config);
        let interface = (self.interface)(&config);
        seat_agent(world, config, interface, values);
    }
}

fn start<G: Game>(
    In(entity): In<Entity>,
    mut arenas: Query<&mut Arena>,
    settings: Res<G::Settings>,
    mut commands: Commands,
) {
    if let Ok(mut arena) = arenas.get_mut(entity) {
        G::start(&mut arena, commands.entity(entity), &settings);
    }
}
