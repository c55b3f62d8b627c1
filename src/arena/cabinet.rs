//! A game as a value: its settings, its interface and its systems, with its type left behind.

use std::sync::Arc;

use bevy::prelude::*;

use super::game::{Game, NO_PRESETS, Preset};
use super::schedules::{Tick, TickSet};
use super::state::Arena;
use crate::agent::{AgentSettings, AgentSystems, Policies, RunSettings};
use crate::network::{BuildNetwork, Interface, OwnNetwork};
use crate::settings::{Agreed, Config, Key, Progress, Settings, SettingsError};

/// A [`Game`] as a value, so that games of different types can stand in one list.
#[derive(Resource, Clone, Copy)]
pub struct Cabinet {
    pub(crate) name: &'static str,
    /// Never empty.
    pub(crate) presets: &'static [Preset],
    pub(crate) bundled: Option<&'static [u8]>,
    /// The game's own settings.
    pub(crate) keys: fn() -> Vec<Key>,
    pub(crate) interface: fn(&Config) -> Interface,
    pub(crate) rules: fn(&mut App),
    #[cfg(feature = "window")]
    pub(crate) look: fn(&mut App),
    #[cfg(feature = "window")]
    pub(crate) flock: bool,
    pub(crate) insert_settings: fn(&mut World, &Config, Progress),
    pub(super) start: fn(&mut World, Entity),
    network: Option<BuildNetwork>,
}

impl Cabinet {
    /// The cabinet of `G`.
    pub fn of<G: Game>() -> Self {
        Self {
            name: G::NAME,
            presets: if G::PRESETS.is_empty() { NO_PRESETS } else { G::PRESETS },
            bundled: G::BUNDLED,
            keys: G::Settings::keys,
            interface: |config| Interface {
                sensors: G::sensors(&G::Settings::read(config, Progress::default())),
                actions: G::ACTIONS.iter().map(ToString::to_string).collect(),
                judged_by: G::JUDGED_BY,
            },
            rules: |app| {
                app.add_systems(
                    Tick,
                    follow_settings::<G::Settings>.in_set(TickSet::Decide).before(AgentSystems::Decide),
                );
                G::rules(app);
            },
            #[cfg(feature = "window")]
            look: G::look,
            #[cfg(feature = "window")]
            flock: G::FLOCK,
            insert_settings: |world, config, progress| {
                world.insert_resource(G::Settings::read(config, progress));
                world.insert_resource(Agreed::<G::Settings>::new(config, progress));
            },
            start: |world, arena| world.run_system_cached_with(start::<G>, arena).expect("the game is installed"),
            network: G::NETWORK,
        }
    }

    /// The one of `games` that is called `name`. The error names `origin`.
    pub(crate) fn find(games: &[Self], name: &str, origin: &str) -> Result<Self, SettingsError> {
        let found = games.iter().find(|game| game.name.eq_ignore_ascii_case(name));
        let names: Vec<_> = games.iter().map(|game| game.name).collect();
        found.copied().ok_or_else(|| SettingsError::unknown("game", name, origin, &names))
    }

    /// The settings of the preset called `name`, which builds on the first.
    pub(crate) fn preset(&self, name: &str) -> Result<Config, SettingsError> {
        let mut config = Config::new([AgentSettings::keys(), (self.keys)(), RunSettings::keys()].concat())?;
        if self.network.is_some() {
            config.set("network", "own")?;
        }
        self.apply_preset(self.presets[0].name, &mut config)?;
        self.apply_preset(name, &mut config)?;
        Ok(config)
    }

    /// The settings of the first preset.
    pub(crate) fn defaults(&self) -> Result<Config, SettingsError> {
        self.preset(self.presets[0].name)
    }

    /// Applies only what the preset called `name` itself says.
    pub(crate) fn apply_preset(&self, name: &str, config: &mut Config) -> Result<(), SettingsError> {
        let chosen = self.presets.iter().find(|preset| preset.name == name).ok_or_else(|| {
            let known: Vec<_> = self.presets.iter().map(|preset| preset.name).collect();
            SettingsError::unknown("preset", name, self.name, &known)
        })?;
        config.apply(chosen.settings, &format!("the preset `{name}`"))
    }

    /// The preset that differs least from `config`.
    #[cfg(feature = "window")]
    pub(crate) fn nearest_preset(&self, config: &Config) -> (&'static str, Config) {
        let presets = self.presets.iter().filter_map(|each| Some((each.name, self.preset(each.name).ok()?)));
        presets.min_by_key(|(_, preset)| preset.differences(config).count()).expect("`config` was made from a preset")
    }

    pub(crate) fn own_network(&self) -> Option<OwnNetwork> {
        self.network.map(OwnNetwork::module)
    }

    pub(crate) fn shared_interface(&self, config: &Config) -> Arc<Interface> {
        Arc::new((self.interface)(config))
    }

    /// Makes this the game of `world`, under the settings of its policy.
    pub(crate) fn install(&self, world: &mut World) {
        world.insert_resource(*self);
        let policy = &world.resource::<Policies>()[0];
        let (config, progress) = (policy.config().clone(), policy.progress());
        (self.insert_settings)(world, &config, progress);
    }
}

/// Keeps a game's settings at the values in force, and its policy told of what is written into them.
fn follow_settings<S: Settings>(
    mut settings: ResMut<S>,
    mut agreed: ResMut<Agreed<S>>,
    mut policies: ResMut<Policies>,
) {
    let policy = &mut policies[0];
    if settings.is_changed() {
        policy.take_edits(agreed.edits(&settings));
    }
    agreed.follow(&mut settings, policy.config(), policy.progress());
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
