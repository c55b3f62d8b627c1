//! Which action-value function an agent has, and whether it can serve an interface.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::autograd::{Autograd, BuildNetwork};
use super::convolution::Convolutional;
use super::dense::Dense;
use super::function::{QFunction, Tensors};
use super::interface::Interface;
use super::table::{self, MOST_SENSORS, Table};

/// The most actions that a game may have: a set of them is one `u64`.
const MOST_ACTIONS: usize = 64;

/// The most numbers in a row.
const WIDEST_ROW: usize = 1 << 16;

/// Makes the function that a game or an app brings.
#[derive(Clone)]
pub(crate) struct OwnNetwork(Arc<dyn Fn(&Interface) -> candle_core::Result<Arc<dyn QFunction>> + Send + Sync>);

impl OwnNetwork {
    pub fn module(build: BuildNetwork) -> Self {
        Self(Arc::new(move |interface| {
            let owned = interface.clone();
            Ok(Arc::new(Autograd::new(interface, move |weights| build(&owned, weights))?))
        }))
    }

    pub fn function(function: Arc<dyn QFunction>) -> Self {
        Self(Arc::new(move |_| Ok(function.clone())))
    }
}

/// A kind of function, with the widths of its hidden layers.
pub(crate) enum Blueprint {
    Table,
    Dense(Vec<usize>),
    Convolutional(Vec<usize>),
    /// None if the game has brought none.
    Own(Option<OwnNetwork>),
}

impl Blueprint {
    /// The table or dense network that `tensors` hold, and its numbers of inputs and actions.
    pub fn of(tensors: &Tensors) -> Result<(Self, usize, usize)> {
        if let Some(table) = tensors.get(table::NAME) {
            let (rows, actions) = table.dims2().map_err(plain)?;
            ensure!(rows.is_power_of_two(), "its table has {rows} rows, which is not a power of two");
            return Ok((Self::Table, rows.ilog2() as usize, actions));
        }
        let widths = Dense::widths_in(tensors).map_err(plain)?;
        Ok((Self::Dense(widths[1..widths.len() - 1].into()), widths[0], widths[widths.len() - 1]))
    }

    pub fn build(&self, interface: &Interface) -> Result<Arc<dyn QFunction>> {
        let (inputs, actions) = (interface.width(), interface.actions.len());
        ensure!(
            (1..=WIDEST_ROW).contains(&inputs) && (1..=MOST_ACTIONS).contains(&actions),
            "a game needs 1 to {WIDEST_ROW} inputs and 1 to {MOST_ACTIONS} actions; this one has {inputs} and {actions}"
        );
        match self {
            Self::Dense(hidden) => Ok(Arc::new(Dense::new(&[&[inputs], &hidden[..], &[actions]].concat()))),
            Self::Table => {
                if let Some(sensor) = interface.sensors.iter().find(|sensor| !sensor.is_flag) {
                    bail!(
                        "learner = table needs discrete, yes-or-no sensors, to have a row for each combination, but \
                         `{}` can be any number: choose other sensors, or learner = dqn",
                        sensor.name
                    );
                }
                ensure!(
                    inputs <= MOST_SENSORS,
                    "learner = table takes at most {MOST_SENSORS} sensors, not {inputs}: use learner = dqn"
                );
                Ok(Arc::new(Table { sensors: inputs, actions }))
            }
            Self::Convolutional(hidden) => {
                ensure!(
                    interface.sensors.iter().any(|sensor| sensor.grid.is_some()),
                    "network = conv needs a grid among the sensors: choose other sensors, or network = dense"
                );
                let (owned, hidden) = (interface.clone(), hidden.clone());
                let network = Autograd::new(interface, move |weights| {
                    Ok(Box::new(Convolutional::new(&owned, &hidden, weights)?))
                });
                Ok(Arc::new(network.map_err(plain).context("network = conv cannot be built")?))
            }
            Self::Own(network) => {
                let network = network.as_ref().context("network = own needs the program that brought that network")?;
                let function = network.0(interface).map_err(plain).context("the game's own network cannot be used")?;
                let shape = (function.inputs(), function.actions());
                ensure!(
                    shape == (inputs, actions),
                    "the game's own function has {shape:?} inputs and actions, where the game has ({inputs}, {actions})"
                );
                Ok(function)
            }
        }
    }
}

/// A candle error without the backtrace that it may carry.
pub(super) fn plain(error: candle_core::Error) -> anyhow::Error {
    anyhow!("{}", error.to_string().lines().next().unwrap_or_default())
}
