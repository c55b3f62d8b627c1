//! The state resource: what each agent sees, as a flat row of numbers.

use std::sync::Arc;

use bevy::prelude::*;

use crate::network::Interface;

/// The state resource: one row of sensor values for each agent.
///
/// No row, no step. A step begins at a row and ends at the next row that is due, or at an ending,
/// so a game that is paused, in a menu or waiting for its turn simply writes none.
#[derive(Resource, Default)]
pub struct Observations {
    pub(super) rows: Vec<Row>,
}

/// An agent's position, and what the game has said about it.
pub(super) struct Row {
    pub interface: Arc<Interface>,
    pub values: Vec<f32>,
    /// It was written since the last decision.
    pub fresh: bool,
    /// The agent is waiting for it.
    pub wanted: bool,
    /// One bit for each action that the rules do not allow.
    pub forbidden: u64,
    /// One bit for each action that loses at once.
    pub fatal: u64,
    pub worth_learning: bool,
    /// The place of a value that was not finite, until that is reported.
    pub dropped: Option<usize>,
}

impl Row {
    pub fn new(interface: Arc<Interface>) -> Self {
        let values = vec![0.0; interface.width()];
        Self {
            interface,
            values,
            fresh: false,
            wanted: true,
            forbidden: 0,
            fatal: 0,
            worth_learning: true,
            dropped: None,
        }
    }

    /// Whether it is new, and has a move to make.
    pub fn offers_a_move(&self) -> bool {
        self.fresh && (self.forbidden.count_ones() as usize) < self.interface.actions.len()
    }

    #[track_caller]
    pub fn bit(&self, action: usize) -> u64 {
        let actions = &self.interface.actions;
        assert!(action < actions.len(), "there is no action {action}: they count from 0, and are {actions:?}");
        1 << action
    }
}

/// The entry of the agent numbered `index`.
#[track_caller]
pub(super) fn checked(index: usize, agents: usize) -> usize {
    assert!(
        index < agents,
        "there is no agent or arena {index}, of {agents}: use `Agent::index`, or raise an unnamed plugin's `arenas`"
    );
    index
}

/// Each method takes an [`Agent::index`](super::Agent::index), or the index of an arena.
///
/// # Panics
/// If there is no such agent or action, with a message that says so.
impl Observations {
    /// Whether the agent is waiting for a row. Costly sensors can skip the others.
    #[track_caller]
    pub fn wants(&self, agent: usize) -> bool {
        self.row(agent).wanted
    }

    /// Writes an agent's row, which needs one value for each sensor. A value that is not finite is
    /// dropped, and that sensor keeps its last one.
    #[track_caller]
    pub fn set(&mut self, agent: usize, values: &[f32]) {
        let row = self.row_mut(agent);
        let (given, width) = (values.len(), row.values.len());
        assert!(given == width, "a row of {given} values was set for agent {agent}, whose sensors take {width}");
        if values.iter().fold(true, |finite, value| finite & value.is_finite()) {
            row.values.copy_from_slice(values);
        } else {
            row.dropped = values.iter().position(|value| !value.is_finite());
            row.values.iter_mut().zip(values).filter(|(_, new)| new.is_finite()).for_each(|(old, new)| *old = *new);
        }
        (row.fresh, row.wanted) = (true, false);
        (row.forbidden, row.fatal, row.worth_learning) = (0, 0, true);
    }

    /// An agent's latest row.
    #[track_caller]
    pub fn get(&self, agent: usize) -> &[f32] {
        &self.row(agent).values
    }

    /// After [`set`](Self::set), says that the game's rules do not allow `action` here, as with a
    /// cooldown or a taken square. The agent neither picks it, nor tries it, nor counts on it.
    #[track_caller]
    pub fn forbid(&mut self, agent: usize, action: usize) {
        let row = self.row_mut(agent);
        row.forbidden |= row.bit(action);
    }

    /// One bit for each action that the latest row forbids.
    #[track_caller]
    pub fn forbidden(&self, agent: usize) -> u64 {
        self.row(agent).forbidden
    }

    /// After [`set`](Self::set), says that `action` loses at once. Only `careful` exploration
    /// looks at this: the greedy move is never filtered.
    #[track_caller]
    pub fn mark_fatal(&mut self, agent: usize, action: usize) {
        let row = self.row_mut(agent);
        row.fatal |= row.bit(action);
    }

    /// After [`set`](Self::set), keeps the step taken from this position out of the samples,
    /// unless it wins or loses the game.
    #[track_caller]
    pub fn skip_step(&mut self, agent: usize) {
        self.row_mut(agent).worth_learning = false;
    }

    /// Asks for a fresh row, after a position changed outside a step.
    pub(crate) fn request(&mut self, agent: usize) {
        let row = self.row_mut(agent);
        (row.fresh, row.wanted) = (false, true);
    }

    #[track_caller]
    fn row(&self, agent: usize) -> &Row {
        &self.rows[checked(agent, self.rows.len())]
    }

    #[track_caller]
    fn row_mut(&mut self, agent: usize) -> &mut Row {
        let index = checked(agent, self.rows.len());
        &mut self.rows[index]
    }
}
