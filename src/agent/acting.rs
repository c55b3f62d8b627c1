//! Acting: the move valued highest, or now and then a random one.

use bevy::ecs::schedule::InternedScheduleLabel;
use bevy::prelude::*;
use rand::RngExt;
use rand::seq::IteratorRandom;

use super::random::{Random, Stream};
use super::settings::ExploreBy;
use super::steps::{Phase, tally};
use super::values::{Values, best_action};
use super::{Actions, AgentSettings, AgentSystems, GameOver, Interface, Observations, Reward};
use crate::settings::{Config, Progress, Settings, follow};

/// Chooses actions and follows their steps. The stage and evaluation use it without learning.
pub(crate) struct ActingPlugin(pub InternedScheduleLabel);

impl Plugin for ActingPlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<Reward>().add_message::<GameOver>().init_resource::<Progress>().add_systems(
            self.0,
            (decide.in_set(AgentSystems::Decide), (follow::<AgentSettings>, tally).in_set(AgentSystems::Tally)),
        );
    }
}

/// The values that the agent acts on.
#[derive(Resource, Clone)]
pub(crate) struct Policy(pub Values);

#[derive(Resource)]
struct Explorer(Random);

/// Gives `world` an agent that plays by `values`, in place of any that it had.
pub(crate) fn seat_agent(world: &mut World, config: Config, interface: Interface, values: Values) {
    let progress = *world.resource::<Progress>();
    let settings = AgentSettings::read(&config, progress);
    world.insert_resource(Observations::new(settings.arenas, interface.sensors.len()));
    world.insert_resource(Actions::new(settings.arenas));
    world.insert_resource(Explorer(Stream::Exploration.generator(settings.seed, progress.steps)));
    world.insert_resource(Policy(values));
    world.insert_resource(settings);
    world.insert_resource(interface);
    world.insert_resource(config);
}

/// Begins a step in every arena that is between steps, valuing all their rows in one batch.
fn decide(
    observations: Res<Observations>,
    policy: Res<Policy>,
    settings: Res<AgentSettings>,
    mut actions: ResMut<Actions>,
    mut explorer: ResMut<Explorer>,
    mut rows: Local<Vec<f32>>,
) {
    let is_due = |phase| matches!(phase, Phase::Waiting | Phase::Finished);
    rows.clear();
    for (arena, step) in actions.steps.iter().enumerate() {
        if is_due(step.phase) {
            rows.extend_from_slice(observations.get(arena));
        }
    }
    if rows.is_empty() {
        return;
    }

    let values = policy.0.of(&rows);
    let due = actions.steps.iter_mut().enumerate().filter(|(_, step)| is_due(step.phase));
    for ((arena, step), values) in due.zip(values.chunks(policy.0.actions())) {
        let notes = observations.notes[arena];
        step.action = if explorer.0.random::<f32>() < settings.exploration {
            explore(settings.explore_by, values, notes.fatal, &mut explorer.0)
        } else {
            best_action(values)
        };
        observations.get(arena).clone_into(&mut step.seen);
        step.worth_learning = notes.worth_learning;
        step.phase = Phase::Running { ticks_left: settings.repeat };
        step.reward = 0.0;
        step.game_over = None;
    }
}

pub(super) fn explore(by: ExploreBy, values: &[f32], fatal: u64, random: &mut Random) -> usize {
    let actions = 0..values.len();
    match by {
        ExploreBy::Uniform => random.random_range(actions),
        ExploreBy::Careful => actions.filter(|action| fatal >> action & 1 == 0).choose(random).unwrap_or(0),
        ExploreBy::Softmax => {
            // The best value after Gumbel noise is a softmax sample, with no exponential to overflow.
            let noisy: Vec<f32> = values.iter().map(|value| value - (-random.random::<f32>().ln()).ln()).collect();
            best_action(&noisy)
        }
    }
}
