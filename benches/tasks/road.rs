//! Drive between rocks to cans of fuel: a noisy camera of bytes, and one huge penalty.

use std::collections::VecDeque;

use bevy::prelude::*;
use qcade::prelude::*;
use rand::RngExt;

use super::baselines::Scripted;
use super::task::Task;

const LANES: i32 = 7;
/// The camera sees this many rows ahead,
const ROWS_SEEN: usize = 4;
/// and this many lanes to each side of the car.
const LANES_SEEN: i32 = 2;
const ROCK_CHANCE: f64 = 0.2;
const FUEL_CHANCE: f64 = 0.1;
/// How far a pixel may be from the shade of what it shows.
const NOISE: u8 = 20;
const FUEL: f32 = 25.0;
const CRASH: f32 = -1000.0;

/// What lies on the road, as its shade in the camera.
#[derive(Clone, Copy, PartialEq)]
enum Ground {
    Fuel = 40,
    Asphalt = 120,
    Rock = 220,
}

/// The car's lane and the rows ahead of it, nearest first.
#[derive(Component)]
pub struct Road {
    lane: i32,
    rows: VecDeque<[(Ground, u8); LANES as usize]>,
    /// A lane of the farthest row with no rock. It wanders, so that there is always a way through.
    clear_lane: i32,
}

impl Road {
    fn lay_row(&mut self, random: &mut Random) {
        self.clear_lane = (self.clear_lane + random.random_range(-1..=1)).clamp(0, LANES - 1);
        self.rows.push_back(std::array::from_fn(|lane| {
            let ground = if lane as i32 != self.clear_lane && random.random_bool(ROCK_CHANCE) {
                Ground::Rock
            } else if random.random_bool(FUEL_CHANCE) {
                Ground::Fuel
            } else {
                Ground::Asphalt
            };
            (ground, ground as u8 - NOISE + random.random_range(0..=2 * NOISE))
        }));
    }

    /// The ground and its pixel. Beside the road there is only rock.
    fn at(&self, row: usize, lane: i32) -> (Ground, u8) {
        let on_road = usize::try_from(lane).ok().and_then(|lane| self.rows[row].get(lane));
        on_road.copied().unwrap_or((Ground::Rock, Ground::Rock as u8))
    }

    /// The most that can be earned within the camera's view by entering `lane` of `row`.
    fn prospect(&self, row: usize, lane: i32) -> f32 {
        if row == ROWS_SEEN || (lane - self.lane).abs() > LANES_SEEN {
            // Of equal ways, the one that ends nearest the middle leaves the most room.
            return -(lane - LANES / 2).abs() as f32;
        }
        let onward = || 0.9 * (-1..=1).map(|side| self.prospect(row + 1, lane + side)).fold(f32::MIN, f32::max);
        match self.at(row, lane).0 {
            Ground::Rock => CRASH,
            Ground::Fuel => FUEL + onward(),
            Ground::Asphalt => onward(),
        }
    }
}

/// The row and the offset from the car's lane of each of the camera's pixels.
fn pixels() -> impl Iterator<Item = (usize, i32)> {
    (0..ROWS_SEEN).flat_map(|row| (-LANES_SEEN..=LANES_SEEN).map(move |side| (row, side)))
}

impl Task for Road {
    const NAME: &str = "road";
    const ACTIONS: &[&str] = &["left", "straight", "right"];
    const TIME_LIMIT: u64 = 300;

    fn sensors() -> Vec<Sensor> {
        pixels().map(|(row, side)| Sensor::number(format!("row {}, lane {side:+}", row + 1))).collect()
    }

    fn start(random: &mut Random) -> Self {
        let mut road = Self { lane: LANES / 2, rows: VecDeque::new(), clear_lane: LANES / 2 };
        for _ in 0..ROWS_SEEN {
            road.lay_row(random);
        }
        road
    }

    fn tick(&mut self, action: usize, random: &mut Random) -> (f32, Option<Ending>) {
        self.lane += action as i32 - 1;
        let (ground, _) = self.at(0, self.lane);
        self.rows.pop_front();
        self.lay_row(random);
        match ground {
            Ground::Rock => (CRASH, Some(Ending::Lost("hit a rock"))),
            Ground::Fuel => (FUEL, None),
            Ground::Asphalt => (0.0, None),
        }
    }

    fn sense(&self) -> impl IntoIterator<Item = f32> {
        pixels().map(|(row, side)| f32::from(self.at(row, self.lane + side).1))
    }
}

impl Scripted for Road {
    /// Tries every way through what the camera shows.
    fn script(&self) -> usize {
        let prospects = [-1, 0, 1].map(|side| self.prospect(0, self.lane + side));
        (0..prospects.len()).max_by(|&a, &b| prospects[a].total_cmp(&prospects[b])).unwrap_or_default()
    }
}
