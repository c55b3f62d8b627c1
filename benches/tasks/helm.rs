//! Hold a heavy ship to a changing course: long games, a cost on every tick, and compass degrees.

use bevy::prelude::*;
use qcade::prelude::*;
use rand::RngExt;

use super::baselines::Scripted;
use super::task::Task;

/// What the rudder adds to the turn on each tick, in degrees a tick.
const RUDDER: f32 = 0.3;
/// The most that a wave adds.
const WAVE: f32 = 0.1;
/// The share of the turn that the water takes on each tick.
const DRAG: f32 = 0.03;
/// The chance of a new course on each tick.
const NEW_COURSE: f64 = 0.01;

/// The ship's heading and its ordered course, from 0 to 360 degrees.
#[derive(Component)]
pub struct Helm {
    heading: f32,
    /// Degrees a tick.
    turn: f32,
    course: f32,
}

impl Helm {
    /// The degrees to starboard from the heading to the course, the short way round.
    fn error(&self) -> f32 {
        (self.course - self.heading + 180.0).rem_euclid(360.0) - 180.0
    }
}

fn any_bearing(random: &mut Random) -> f32 {
    random.random_range(0.0..360.0)
}

impl Task for Helm {
    const NAME: &str = "helm";
    const ACTIONS: &[&str] = &["port", "midships", "starboard"];
    const TIME_LIMIT: u64 = 2000;

    fn sensors() -> Vec<Sensor> {
        ["heading", "turn", "course"].map(Sensor::number).into()
    }

    fn start(random: &mut Random) -> Self {
        Self { heading: any_bearing(random), turn: 0.0, course: any_bearing(random) }
    }

    fn tick(&mut self, action: usize, random: &mut Random) -> (f32, Option<Ending>) {
        self.turn += (action as f32 - 1.0) * RUDDER + random.random_range(-WAVE..WAVE) - DRAG * self.turn;
        self.heading = (self.heading + self.turn).rem_euclid(360.0);
        let cost = self.error().abs();
        if random.random_bool(NEW_COURSE) {
            self.course = any_bearing(random);
        }
        (-cost, None)
    }

    fn sense(&self) -> impl IntoIterator<Item = f32> {
        [self.heading, self.turn, self.course]
    }
}

impl Scripted for Helm {
    /// Turns toward the course until only the opposite rudder can stop the ship on it.
    fn script(&self) -> usize {
        let braking = RUDDER + DRAG * self.turn.abs();
        let left_after_braking = self.error() - self.turn * self.turn.abs() / (2.0 * braking) - self.turn / 2.0;
        match left_after_braking {
            ..-0.2 => 0,
            0.2.. => 2,
            _ => 1,
        }
    }
}
