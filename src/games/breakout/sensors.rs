//! What the agent sees of Breakout. Every sensor describes the position; none ranks the moves.

use bevy::prelude::*;

use super::pieces::{BALL_SIZE, BALL_SPEED, BAT_SIZE, BAT_SPEED, BAT_START, fold, rebound};
use super::wall::{BRICK_SIZE, COLUMNS, ROWS};
use super::{Ball, Bounds, BreakoutSettings, Court, FIELD, Wall};
use crate::games::SensorSet;
use crate::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Observe, observe);
}

const TUTORIAL: [&str; 5] = ["ball far left", "ball left", "ball right", "ball far right", "ball right of centre"];

const BALL_AND_BAT: [&str; 13] = [
    "ball x",
    "ball y",
    "ball velocity x",
    "ball velocity y",
    "bat x",
    "landing x",
    "landing offset from bat",
    "landing offset, close up",
    "landing is on the bat",
    "time to landing",
    "landing is near",
    "time to spare",
    "bricks left",
];

/// Sight lines start from the landing point, as the ball would leave a bat this many ticks of
/// movement to the right of where it is.
const SHIFTS: [i32; 9] = [-8, -6, -4, -2, 0, 2, 4, 6, 8];

pub(super) fn names(set: SensorSet) -> Vec<Sensor> {
    match set {
        SensorSet::Tutorial => TUTORIAL.map(Sensor::flag).into(),
        SensorSet::Full => {
            let lines = SHIFTS.iter().flat_map(|shift| {
                let shift = *shift as f32 * BAT_SPEED;
                ["brick on the way up", "brick on the way down"].map(|sensor| format!("bat at {shift:+}: {sensor}"))
            });
            let rows = (1..=ROWS).map(|row| format!("bricks in row {row}"));
            let rest = ["bricks' offset from landing"];
            BALL_AND_BAT
                .into_iter()
                .chain(rest)
                .map(String::from)
                .chain(rows)
                .chain(lines)
                .map(Sensor::number)
                .collect()
        }
    }
}

fn observe(
    courts: Query<(&Arena, &Court, &Wall)>,
    balls: Query<&Ball>,
    bounds: Query<&Bounds>,
    settings: Res<BreakoutSettings>,
    mut observations: ResMut<Observations>,
    mut row: Local<Vec<f32>>,
) -> Result {
    for (arena, court, wall) in &courts {
        if !observations.wants(arena.index) {
            continue;
        }
        let (ball, bat) = (bounds.get(court.ball)?.0, bounds.get(court.bat)?.0);
        row.clear();
        match settings.sensors {
            SensorSet::Tutorial => {
                let (x, width) = (ball.center().x, bat.width());
                row.extend(
                    [x < bat.min.x - width, x < bat.min.x, x > bat.max.x, x > bat.max.x + width, x > bat.center().x]
                        .map(f32::from),
                );
            }
            SensorSet::Full => describe(ball.center(), balls.get(court.ball)?.velocity, bat.center().x, wall, &mut row),
        }
        observations.set(arena.index, &row);
        if (bat.min.y - ball.min.y).abs() >= settings.learn_within {
            observations.skip_step(arena.index);
        }
    }
    Ok(())
}

fn describe(ball: Vec2, velocity: Vec2, bat: f32, wall: &Wall, row: &mut Vec<f32>) {
    let landing = Landing::of(ball, velocity);
    let offset = landing.point.x - bat;
    let across = |x: f32| 2.0 * x / FIELD.x - 1.0;
    let squash = |value: f32, scale: f32| value / (value.abs() + scale);
    let sensors: [f32; BALL_AND_BAT.len()] = [
        across(ball.x),
        2.0 * ball.y / FIELD.y - 1.0,
        velocity.x / BALL_SPEED,
        velocity.y / BALL_SPEED,
        across(bat),
        across(landing.point.x),
        squash(offset, 100.0),
        (offset / BAT_SIZE.x * 2.0).clamp(-1.5, 1.5),
        landing.meets(bat).into(),
        squash(landing.ticks, 100.0),
        1.0 - squash(landing.ticks, 8.0),
        squash(landing.ticks - offset.abs() / BAT_SPEED, 20.0),
        wall.standing() as f32 / (ROWS * COLUMNS) as f32,
    ];
    row.extend(sensors);
    row.push((centre_of_bricks(wall) - landing.point.x) / (FIELD.x / 2.0));
    row.extend(wall.rows.map(|row| row.standing.count_ones() as f32 / COLUMNS as f32));
    for bat in bats_in_sight(bat) {
        let sight = if velocity.y > 0.0 { landing.sight(bat, wall) } else { None };
        row.extend(match sight {
            Some(Sight::Rising) => [1.0, 0.0],
            Some(Sight::Falling) => [0.0, 1.0],
            None => [0.0; 2],
        });
    }
}

/// The bat's centre for each sight line.
pub(super) fn bats_in_sight(bat: f32) -> impl Iterator<Item = f32> {
    SHIFTS.into_iter().map(move |shift| bat + shift as f32 * BAT_SPEED)
}

fn centre_of_bricks(wall: &Wall) -> f32 {
    let mut sum = 0.0;
    for row in &wall.rows {
        let columns: u32 = (0..COLUMNS as u32).map(|column| column * u32::from(row.standing >> column & 1)).sum();
        sum += row.standing.count_ones() as f32 * (row.corner.x + BRICK_SIZE.x / 2.0) + columns as f32 * BRICK_SIZE.x;
    }
    sum / wall.standing().max(1) as f32
}

/// Where and when the ball's centre will come down to the bat, if it meets no brick.
pub(super) struct Landing {
    pub point: Vec2,
    ticks: f32,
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
