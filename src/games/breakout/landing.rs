//! Where the ball will come down, and which bricks lie along the lines on which it could leave.

use bevy::prelude::*;

use super::pieces::{BALL_SIZE, BAT_SIZE, BAT_START, fold, rebound};
use super::wall::BRICK_SIZE;
use super::{FIELD, Wall};

/// Where and when the ball's centre will come down to the bat, if it meets no brick.
pub(super) struct Landing {
    pub point: Vec2,
    pub ticks: f32,
}

/// Where on a line of sight the first brick stands.
#[derive(Clone, Copy)]
pub(super) enum Sight {
    /// Before the ceiling.
    Rising,
    /// After it.
    Falling,
}

const RADIUS: f32 = BALL_SIZE.x / 2.0;

fn between_walls(x: f32) -> f32 {
    fold(x, RADIUS, FIELD.x - RADIUS).0
}

impl Landing {
    pub fn of(ball: Vec2, velocity: Vec2) -> Self {
        let level = BAT_START.y - RADIUS;
        let height = if velocity.y > 0.0 { level - ball.y } else { ball.y - RADIUS + level - RADIUS };
        // The ball moves in whole ticks, and meets the bat on the first that overlaps it.
        let ticks = (height.max(0.0) / velocity.y.abs() + 1.0) as i32 as f32;
        Self {
            point: Vec2::new(between_walls(ball.x + velocity.x * ticks), level + ticks * velocity.y.abs() - height),
            ticks,
        }
    }

    /// Whether a bat centred at `bat` would be under the ball.
    pub fn meets(&self, bat: f32) -> bool {
        (self.point.x - bat).abs() < BAT_SIZE.x / 2.0 + RADIUS
    }

    /// Looks along the line on which the ball would leave a bat centred at `bat`.
    pub fn sight(&self, bat: f32, wall: &Wall) -> Option<Sight> {
        if !self.meets(bat) {
            return None;
        }
        let velocity = rebound(self.point.x - bat);
        let ticks_per_unit = -1.0 / velocity.y;
        let upward =
            wall.rows.iter().rev().map(|row| (row, self.point.y - row.corner.y - BRICK_SIZE.y - RADIUS, Sight::Rising));
        let downward = wall.rows.iter().map(|row| (row, self.point.y + row.corner.y - 3.0 * RADIUS, Sight::Falling));
        upward.chain(downward).filter(|(row, ..)| row.standing != 0).find_map(|(row, climb, sight)| {
            let ticks = [climb, climb + BRICK_SIZE.y + BALL_SIZE.y].map(|climb| climb * ticks_per_unit);
            let [enter, leave] = ticks.map(|ticks| between_walls(self.point.x + velocity.x * ticks));
            let hit = row.after(self.ticks + ticks[0]).between(enter.min(leave), enter.max(leave)) != 0;
            hit.then_some(sight)
        })
    }
}
