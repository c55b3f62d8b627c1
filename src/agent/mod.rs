//! A learning player that knows no game.
//!
//! It reads rows of numbers from [`Observations`], hears [`Reward`] and [`GameOver`] messages, and
//! writes [`Actions`]. The learning rule itself is `Learner::update` in `dqn.rs`.

mod acting;
mod adam;
mod brain;
mod dqn;
#[doc(hidden)]
pub mod drills;
mod kernels;
mod learning;
mod network;
mod passes;
mod random;
mod replay;
mod settings;
mod state;
mod steps;
mod table;
#[cfg(test)]
mod tests;
mod values;
mod worker;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;

pub(crate) use acting::{ActingPlugin, Policy, seat_agent};
pub(crate) use brain::{Brain, Moments};
pub(crate) use learning::{Learning, LearningPlugin, start_learning};
pub use network::Network;
pub use random::Random;
pub(crate) use random::Stream;
pub use settings::{AgentSettings, ExploreBy, LearnerKind};
pub use state::{Interface, Observations, Sensor};
pub use steps::{Actions, Ending, GameOver, Reward};
pub use table::Table;
pub use values::Values;
#[cfg(feature = "window")]
pub(crate) use values::best_action;

use crate::settings::{Config, Progress, Settings, SettingsError};

/// Gives any Bevy app a player that learns from the game that the app runs in `FixedUpdate`.
///
/// Each fixed tick, your systems read [`Actions`], move the game, send [`Reward`] and [`GameOver`],
/// and write [`Observations`]. The agent then learns and decides in `FixedPostUpdate`.
///
/// ```
/// use bevy::prelude::*;
/// use qcade::prelude::*;
///
/// let agent = AgentPlugin::new(["height", "speed"], ["glide", "flap"]).with("gamma = 0.95")?;
/// App::new().add_plugins(agent);
/// # Ok::<(), qcade::settings::SettingsError>(())
/// ```
pub struct AgentPlugin {
    interface: Interface,
    config: Config,
}

/// One visible game gives few steps, so each is learned from more often than among many arenas.
const ONE_GAME: &str = "arenas = 1\nupdate_every = 4\nsteps = 0";

impl AgentPlugin {
    /// An agent with these sensors and actions, for one arena. A bare name is a [`Sensor::number`].
    pub fn new(sensors: impl IntoIterator<Item: Into<Sensor>>, actions: impl IntoIterator<Item: Into<String>>) -> Self {
        let sensors = sensors.into_iter().map(Into::into).collect();
        let actions = actions.into_iter().map(Into::into).collect();
        let mut config = Config::new(AgentSettings::keys()).expect("the learner's defaults are in range");
        config.apply(ONE_GAME, "the defaults").expect("the learner's defaults are in range");
        Self { interface: Interface { sensors, actions }, config }
    }

    /// Changes [`AgentSettings`], written as in a settings file.
    pub fn with(mut self, settings: &str) -> Result<Self, SettingsError> {
        self.config.apply(settings, "the agent's settings")?;
        self.untrained()?;
        Ok(self)
    }

    fn untrained(&self) -> Result<Values, SettingsError> {
        Values::untrained(&AgentSettings::read(&self.config, Progress::default()), &self.interface)
    }
}

impl Plugin for AgentPlugin {
    fn build(&self, app: &mut App) {
        use AgentSystems::{Decide, Learn, Record, Tally};
        let schedule = FixedPostUpdate.intern();
        app.add_plugins((ActingPlugin(schedule), LearningPlugin(schedule)))
            .configure_sets(schedule, (Tally, Record, Learn, Decide).chain());
        let values = self.untrained().unwrap_or_else(|error| panic!("{error}"));
        seat_agent(app.world_mut(), self.config.clone(), self.interface.clone(), values.clone());
        start_learning(app.world_mut(), Brain::new(values), 1);
    }
}

/// The agent's systems, to order others against.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AgentSystems {
    /// Chooses an action in each arena whose step is over.
    Decide,
    /// Sums the tick's rewards and notes its endings.
    Tally,
    /// Stores the finished steps in the replay.
    Record,
    /// Updates the values.
    Learn,
}
