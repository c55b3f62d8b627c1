//! A run at one moment: weights, target, optimiser, settings and counters. Not the replay.

use anyhow::{Context, Result, bail, ensure};
use bevy::prelude::World;
use serde::{Deserialize, Serialize};

use super::metrics::Scores;
use super::model::{Header, add_values, encode, values_in};
use super::{Metrics, Model};
use crate::agent::{Brain, Interface, Learning, Moments, Values};
use crate::files::formats::Tensors;
use crate::settings::{Config, Progress};

const TARGET: &str = "target.";
const MEAN: &str = "adam.mean.";
const VARIANCE: &str = "adam.variance.";

/// No run counts this far, and sums of smaller counts cannot overflow.
const LARGEST_COUNT: u64 = 1 << 60;

#[derive(Clone)]
pub(crate) struct Checkpoint {
    pub config: Config,
    pub brain: Brain,
    pub progress: Progress,
    pub metrics: Metrics,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Counters {
    #[serde(flatten)]
    progress: Progress,
    adam_steps: u64,
    scores: Scores,
}

impl Checkpoint {
    /// The start of a run.
    pub fn new(config: Config, values: Values) -> Self {
        Self { config, brain: Brain::new(values), progress: Progress::default(), metrics: Metrics::default() }
    }

    /// The run that is learning in `world`.
    pub fn of(world: &mut World) -> Self {
        Self {
            brain: world.resource_mut::<Learning>().brain(),
            config: world.resource::<Config>().clone(),
            progress: *world.resource(),
            metrics: world.resource::<Metrics>().clone(),
        }
    }

    /// The bytes of the checkpoint file. The metrics' rows have a file of their own.
    pub(super) fn encode(&self, game: &str) -> Result<Vec<u8>> {
        let mut tensors = Tensors::new();
        add_values(&mut tensors, "", &self.brain.online)?;
        add_values(&mut tensors, TARGET, &self.brain.target)?;
        let mut adam_steps = 0;
        if let Some(Moments { mean, variance, steps }) = self.brain.moments() {
            add_values(&mut tensors, MEAN, &Values::Network(mean))?;
            add_values(&mut tensors, VARIANCE, &Values::Network(variance))?;
            adam_steps = steps;
        }
        let mut header = Header::new(game, &self.config);
        header.counters = Some(Counters { progress: self.progress, adam_steps, scores: self.metrics.scores.clone() });
        encode(&header, &tensors)
    }

    /// Reads `game`'s checkpoint, whose settings go on top of `defaults`.
    pub(super) fn decode(
        file: Model,
        game: &str,
        defaults: Config,
        interface: impl Fn(&Config) -> Interface,
    ) -> Result<Self> {
        let mut config = file.saved_settings(game, defaults)?;
        file.fit(&mut config, interface)?;
        let counters = file.header.and_then(|header| header.counters).context("it is a model, not a checkpoint")?;
        let Progress { steps, games, updates } = counters.progress;
        ensure!(
            [steps, games, updates, counters.adam_steps].iter().all(|&count| count < LARGEST_COUNT),
            "its counters are damaged"
        );

        let part = |prefix| {
            let values = values_in(&file.tensors, prefix)?;
            ensure!(
                values.shape() == file.values.shape(),
                "its `{prefix}` tensors have another shape than its weights"
            );
            Ok(values)
        };
        let mut brain = Brain::new(file.values.clone());
        brain.target = part(TARGET)?;
        if counters.adam_steps > 0 {
            let (Values::Network(mean), Values::Network(variance)) = (part(MEAN)?, part(VARIANCE)?) else {
                bail!("it has an optimiser but no network");
            };
            brain.set_moments(&Moments { mean, variance, steps: counters.adam_steps });
        }
        Ok(Self { config, brain, progress: counters.progress, metrics: Metrics::resumed(counters.scores) })
    }
}
