//! All that a learner needs to go on where it stopped.

use super::adam::Adam;
use super::network::Network;
use super::values::Values;

/// The online values, the target network and the optimiser.
#[derive(Clone)]
pub(crate) struct Brain {
    pub online: Values,
    pub target: Values,
    pub(super) adam: Adam,
}

/// The optimiser's two averages, each in the shape of the network.
pub(crate) struct Moments {
    pub mean: Network,
    pub variance: Network,
    pub steps: u64,
}

impl Brain {
    /// Starts from `values`, with a fresh optimiser.
    pub fn new(values: Values) -> Self {
        Self { target: values.clone(), online: values, adam: Adam::default() }
    }

    /// None for a table, and before the first update.
    pub fn moments(&self) -> Option<Moments> {
        let Values::Network(network) = &self.online else { return None };
        let Adam { mean, variance, steps } = self.adam.clone();
        (steps > 0).then(|| Moments { mean: network.with(mean), variance: network.with(variance), steps })
    }

    pub fn set_moments(&mut self, moments: &Moments) {
        let numbers = |network: &Network| network.read(<[f32]>::to_vec);
        self.adam = Adam { mean: numbers(&moments.mean), variance: numbers(&moments.variance), steps: moments.steps };
    }
}
