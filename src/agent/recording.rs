//! Stores finished steps, and lets each policy learn from them.

use bevy::prelude::*;

use super::actions::{Actions, AgentState, Phase, Played};
use super::learning::{Demonstrations, Replays};
use super::observations::Observations;
use super::policies::Policies;
use super::policy::Role;
use super::settings::LearnerKind;

/// Keeps each policy's settings in force, and gives one that has begun to learn its learner.
pub(super) fn prepare(mut policies: ResMut<Policies>, mut replays: ResMut<Replays>) {
    for (policy, replay) in policies.iter_mut().zip(&mut replays.0) {
        policy.follow_settings();
        policy.prepare(replay);
    }
}

/// Puts each finished step in its policy's replay or, if a person made it, among its demonstrations.
pub(super) fn record(
    observations: Res<Observations>,
    mut actions: ResMut<Actions>,
    mut policies: ResMut<Policies>,
    mut replays: ResMut<Replays>,
) {
    for (index, (agent, row)) in actions.agents.iter_mut().zip(&observations.rows).enumerate() {
        let (step, policy, replay) = (&mut agent.step, &mut policies[agent.policy], &mut replays.0[agent.policy]);
        if step.phase != Phase::Finished {
            continue;
        }
        if let Some(fit) = step.shown {
            policy.add_demonstrations(Demonstrations::of(step, row, fit));
        }
        let uses_replay = policy.settings.own_play && policy.settings.learner != LearnerKind::Evolution;
        if !(policy.is_learning() && uses_replay && step.shown.is_none()) {
            step.stored = None;
            continue;
        }
        let slot = replay.push(index, step, row);
        if let Some(place) = replay.outside.take() {
            let grid = row.interface.name_at(place);
            policy.warn_once(format!("The grid `{grid}` has a cell below 0 or above its top: see `Sensor::up_to`."));
        }
        if !policy.is_refilling()
            && let Some((learner, turn)) = policy.turn(replay, 0, &[])
        {
            learner.hear(index, step, slot, &turn);
        }
    }
}

/// Lets each policy that is learning count this tick's steps and games, and update what is due.
pub(super) fn learn(
    actions: Res<Actions>,
    replays: Res<Replays>,
    mut policies: ResMut<Policies>,
    mut games: Local<Vec<Played>>,
) {
    for (number, (policy, replay)) in policies.iter_mut().zip(&replays.0).enumerate() {
        let is_finished = |agent: &&AgentState| agent.policy == number && agent.step.phase == Phase::Finished;
        let steps = actions.agents.iter().filter(is_finished).count();
        games.clear();
        games.extend(actions.endings_of(number));
        if !policy.is_learning() || steps + games.len() == 0 {
            continue;
        }
        if policy.is_refilling() {
            policy.refill = policy.refill.saturating_sub(steps);
            continue;
        }
        policy.learn(replay, steps as u64, &games);
        while policy.role == Role::App && policy.is_behind() {
            policy.learn(replay, 0, &[]);
        }
    }
}

/// Lets the one policy of `world` learn outside a tick: from `games` that were played elsewhere or,
/// with none, what is still due.
pub(crate) fn learn_from(world: &mut World, games: &[Played]) {
    world.resource_scope(|world, mut policies: Mut<Policies>| {
        policies[0].learn(&world.resource::<Replays>().0[0], games.iter().map(|game| game.steps).sum(), games);
        policies[0].follow_settings();
    });
}
