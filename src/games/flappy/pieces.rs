//! Flappy's pieces, and how a game is set up. y grows downward.

use bevy::prelude::*;
use rand::RngExt;

use crate::prelude::*;

/// The field's width and height.
pub const FIELD: Vec2 = Vec2::new(600.0, 800.0);

pub(super) const GROUND: f32 = 650.0;
pub(super) const GATES_TO_WIN: u32 = 200;

pub(super) const BIRD_X: f32 = 100.0;
pub(super) const BIRD_SIZE: Vec2 = Vec2::new(51.0, 36.0);
/// Units a tick, upward.
pub(super) const FLAP_SPEED: f32 = 10.0;

pub(super) const GAP_SIZE: Vec2 = Vec2::new(78.0, 180.0);
/// How far a gap's centre may be from halfway down to the ground.
const GAP_SPREAD: f32 = 150.0;
/// Units a tick.
pub(super) const GATE_SPEED: f32 = 4.0;

/// The bird.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Bird {
    /// The y of its centre.
    pub y: f32,
    /// Units a tick, downward.
    pub fall: f32,
    /// Whether it has touched something.
    pub crashed: bool,
}

impl Bird {
    /// The rectangle that it covers.
    pub fn bounds(&self) -> Rect {
        Rect::from_center_size(Vec2::new(BIRD_X, self.y), BIRD_SIZE)
    }

    /// Whether all of it is between the top and the bottom of the gap in `gate`.
    pub(super) fn is_level_with(&self, gate: &Gate) -> bool {
        self.bounds().min.y > gate.gap.min.y && self.bounds().max.y < gate.gap.max.y
    }
}

/// A wall from the top of the field to the ground, with one gap.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Gate {
    /// The opening, which is as wide as the gate.
    pub gap: Rect,
}

impl Gate {
    /// A gate just beyond the field's right edge. A practice game has only very high and very low
    /// gaps, between which the flight is hardest.
    pub(super) fn entering(arena: &mut Arena) -> Self {
        let share: f32 = arena.random.random_range(-1.0..=1.0);
        let share = if arena.practice { 0.8 * share.signum() + 0.2 * share } else { share };
        let y = GROUND / 2.0 + GAP_SPREAD * share;
        Self { gap: Rect::from_center_size(Vec2::new(FIELD.x + GAP_SIZE.x / 2.0, y), GAP_SIZE) }
    }
}

/// An arena's bird, and the gates that it has yet to pass.
#[derive(Component)]
pub struct Course {
    /// The bird's entity.
    pub bird: Entity,
    /// Nearest first. Never empty: a gate enters before the one ahead of it is passed.
    pub(super) ahead: Vec<Entity>,
}

impl Course {
    /// The entity of the gate that the bird must pass next.
    pub fn next_gate(&self) -> Entity {
        self.ahead[0]
    }
}

pub(super) fn start(arena: &mut Arena, mut entity: EntityCommands) {
    let id = entity.id();
    let mut commands = entity.commands();
    let bird = commands.spawn((Bird { y: GROUND / 2.0, fall: 0.0, crashed: false }, PieceOf(id))).id();
    let gate = commands.spawn((Gate::entering(arena), PieceOf(id))).id();
    entity.insert(Course { bird, ahead: vec![gate] });
}
