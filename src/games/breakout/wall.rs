//! The bricks, and the index of them that collisions and sensors read.

use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use super::pieces::fold;
use super::{Bounds, FIELD};
use crate::prelude::*;

pub(super) const ROWS: usize = 5;
pub(super) const COLUMNS: usize = 12;
pub(super) const BRICK_SIZE: Vec2 = Vec2::new(31.0, 16.0);
const FIRST_BRICK: Vec2 = Vec2::new(214.0, 100.0);
const ROW_PITCH: f32 = 24.0;

/// A brick. It is in play from when it is spawned, with its [`PieceOf`], until it is despawned.
#[derive(Component, Clone, Copy, Debug)]
#[component(immutable, on_insert = enter_wall, on_discard = leave_wall)]
pub struct Brick {
    /// From the top.
    pub row: usize,
    /// From the left.
    pub column: usize,
}

impl Brick {
    /// The bricks of a whole wall, in reading order.
    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..ROWS * COLUMNS).map(|index| Self { row: index / COLUMNS, column: index % COLUMNS })
    }
}

fn enter_wall(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some((brick, mut wall)) = place_in_wall(&mut world, entity) {
        wall.bricks[brick.row][brick.column] = entity;
        wall.rows[brick.row].standing |= 1 << brick.column;
    }
}

fn leave_wall(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some((brick, mut wall)) = place_in_wall(&mut world, entity)
        && wall.entity(brick) == entity
    {
        wall.rows[brick.row].standing &= !(1 << brick.column);
    }
}

/// The brick that `entity` is and its arena's wall, unless the arena is gone or has no such place.
fn place_in_wall<'w>(world: &'w mut DeferredWorld, entity: Entity) -> Option<(Brick, Mut<'w, Wall>)> {
    let piece = world.entity(entity);
    let brick = *piece.get::<Brick>().filter(|brick| brick.row < ROWS && brick.column < COLUMNS)?;
    let arena = piece.get::<PieceOf>()?.0;
    Some((brick, world.get_mut(arena)?))
}

/// Where an arena's rows have slid to, and an index that its [`Brick`]s keep of themselves, so that
/// the ball is tested against few of them.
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
    /// Empty rows that slide in alternate directions at `speed`.
    pub(super) fn without_bricks(speed: f32) -> Self {
        let rows = std::array::from_fn(|row| Row {
            corner: FIRST_BRICK + Vec2::Y * ROW_PITCH * row as f32,
            velocity: if row % 2 == 0 { speed } else { -speed },
            standing: 0,
        });
        Self { rows, bricks: [[Entity::PLACEHOLDER; COLUMNS]; ROWS] }
    }

    /// The rectangle that `brick` covers.
    pub fn bounds(&self, brick: Brick) -> Rect {
        Bounds::at(self.rows[brick.row].corner + Vec2::X * BRICK_SIZE.x * brick.column as f32, BRICK_SIZE).0
    }

    /// Whether `brick` stands.
    pub(super) fn has(&self, brick: Brick) -> bool {
        self.rows[brick.row].standing >> brick.column & 1 == 1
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

    /// The entity of a standing `brick`.
    pub(super) fn entity(&self, brick: Brick) -> Entity {
        self.bricks[brick.row][brick.column]
    }
}
