//! The resource that holds each agent's action, with the step and the game that it is in.

use std::collections::{BTreeSet, VecDeque};

use bevy::prelude::*;

use super::messages::GameOver;
use super::observations::checked;
use crate::network::Values;

/// The action that each agent has chosen.
#[derive(Resource, Default)]
pub struct Actions {
    pub(super) agents: Vec<AgentState>,
    /// Indices that are free again, the longest free first.
    pub(super) vacant: VecDeque<usize>,
    /// The games that ended on this tick, in the order of their agents.
    pub(super) ended: Vec<Played>,
}

/// All that is kept of one agent.
#[derive(Default)]
pub(super) struct AgentState {
    /// The number of its policy.
    pub policy: usize,
    pub presence: Presence,
    /// How many actions it has.
    pub choices: usize,
    pub action: usize,
    /// The action is new, and has not been taken.
    pub unread: bool,
    /// It never explores.
    pub greedy: bool,
    /// For how many more steps a random action is held.
    pub hold: u32,
    pub step: Step,
    pub game: GameSoFar,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Presence {
    #[default]
    Here,
    /// Its entity is gone, and this tick's rewards and ending are still to be stored.
    Leaving,
    Gone,
}

/// One decision, which lasts until the next row that is due or until the game ends.
#[derive(Default)]
pub(super) struct Step {
    pub phase: Phase,
    /// The row that the action was chosen from, and what that forbade.
    pub seen: Vec<f32>,
    pub forbidden: u64,
    pub worth_learning: bool,
    pub action: usize,
    pub random: bool,
    /// The policy was off, and chose nothing.
    pub unchosen: bool,
    pub reward: f32,
    pub game_over: Option<GameOver>,
    /// Set if a person made the move.
    pub shown: Option<Fit>,
    /// The action of the step before.
    pub previous: usize,
    /// Where the replay already has `seen`, as the position after the step before.
    pub stored: Option<u64>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Phase {
    /// It waits for a row to begin at.
    #[default]
    Waiting,
    /// At 0 the next row is due.
    Running { ticks_left: u32 },
    /// It ended on this tick.
    Finished,
}

#[derive(Default)]
pub(super) struct GameSoFar {
    pub total_reward: f64,
    pub steps: u64,
    /// A person has made some of its moves.
    pub helped: bool,
    /// The network that plays it, if that is not the policy's own.
    pub player: Option<Values>,
    /// Which of its learner's trials it is.
    pub trial: Option<u64>,
}

/// A game that has ended.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Played {
    pub game_over: GameOver,
    pub total_reward: f64,
    pub steps: u64,
    pub helped: bool,
    pub trial: Option<u64>,
}

/// How well an action stands for what a person did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fit {
    /// It is the very move.
    Exact,
    /// No action makes that move, as when a mouse places a bat. It is imitated, but no Bellman
    /// target is made from what followed.
    Nearest,
}

/// Each method takes an [`Agent::index`](super::Agent::index), or the index of an arena.
///
/// # Panics
/// If there is no such agent or action, with a message that says so.
impl Actions {
    /// The number of the action that the agent is holding; 0 before its first row, and while it is off.
    #[track_caller]
    pub fn get(&self, agent: usize) -> usize {
        self.agents[checked(agent, self.agents.len())].action
    }

    /// The agent's action, once for each decision. This suits play in turns.
    #[track_caller]
    pub fn take(&mut self, agent: usize) -> Option<usize> {
        let agent = self.agent_mut(agent);
        std::mem::take(&mut agent.unread).then_some(agent.action)
    }

    /// Whether the agent's action is a random one, not the one valued highest.
    #[track_caller]
    pub fn was_random(&self, agent: usize) -> bool {
        self.agents[checked(agent, self.agents.len())].step.random
    }

    /// Says that a person took `action` on this tick, in place of the agent's. The step becomes one
    /// of the policy's demonstrations, whatever its mode.
    #[track_caller]
    pub fn demonstrate(&mut self, agent: usize, action: usize, fit: Fit) {
        let AgentState { step, game, choices, .. } = self.agent_mut(agent);
        assert!(action < *choices, "there is no action {action}: they count from 0, and there are {choices}");
        game.helped = true;
        let steady = step.shown.is_none() || (step.shown == Some(Fit::Exact) && step.action == action);
        // Of several actions in one step, the one that is news stands for it, so that no tap is lost.
        if step.shown.is_none() || step.action == step.previous {
            step.action = action;
        }
        step.shown = Some(if steady { fit } else { Fit::Nearest });
    }

    /// The games that ended on this tick, in the order of their agents.
    pub(crate) fn endings(&self) -> impl Iterator<Item = &Played> {
        self.ended.iter()
    }

    /// Those of the policy with this number.
    pub(crate) fn endings_of(&self, policy: usize) -> impl Iterator<Item = &Played> {
        self.endings().filter(move |game| self.agents[game.game_over.arena].policy == policy)
    }

    /// The agents of the policy with this number whose games have begun.
    pub(crate) fn in_games(&self, policy: usize) -> BTreeSet<usize> {
        let is_playing = |agent: &AgentState| agent.policy == policy && agent.game.steps > 0;
        (0..self.agents.len()).filter(|&index| is_playing(&self.agents[index])).collect()
    }

    /// The index of one of the agents of the policy with this number.
    #[cfg(feature = "window")]
    pub(crate) fn first_agent_of(&self, policy: usize) -> Option<usize> {
        self.agents.iter().position(|agent| agent.policy == policy && agent.presence == Presence::Here)
    }

    /// Drops the step and the game in progress.
    pub(crate) fn interrupt(&mut self, agent: usize) {
        let agent = self.agent_mut(agent);
        (agent.step.phase, agent.step.stored) = (Phase::Waiting, None);
        (agent.hold, agent.game) = (0, GameSoFar::default());
    }

    /// Lets `values` play the rest of this game, greedily, in place of the policy's own.
    pub(crate) fn lend(&mut self, agent: usize, values: Values) {
        self.agent_mut(agent).game.player = Some(values);
    }

    /// Keeps an agent from ever exploring.
    pub(crate) fn make_greedy(&mut self, agent: usize) {
        self.agent_mut(agent).greedy = true;
    }

    #[track_caller]
    pub(super) fn agent_mut(&mut self, agent: usize) -> &mut AgentState {
        let index = checked(agent, self.agents.len());
        &mut self.agents[index]
    }
}
