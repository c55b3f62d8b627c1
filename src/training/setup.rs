//! A game with settings and values that fit it.

use crate::agent::{AgentPlugin, AgentSettings, Checkpoint, Mode, Role, Values};
use crate::arena::Cabinet;
use crate::settings::{Config, Progress, Settings, SettingsError};

/// A game, its settings, and values that fit both: all that training or evaluation starts from.
#[derive(Clone)]
pub struct Setup {
    pub(crate) game: Cabinet,
    pub(crate) config: Config,
    pub(crate) values: Values,
    /// Whether the values have learned anything.
    pub(crate) trained: bool,
}

impl Setup {
    /// The settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The values to start from.
    pub fn values(&self) -> &Values {
        &self.values
    }

    pub(crate) fn untrained(game: Cabinet, config: Config) -> Result<Self, SettingsError> {
        let settings = AgentSettings::read(&config, Progress::default());
        let values = settings.untrained(&(game.interface)(&config), game.own_network().as_ref())?;
        Ok(Self { game, config, values, trained: false })
    }

    pub(crate) fn with_values(&self, values: Values) -> Self {
        Self { values, trained: true, ..self.clone() }
    }

    /// The start of a run.
    pub(crate) fn start(&self) -> Checkpoint {
        let interface = self.game.shared_interface(&self.config);
        Checkpoint::new(self.game.name, interface, self.config.clone(), self.values.clone(), self.trained)
    }

    /// A policy for so many `arenas` that acts on these values and learns nothing. In
    /// [`Mode::Learn`] it explores as a learner would.
    pub(crate) fn player(&self, arenas: usize, mode: Mode) -> AgentPlugin {
        let mut run = self.start();
        run.config.set("arenas", arenas as i64).expect("as many arenas as a run may have");
        AgentPlugin::of_run(run, mode, Role::StandIn)
    }
}
