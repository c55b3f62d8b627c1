//! Learning: remember each step, and decide when to update and from what.

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;

use super::acting::Policy;
use super::brain::Brain;
use super::dqn::{Learner, Lesson};
use super::random::{Random, Stream};
use super::replay::{Horizon, Replay};
use super::values::Values;
use super::worker::Worker;
use super::{Actions, AgentSettings, AgentSystems, Interface, Observations};
use crate::settings::Progress;

/// The most steps of each arena that a resumed run plays to refill its replay.
const LONGEST_REFILL: usize = 4096;

/// Later positions valued between looks at whether the worker is free.
const SPARE_TIME_ROWS: usize = 24;

/// Records steps into the replay and learns from them.
pub(crate) struct LearningPlugin(pub InternedScheduleLabel);

impl Plugin for LearningPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(self.0, (record.in_set(AgentSystems::Record), learn.in_set(AgentSystems::Learn)));
    }
}

/// The learner, and what it is due to learn from.
#[derive(Resource)]
pub(crate) struct Learning {
    worker: Worker,
    target: Values,
    sampler: Random,
    spare_lesson: Lesson,
    /// The slots of the steps that finished on this tick, and how many of them ended a game.
    newest: Vec<usize>,
    games_ended: usize,
    steps_since_update: u64,
    /// Steps that a resumed run has yet to play, uncounted, before it learns again.
    refill: usize,
    /// The loss, averaged over the last hundred updates or so.
    pub loss: Option<f32>,
    /// How often the values stopped being finite and were put back.
    pub recoveries: u64,
}

/// Makes the agent that is seated in `world` learn on from `brain`.
pub(crate) fn start_learning(world: &mut World, brain: Brain, threads: usize) {
    let (settings, steps) = (world.resource::<AgentSettings>().clone(), world.resource::<Progress>().steps);
    let sensors = world.resource::<Interface>().sensors.len();
    world.insert_resource(Replay::new(settings.replay, settings.arenas, sensors));
    world.insert_resource(Learning {
        worker: Worker::new(Learner::new(&brain.online, brain.adam), threads > 1),
        target: brain.target,
        sampler: Stream::Sampling.generator(settings.seed, steps),
        spare_lesson: default(),
        newest: Vec::new(),
        games_ended: 0,
        steps_since_update: 0,
        refill: settings.replay.min(LONGEST_REFILL * settings.arenas).min(steps as usize),
        loss: None,
        recoveries: 0,
    });
}

fn record(
    actions: Res<Actions>,
    observations: Res<Observations>,
    mut replay: ResMut<Replay>,
    mut learning: ResMut<Learning>,
    mut progress: ResMut<Progress>,
) {
    learning.newest.clear();
    learning.games_ended = 0;
    for (arena, step) in actions.finished() {
        let slot = replay.push(arena, step, observations.get(arena));
        if learning.is_refilling() {
            learning.refill -= 1;
        } else {
            learning.newest.push(slot);
            learning.games_ended += usize::from(step.game_over.is_some());
        }
    }
    progress.steps += learning.newest.len() as u64;
    progress.games += learning.games_ended as u64;
}

fn learn(
    replay: Res<Replay>,
    settings: Res<AgentSettings>,
    learning: ResMut<Learning>,
    mut policy: ResMut<Policy>,
    mut progress: ResMut<Progress>,
) {
    let learning = learning.into_inner();
    let horizon = Horizon { gamma: settings.gamma, lookahead: settings.lookahead };
    if settings.update_newest {
        replay.gather(learning.newest.iter().copied(), usize::MAX, horizon, &mut learning.spare_lesson.batch);
        learning.update(&settings, &mut policy, &mut progress);
    }

    let mut samples = if settings.update_after_game { learning.games_ended as u64 } else { 0 };
    if settings.update_every > 0 {
        let steps = learning.steps_since_update.min(settings.update_every) + learning.newest.len() as u64;
        samples += steps / settings.update_every;
        learning.steps_since_update = steps % settings.update_every;
    }
    for _ in 0..samples {
        replay.sample(settings.batch_size, horizon, &mut learning.sampler, &mut learning.spare_lesson.batch);
        learning.update(&settings, &mut policy, &mut progress);
    }
}

impl Learning {
    /// What to tell the user when `recoveries` rises.
    pub const RECOVERED: &str = "The values stopped being finite, so the last good weights are back. A lower learning rate or discount may help.";

    pub fn is_refilling(&self) -> bool {
        self.refill > 0
    }

    /// All that has been learned, the update in progress included.
    pub fn brain(&mut self) -> Brain {
        let learner = self.worker.learner();
        Brain { online: learner.online.snapshot(), target: self.target.clone(), adam: learner.adam.clone() }
    }

    /// Hands the batch in `spare_lesson` to the worker.
    fn update(&mut self, settings: &AgentSettings, policy: &mut Policy, progress: &mut Progress) {
        if self.spare_lesson.batch.actions.is_empty() {
            return;
        }
        if settings.target_sync == 0 || progress.updates.is_multiple_of(settings.target_sync) {
            self.target = policy.0.clone();
        }
        progress.updates += 1;

        let mut lesson = Lesson {
            target: (settings.target_sync > 0).then(|| self.target.clone()),
            learning_rate: settings.learning_rate,
            double: settings.double,
            advantage: settings.advantage,
            ..std::mem::take(&mut self.spare_lesson)
        };
        lesson.later_values.clear();
        // Rather than wait for the last update, do the part of this one that does not need it.
        while lesson.target.is_some()
            && self.worker.is_busy()
            && lesson.value_later_positions(&policy.0, SPARE_TIME_ROWS)
        {}

        self.take_outcome(policy);
        self.worker.start(lesson, settings.overlap);
        if !settings.overlap {
            self.take_outcome(policy);
        }
    }

    fn take_outcome(&mut self, policy: &mut Policy) {
        let Some(outcome) = self.worker.finish() else { return };
        policy.0 = outcome.values;
        self.spare_lesson = outcome.lesson;
        match outcome.loss {
            Some(loss) => self.loss = Some(self.loss.map_or(loss, |mean| mean.lerp(loss, 0.01))),
            None => {
                self.recoveries += 1;
                self.target = policy.0.clone();
            }
        }
    }
}
