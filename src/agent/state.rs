//! The state resource: what the agent sees of each arena, as flat rows of numbers.

use bevy::prelude::*;

/// One number that the agent sees.
#[derive(Clone, Debug, PartialEq)]
pub struct Sensor {
    /// The name shown in the panel.
    pub name: String,
    /// Whether it is only ever 0 or 1. A table can learn only from such sensors.
    pub is_flag: bool,
}

impl Sensor {
    /// A sensor with any value. Networks learn best from values between about -1 and 1.
    pub fn number(name: impl Into<String>) -> Self {
        Self { name: name.into(), is_flag: false }
    }

    /// A sensor that is 0 or 1.
    pub fn flag(name: impl Into<String>) -> Self {
        Self { name: name.into(), is_flag: true }
    }
}

impl From<&str> for Sensor {
    fn from(name: &str) -> Self {
        Self::number(name)
    }
}

/// The names of what the agent sees and what it can do.
#[derive(Resource, Clone, Debug, PartialEq)]
pub struct Interface {
    /// The sensors, in the order of a row.
    pub sensors: Vec<Sensor>,
    /// The actions, in the order of their numbers.
    pub actions: Vec<String>,
}

/// The state resource: one row of sensor values for each arena.
#[derive(Resource)]
pub struct Observations {
    width: usize,
    rows: Vec<f32>,
    pub(super) notes: Vec<Notes>,
}

/// What a game has said about an arena's position, beside its sensors.
#[derive(Clone, Copy)]
pub(super) struct Notes {
    /// The agent is waiting for this row.
    pub wanted: bool,
    /// One bit for each action that loses at once.
    pub fatal: u64,
    pub worth_learning: bool,
}

impl Observations {
    pub(super) fn new(arenas: usize, width: usize) -> Self {
        let notes = Notes { wanted: true, fatal: 0, worth_learning: true };
        Self { width, rows: vec![0.0; arenas * width], notes: vec![notes; arenas] }
    }

    /// Whether the agent is waiting for this arena's row. Costly sensors can skip the others.
    pub fn wants(&self, arena: usize) -> bool {
        self.notes[arena].wanted
    }

    /// Writes an arena's row.
    ///
    /// # Panics
    /// Unless there is one value for each sensor.
    pub fn set(&mut self, arena: usize, values: &[f32]) {
        assert_eq!(values.len(), self.width, "a row needs one value for each sensor");
        self.rows[arena * self.width..][..self.width].copy_from_slice(values);
        self.notes[arena] = Notes { wanted: false, fatal: 0, worth_learning: true };
    }

    /// An arena's row.
    pub fn get(&self, arena: usize) -> &[f32] {
        &self.rows[arena * self.width..][..self.width]
    }

    /// After [`set`](Self::set), says that `action` loses at once. Only `careful` exploration
    /// looks at this: the greedy move is never filtered.
    pub fn mark_fatal(&mut self, arena: usize, action: usize) {
        self.notes[arena].fatal |= 1 << action;
    }

    /// After [`set`](Self::set), keeps the step taken from this position out of the samples,
    /// unless it wins or loses the game.
    pub fn skip_step(&mut self, arena: usize) {
        self.notes[arena].worth_learning = false;
    }

    /// Asks for a fresh row, after an arena's position changed outside a step.
    pub(crate) fn request(&mut self, arena: usize) {
        self.notes[arena].wanted = true;
    }
}
