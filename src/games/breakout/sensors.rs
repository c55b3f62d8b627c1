//! What the agent sees of Breakout. Every sensor describes the position; none ranks the moves.

use bevy::prelude::*;

use super::landing::{Landing, Sight};
use super::pieces::{BALL_SPEED, BAT_SIZE, BAT_SPEED};
use super::wall::{BRICK_SIZE, COLUMNS, ROWS};
use super::{Ball, Bounds, BreakoutSettings, Brick, Court, FIELD, Wall};
use crate::games::SensorSet;
use crate::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Observe, observe);
}

const TUTORIAL: [&str; 5] = ["ball far left", "ball left", "ball right", "ball far right", "ball right of centre"];

const BALL_AND_BAT: [&str; 5] = ["ball x", "ball y", "ball velocity x", "ball velocity y", "bat x"];

const BALL_FROM_BAT: [&str; 2] = ["ball offset from bat", "ball offset, close up"];

const LANDING: [&str; 7] = [
    "landing x",
    "landing offset from bat",
    "landing offset, close up",
    "landing is on the bat",
    "time to landing",
    "landing is near",
    "time to spare",
];

/// The `board` picture of the bricks is centred on the bat, in cells two bricks wide.
const VIEW_COLUMNS: usize = 19;
const VIEW_CELL: f32 = 2.0 * BRICK_SIZE.x;

/// Sight lines start from the landing point, as the ball would leave a bat this many ticks of
/// movement to the right of where it is.
const SHIFTS: [i32; 9] = [-8, -6, -4, -2, 0, 2, 4, 6, 8];

pub(super) fn names(set: SensorSet) -> Vec<Sensor> {
    match set {
        SensorSet::Full => full_names(),
        SensorSet::Tutorial => TUTORIAL.map(|name| Sensor::flag(name).in_group("ball")).into(),
        SensorSet::Board => {
            let bricks = Sensor::grid("bricks", ["standing"], ROWS, VIEW_COLUMNS);
            numbers("ball and bat", BALL_AND_BAT.into_iter().chain(BALL_FROM_BAT)).chain([bricks]).collect()
        }
    }
}

fn full_names() -> Vec<Sensor> {
    let mut sensors: Vec<Sensor> = numbers("ball and bat", BALL_AND_BAT).collect();
    sensors.extend(numbers("landing", LANDING));
    sensors.extend(numbers("bricks", ["bricks left", "bricks' offset from landing"]));
    sensors.extend(numbers("bricks", (1..=ROWS).map(|row| format!("bricks in row {row}"))));
    for (column, shift) in SHIFTS.into_iter().enumerate() {
        for (row, way) in ["up", "down"].into_iter().enumerate() {
            let name = format!("bat at {:+}: brick on the way {way}", shift as f32 * BAT_SPEED);
            sensors.push(Sensor::number(name).in_group("lines of sight").at(column, row));
        }
    }
    sensors
}

fn numbers(group: &str, names: impl IntoIterator<Item: Into<String>>) -> impl Iterator<Item = Sensor> {
    names.into_iter().map(move |name| Sensor::number(name).in_group(group))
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
        let velocity = balls.get(court.ball)?.velocity;
        row.clear();
        match settings.sensors {
            SensorSet::Tutorial => {
                let (x, width) = (ball.center().x, bat.width());
                row.extend(
                    [x < bat.min.x - width, x < bat.min.x, x > bat.max.x, x > bat.max.x + width, x > bat.center().x]
                        .map(f32::from),
                );
            }
            SensorSet::Full => describe_fully(ball.center(), velocity, bat.center().x, wall, &mut row),
            SensorSet::Board => {
                row.extend(ball_and_bat(ball.center(), velocity, bat.center().x));
                row.extend(from_bat(ball.center().x - bat.center().x));
                row.extend(bricks_from(bat.center().x, wall).as_flattened());
            }
        }
        observations.set(arena.index, &row);
        if (bat.min.y - ball.min.y).abs() >= settings.learn_within {
            observations.skip_step(arena.index);
        }
    }
    Ok(())
}

/// From -1 at the left wall to 1 at the right.
fn across(x: f32) -> f32 {
    2.0 * x / FIELD.x - 1.0
}

/// Between -1 and 1, and a half at `scale`.
fn squash(value: f32, scale: f32) -> f32 {
    value / (value.abs() + scale)
}

fn ball_and_bat(ball: Vec2, velocity: Vec2, bat: f32) -> [f32; BALL_AND_BAT.len()] {
    [across(ball.x), 2.0 * ball.y / FIELD.y - 1.0, velocity.x / BALL_SPEED, velocity.y / BALL_SPEED, across(bat)]
}

/// An offset from the bat's centre, at the scale of the field and at that of the bat.
fn from_bat(offset: f32) -> [f32; 2] {
    [squash(offset, 100.0), (offset / BAT_SIZE.x * 2.0).clamp(-1.5, 1.5)]
}

/// Each brick is shared between the two cells whose centres it lies between, as in a blurred picture.
fn bricks_from(bat: f32, wall: &Wall) -> [[f32; VIEW_COLUMNS]; ROWS] {
    let mut picture = [[0.0; VIEW_COLUMNS]; ROWS];
    for brick in Brick::all().filter(|&brick| wall.has(brick)) {
        let column = (wall.bounds(brick).center().x - bat) / VIEW_CELL + (VIEW_COLUMNS / 2) as f32;
        if (0.0..(VIEW_COLUMNS - 1) as f32).contains(&column) {
            let (left, share) = (column as usize, column - column as usize as f32);
            picture[brick.row][left] += 0.5 * (1.0 - share);
            picture[brick.row][left + 1] += 0.5 * share;
        }
    }
    picture
}

fn describe_fully(ball: Vec2, velocity: Vec2, bat: f32, wall: &Wall, row: &mut Vec<f32>) {
    let landing = Landing::of(ball, velocity);
    let offset = landing.point.x - bat;
    let [far_offset, near_offset] = from_bat(offset);
    let sensors: [f32; LANDING.len()] = [
        across(landing.point.x),
        far_offset,
        near_offset,
        landing.meets(bat).into(),
        squash(landing.ticks, 100.0),
        1.0 - squash(landing.ticks, 8.0),
        squash(landing.ticks - offset.abs() / BAT_SPEED, 20.0),
    ];
    row.extend(ball_and_bat(ball, velocity, bat));
    row.extend(sensors);
    row.push(wall.standing() as f32 / (ROWS * COLUMNS) as f32);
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
