//! Agents as entities: spawning one takes an index, and despawning it gives that back.

use std::borrow::Cow;
use std::sync::Arc;

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use super::actions::{Actions, AgentState, Presence};
use super::messages::{Ending, GameOver, Reward};
use super::observations::{Observations, Row};
use super::policies::Policies;

/// Makes an entity one of a policy's agents. `Agent::default()` belongs to the unnamed policy.
///
/// Despawn it at any time. That tick's rewards and ending are still stored; without an ending, the
/// step that it was in is dropped.
#[derive(Component, Debug, Default)]
#[component(on_insert = join, on_discard = leave)]
pub struct Agent {
    policy: Cow<'static, str>,
    index: Option<usize>,
}

impl Agent {
    /// An agent of the [`AgentPlugin`](super::AgentPlugin) with this name.
    pub fn of(policy: impl Into<Cow<'static, str>>) -> Self {
        Self { policy: policy.into(), index: None }
    }

    /// The name of its policy.
    pub fn policy(&self) -> &str {
        &self.policy
    }

    /// Its number in [`Observations`] and [`Actions`], which no other living agent has.
    ///
    /// # Panics
    /// If it has not been spawned yet.
    #[track_caller]
    pub fn index(&self) -> usize {
        self.index.expect("an Agent gets its index when it is spawned: read it from a query")
    }

    /// The message that pays it.
    pub fn reward(&self, amount: f32) -> Reward {
        Reward { arena: self.index(), amount }
    }

    /// The message that ends its game with `score`.
    pub fn end(&self, ending: Ending, score: u32) -> GameOver {
        GameOver { arena: self.index(), ending, score: Some(score) }
    }
}

fn join(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(agent) = world.get::<Agent>(entity) else { return };
    let policy =
        world.get_resource::<Policies>().expect("add AgentPlugin before spawning an Agent").number(&agent.policy);
    let index = take_index(&mut world, policy);
    if let Some(mut agent) = world.get_mut::<Agent>(entity) {
        agent.index = Some(index);
    }
}

fn leave(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let index = world.get::<Agent>(entity).and_then(|agent| agent.index);
    if let (Some(index), Some(mut actions)) = (index, world.get_resource_mut::<Actions>()) {
        actions.agent_mut(index).presence = Presence::Leaving;
    }
}

/// Gives the policy with this number one more agent, and returns its index.
pub(super) fn take_index(world: &mut DeferredWorld, policy: usize) -> usize {
    let interface = Arc::clone(world.resource::<Policies>()[policy].interface());
    let mut actions = world.resource_mut::<Actions>();
    let index = actions.vacant.pop_front().unwrap_or(actions.agents.len());
    put(&mut actions.agents, index, AgentState { policy, choices: interface.actions.len(), ..default() });
    put(&mut world.resource_mut::<Observations>().rows, index, Row::new(interface));
    index
}

fn put<T>(list: &mut Vec<T>, index: usize, item: T) {
    match list.get_mut(index) {
        Some(place) => *place = item,
        None => list.push(item),
    }
}
