//! One snake's position, and the plain facts about it that several sets of sensors report.

use bevy::prelude::*;

use crate::games::snake::{Body, Cell, Grid};
use crate::prelude::*;

pub struct Position<'a> {
    pub body: &'a Body,
    pub grid: &'a Grid,
    pub head: IVec2,
    pub tail: IVec2,
    /// Where the tail will be after a move that does not eat.
    pub next_tail: IVec2,
    pub food: IVec2,
}

/// The cells within `reach` of the head as (ahead, right), in the reading order of a picture in
/// which the snake heads up.
pub fn square(reach: i32) -> impl Iterator<Item = IVec2> {
    (-reach..=reach).rev().flat_map(move |ahead| (-reach..=reach).map(move |right| IVec2::new(ahead, right)))
}

/// The sensors that [`Position::bearing`] fills for `piece`.
pub fn bearing_names(piece: &str) -> [Sensor; 4] {
    ["ahead or behind", "right or left", "distance ahead", "distance right"]
        .map(|measure| Sensor::number(format!("{piece} {measure}")).in_group(piece))
}

impl<'a> Position<'a> {
    pub fn of(body: &'a Body, grid: &'a Grid, cells: &Query<&Cell>) -> Result<Self> {
        let cell = |piece| cells.get(piece).map(|cell| cell.0);
        let next_tail = cell(body.segments[body.segments.len() - 2])?;
        Ok(Self { body, grid, head: cell(body.head())?, tail: cell(body.tail())?, next_tail, food: cell(body.food)? })
    }

    pub fn is_fatal(&self, action: usize) -> bool {
        !self.grid.is_free(self.head + self.body.turned(action))
    }

    /// The cell that lies `offset` (ahead, right) of the head.
    pub fn cell_at(&self, offset: IVec2) -> IVec2 {
        self.head + self.body.heading.rotate(offset)
    }

    /// For a cell of the board: 0 if it is free. The body falls from 1 at the head to 0.5 at the tail.
    pub fn body_at(&self, cell: IVec2) -> f32 {
        let age = self.body.moves - self.body.entered(self.grid, cell);
        f32::from(!self.grid.is_free(cell)) * (1.0 - 0.5 * age as f32 / self.length())
    }

    /// Which way `cell` lies from the head, and how far.
    pub fn bearing(&self, cell: IVec2) -> [f32; 4] {
        let offset = cell - self.head;
        let (ahead, right) = (offset.dot(self.body.heading), offset.dot(self.body.heading.perp()));
        // Near distances differ much and far ones little, on a board of any size.
        let squash = |distance: i32| distance as f32 / (distance.abs() + 4) as f32;
        [ahead.signum() as f32, right.signum() as f32, squash(ahead), squash(right)]
    }

    pub fn length(&self) -> f32 {
        self.body.segments.len() as f32
    }

    pub fn share_filled(&self) -> f32 {
        self.length() / self.grid.area() as f32
    }

    /// From 0 after a meal to 1, when an agent starves by default.
    pub fn hunger(&self) -> f32 {
        (self.body.hunger as f32 / (2.0 * self.grid.area() as f32)).min(1.0)
    }
}
