//! The value function: how much reward the agent expects from each action in a position.

use candle_core::{Device, Tensor};
use candle_nn::Module;

use super::network::{Network, read};
use super::random::Stream;
use super::settings::LearnerKind;
use super::table::{MOST_SENSORS, Table};
use super::{AgentSettings, Interface};
use crate::settings::SettingsError;

/// The most actions that a game may have.
const MOST_ACTIONS: usize = 64;

/// The most numbers that the replay may hold: 2 GB of them.
const LARGEST_REPLAY: usize = 1 << 29;

/// What the agent has learned. A clone shares the numbers.
#[derive(Clone)]
pub enum Values {
    /// A neural network.
    Network(Network),
    /// A table.
    Table(Table),
}

impl Values {
    /// Values that know nothing yet, or why `settings` cannot learn through `interface`.
    pub(crate) fn untrained(settings: &AgentSettings, interface: &Interface) -> Result<Self, SettingsError> {
        let (sensors, actions) = (interface.sensors.len(), interface.actions.len());
        let refuse = |reason: String| Err(SettingsError(reason));
        if sensors == 0 || !(1..=MOST_ACTIONS).contains(&actions) {
            return refuse(format!(
                "a game needs a sensor and 1 to {MOST_ACTIONS} actions; this one has {sensors} and {actions}"
            ));
        }
        if settings.replay * sensors > LARGEST_REPLAY {
            return refuse(format!(
                "replay = {} with {sensors} sensors is over 2 GB: use at most {}",
                settings.replay,
                LARGEST_REPLAY / sensors
            ));
        }
        match (settings.learner, interface.sensors.iter().find(|sensor| !sensor.is_flag)) {
            (LearnerKind::Dqn, _) => {
                let widths = [&[sensors], &settings.hidden[..], &[actions]].concat();
                Ok(Self::Network(Network::random(&widths, &mut Stream::Weights.generator(settings.seed, 0))))
            }
            (LearnerKind::Table, Some(sensor)) => refuse(format!(
                "learner = table needs discrete, yes-or-no sensors, to have a row for each combination, but `{}` can \
                 be any number: choose other sensors, or learner = dqn",
                sensor.name
            )),
            (LearnerKind::Table, None) if sensors > MOST_SENSORS => refuse(format!(
                "learner = table takes at most {MOST_SENSORS} sensors, not {sensors}: use learner = dqn"
            )),
            (LearnerKind::Table, None) => Ok(Self::Table(Table::zeros(sensors, actions))),
        }
    }

    /// The value of every action for each row of sensors in `rows`, row after row.
    ///
    /// # Panics
    /// Unless `rows` is whole rows.
    pub fn of(&self, rows: &[f32]) -> Vec<f32> {
        assert!(rows.len().is_multiple_of(self.sensors()), "a row needs one value for each sensor");
        let model: &dyn Module = match self {
            Self::Network(network) => network,
            Self::Table(table) => table,
        };
        let values = Tensor::from_slice(rows, (rows.len() / self.sensors(), self.sensors()), &Device::Cpu)
            .and_then(|rows| model.forward(&rows))
            .expect("whole rows of f32");
        read(&values, <[f32]>::to_vec)
    }

    /// How many sensors a row has.
    pub fn sensors(&self) -> usize {
        match self {
            Self::Network(network) => network.widths()[0],
            Self::Table(table) => table.shape().0,
        }
    }

    /// How many actions there are.
    pub fn actions(&self) -> usize {
        match self {
            Self::Network(network) => network.plan().actions(),
            Self::Table(table) => table.shape().1,
        }
    }

    /// The widths from sensors to actions. A table has no hidden ones.
    pub(crate) fn shape(&self) -> Vec<usize> {
        match self {
            Self::Network(network) => network.widths().to_vec(),
            Self::Table(_) => vec![self.sensors(), self.actions()],
        }
    }

    /// A copy that later updates leave alone.
    pub(crate) fn snapshot(&self) -> Self {
        match self {
            Self::Network(network) => Self::Network(network.with(network.read(<[f32]>::to_vec))),
            Self::Table(table) => Self::Table(Table::from_entries(table.entries()).expect("a table's own entries")),
        }
    }
}

/// The action with the highest value; the first of equals.
#[inline]
pub(crate) fn best_action(values: &[f32]) -> usize {
    let (mut best, mut highest) = (0, f32::NEG_INFINITY);
    for (action, &value) in values.iter().enumerate() {
        // A branch here would be guessed wrong on most rows of a batch.
        best = std::hint::select_unpredictable(value > highest, action, best);
        highest = if value > highest { value } else { highest };
    }
    best
}
