//! Breakout's pieces, and how a game is set up. Positions are top-left corners; y grows downward.

use std::f32::consts::FRAC_PI_4;

use bevy::prelude::*;
use rand::RngExt;

use super::BreakoutSettings;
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

pub(super) const ROWS: usize = 5;
pub(super) const COLUMNS: usize = 12;
pub(super) const BRICK_SIZE: Vec2 = Vec2::new(31.0, 16.0);
const FIRST_BRICK: Vec2 = Vec2::new(214.0, 100.0);
const ROW_PITCH: f32 = 24.0;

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

/// A brick. Its arena's [`Wall`] says where its row has slid to.
#[derive(Component, Clone, Copy, Debug)]
pub struct Brick {
    /// From the top.
    pub row: usize,
    /// From the left.
    pub column: usize,
}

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

/// An arena's bricks by row and column, so that the ball is tested against few of them.
#[derive(Component)]
pub struct Wall {
    pub(super) rows: [Row; ROWS],
    bricks: [[Entity; COLUMNS]; ROWS],
}

/// A row of bricks, which slides as one.
#[derive(Clone, Copy)]
pub(super) struct Row {
    /// The corner of column 0.
    pub corner: Vec2,
    pub velocity: f32,
    /// One bit for each column whose brick stands.
    pub standing: u16,
}

impl Row {
    /// The standing bricks that reach into the span from `left` to `right`, as bits.
    pub fn between(&self, left: f32, right: f32) -> u16 {
        let column = |x: f32| ((x - self.corner.x) / BRICK_SIZE.x + 1.0).clamp(0.0, COLUMNS as f32 + 1.0) as u32;
        let below = |column: u32| (1 << column) - 1;
        self.standing & below(column(right)) & !(below(column(left)) >> 1)
    }

    /// The row `ticks` from now. It turns back when its outermost brick meets a side.
    pub fn after(mut self, ticks: f32) -> Self {
        if self.velocity != 0.0 && self.standing != 0 {
            let leftmost = -(self.standing.trailing_zeros() as f32) * BRICK_SIZE.x;
            let rightmost = FIELD.x - (self.standing.ilog2() + 1) as f32 * BRICK_SIZE.x;
            let (x, sign) = fold(self.corner.x + self.velocity * ticks, leftmost, rightmost);
            (self.corner.x, self.velocity) = (x, self.velocity * sign);
        }
        self
    }
}

impl Wall {
    /// The rectangle that `brick` covers.
    pub fn bounds(&self, brick: Brick) -> Rect {
        Bounds::at(self.rows[brick.row].corner + Vec2::X * BRICK_SIZE.x * brick.column as f32, BRICK_SIZE).0
    }

    /// How many bricks stand.
    pub fn standing(&self) -> u32 {
        self.rows.iter().map(|row| row.standing.count_ones()).sum()
    }

    /// The standing brick that `ball` overlaps most.
    pub(super) fn struck_by(&self, ball: &Bounds) -> Option<Brick> {
        let level = |row: &Row| ball.max.y > row.corner.y && ball.min.y < row.corner.y + BRICK_SIZE.y;
        let near = self.rows.iter().enumerate().filter(|(_, row)| level(row)).flat_map(|(row, bricks)| {
            let near = bricks.between(ball.min.x, ball.max.x);
            (0..COLUMNS).filter(move |column| near >> column & 1 == 1).map(move |column| Brick { row, column })
        });
        let overlaps = near.map(|brick| (ball.overlap(self.bounds(brick)), brick)).filter(|&(area, _)| area > 0.0);
        overlaps.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, brick)| brick)
    }

    /// Takes `brick` out of the wall, and returns its entity.
    pub(super) fn remove(&mut self, brick: Brick) -> Entity {
        self.rows[brick.row].standing &= !(1 << brick.column);
        self.bricks[brick.row][brick.column]
    }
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
    let mut commands = entity.commands();
    let serve = Vec2::new(arena.random.random_range(200.0..600.0), 220.0);
    let velocity = BALL_SPEED * Vec2::from(arena.random.random_range(-FRAC_PI_4..FRAC_PI_4).sin_cos());
    let court = Court {
        ball: commands.spawn((Ball { velocity }, Bounds::at(serve, BALL_SIZE), PieceOf(id))).id(),
        bat: commands.spawn((Bat, Bounds::at(BAT_START, BAT_SIZE), PieceOf(id))).id(),
        idle: 0,
    };
    let rows = std::array::from_fn(|row| Row {
        corner: FIRST_BRICK + Vec2::Y * ROW_PITCH * row as f32,
        velocity: if row % 2 == 0 { settings.brick_speed } else { -settings.brick_speed },
        standing: (1 << COLUMNS) - 1,
    });
    let bricks = std::array::from_fn(|row| {
        std::array::from_fn(|column| commands.spawn((Brick { row, column }, PieceOf(id))).id())
    });
    entity.insert((court, Wall { rows, bricks }));
}
