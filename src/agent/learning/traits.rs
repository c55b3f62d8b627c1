//! What a learner is given, and what it gives back.

use std::collections::BTreeMap;

use super::imitation::Demonstrations;
use super::replay::Replay;
use super::scaler::Scaler;
use super::trace::UpdateTrace;
use crate::agent::actions::{Played, Step};
use crate::agent::settings::AgentSettings;
use crate::network::{Measure, Values};
use crate::settings::Progress;

/// Improves a policy's values: by Q-learning, or by evolution. It does not know which function
/// holds them.
pub(in crate::agent) trait Learner: Send + Sync {
    /// Notes one agent's finished step, which is now in this slot of the replay.
    fn hear(&mut self, _agent: usize, _step: &Step, _slot: usize, _turn: &Turn) {}

    /// Learns what is due, or as much of it as takes a moment.
    fn learn(&mut self, turn: &mut Turn);

    /// Whether more is due.
    fn is_behind(&self) -> bool {
        false
    }

    /// All that it needs to go on from here, the update in progress included.
    fn learned(&mut self) -> Learned;

    /// How it is doing.
    fn figures(&self) -> &Figures;

    /// The games that it wants played by networks of its choice, and has no result of yet.
    fn trials(&self) -> Vec<Trial> {
        Vec::new()
    }

    /// The networks of this generation, the leader first.
    fn population(&self) -> &[Values] {
        &[]
    }
}

/// A policy, as its learner meets it after a tick.
pub(in crate::agent) struct Turn<'a> {
    /// The values that the agents act on.
    pub values: &'a mut Values,
    pub progress: &'a mut Progress,
    pub settings: &'a AgentSettings,
    pub judged_by: Measure,
    pub replay: &'a Replay,
    pub demonstrations: &'a Demonstrations,
    /// How many steps finished on this tick, and the games that ended.
    pub steps: u64,
    pub games: &'a [Played],
    /// Whether someone is looking at the updates' numbers.
    pub watched: bool,
}

#[derive(Default)]
pub(in crate::agent) struct Figures {
    /// The loss, averaged over the last hundred updates or so.
    pub loss: Option<f32>,
    /// How often the values stopped being finite and were put back.
    pub recoveries: u64,
    /// The greedy mean of the policy's values, if the learner measures that itself.
    pub strength: Option<f32>,
    pub trace: Option<UpdateTrace>,
}

/// One game for one network.
#[derive(Clone)]
pub(crate) struct Trial {
    pub number: u64,
    pub values: Values,
    /// The game's seed.
    pub course: u64,
}

/// A learner at one moment.
#[derive(Clone)]
pub(crate) struct Learned {
    pub values: Values,
    /// Other parameters for the same function, such as the target network's, by the prefix of
    /// their tensors' names.
    pub(in crate::agent) parts: BTreeMap<String, Vec<f32>>,
    pub(in crate::agent) adam_steps: u64,
    /// Updates of its own play since the last demonstration.
    pub(in crate::agent) since_imitating: u64,
    /// None once the scaling is fixed.
    pub(in crate::agent) scaler: Option<Scaler>,
}

impl Learned {
    pub(in crate::agent) const TARGET: &str = "target.";
    pub(in crate::agent) const AVERAGE: &str = "average.";
    pub(in crate::agent) const ADAM: [&str; 2] = ["adam.mean.", "adam.variance."];

    /// Nothing but `values`.
    pub fn new(values: Values) -> Self {
        Self { values, parts: BTreeMap::new(), adam_steps: 0, since_imitating: 0, scaler: None }
    }

    pub(in crate::agent) fn member(number: usize) -> String {
        format!("member.{number}.")
    }

    /// The values to test and to keep: their average, if there is one.
    pub fn steadiest(&self) -> Values {
        self.parts.get(Self::AVERAGE).map_or_else(|| self.values.clone(), |average| self.values.with(average.clone()))
    }
}
