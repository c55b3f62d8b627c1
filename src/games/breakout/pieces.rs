//! Breakout's pieces, and how a game is set up. Positions are top-left corners; y grows downward.

use std::f32::consts::FRAC_PI_4;

use bevy::prelude::*;
use rand::RngExt;
use rand::seq::IteratorRandom;

use super::{BreakoutSettings, Brick, Wall};
use crate::prelude::*;

/// The field's width and height.
pub const FIELD: Vec2 = Vec2::new(800.0, 600.0);

pub(super) const BAT_SIZE: Vec2 = Vec2::new(55.0, 11.0);
pub(super) const BAT_START: Vec2 = Vec2::new(400.0, 540.0);
/// Units a tick.
pub(super) const BAT_SPEED: f32 = 6.0;

pub(super) const BALL_SIZE: Vec2 = Vec2::splat(8.0);
/// Units a tick.
pub(super) const BALL_SPEED: f32 = 5.0;

const MOST_PRACTICE_BRICKS: usize = 6;

/// The rectangle that the ball or the bat covers.
#[derive(Component, Clone, Copy, Debug, Deref, DerefMut)]
pub struct Bounds(pub Rect);

impl Bounds {
    pub(super) fn at(corner: Vec2, size: Vec2) -> Self {
        Self(Rect { min: corner, max: corner + size })
    }

    /// The area shared with `other`. Touching is not overlapping.
    pub fn overlap(&self, other: Rect) -> f32 {
        self.intersect(other).size().element_product()
    }
}

/// The ball.
#[derive(Component)]
pub struct Ball {
    /// Units a tick.
    pub velocity: Vec2,
}

/// The bat.
#[derive(Component)]
pub struct Bat;

/// An arena's ball and bat.
#[derive(Component)]
pub struct Court {
    /// The ball's entity.
    pub ball: Entity,
    /// The bat's entity.
    pub bat: Entity,
    /// Ticks that an agent has played since the last brick broke.
    pub(super) idle: u32,
}

/// Where something bouncing between `low` and `high` is, when without bounces it would be at `x`;
/// and -1 if it is now going the other way, else 1.
pub(super) fn fold(x: f32, low: f32, high: f32) -> (f32, f32) {
    let (mut x, mut sign) = (x, 1.0);
    while x < low || x > high {
        (x, sign) = (2.0 * x.clamp(low, high) - x, -sign);
    }
    (x, sign)
}

/// The velocity of a ball that leaves the bat `offset` to the right of its centre.
pub(super) fn rebound(offset: f32) -> Vec2 {
    let sine = (offset / (BAT_SIZE.x / 2.0)).clamp(-0.95, 0.95);
    BALL_SPEED * Vec2::new(sine, -(1.0 - sine * sine).sqrt())
}

pub(super) fn start(arena: &mut Arena, mut entity: EntityCommands, settings: &BreakoutSettings) {
    let id = entity.id();
    // The wall comes first, for the bricks to enter themselves in.
    entity.insert(Wall::without_bricks(settings.brick_speed));
    let mut commands = entity.commands();
    let serve = Vec2::new(arena.random.random_range(200.0..600.0), 220.0);
    let velocity = BALL_SPEED * Vec2::from(arena.random.random_range(-FRAC_PI_4..FRAC_PI_4).sin_cos());
    let court = Court {
        ball: commands.spawn((Ball { velocity }, Bounds::at(serve, BALL_SIZE), PieceOf(id))).id(),
        bat: commands.spawn((Bat, Bounds::at(BAT_START, BAT_SIZE), PieceOf(id))).id(),
        idle: 0,
    };
    let bricks = if arena.practice { last_bricks(&mut arena.random) } else { Brick::all().collect() };
    commands.spawn_batch(bricks.into_iter().map(move |brick| (brick, PieceOf(id))));
    entity.insert(court);
}

/// A practice game starts late, when only aiming still breaks bricks.
fn last_bricks(random: &mut Random) -> Vec<Brick> {
    let count = random.random_range(1..=MOST_PRACTICE_BRICKS);
    Brick::all().sample(random, count)
}
