//! Gymnasium's MountainCar-v0: rock a weak car out of a valley.

use bevy::prelude::*;
use qcade::prelude::*;
use rand::RngExt;

use super::task::Task;

const ENGINE: f64 = 0.001;
const GRAVITY: f64 = 0.0025;
const FASTEST: f64 = 0.07;
const LEFT_END: f64 = -1.2;
const RIGHT_END: f64 = 0.6;
const FLAG: f64 = 0.5;

/// A car on a road whose height is the sine of three times the position.
#[derive(Component)]
pub struct MountainCar {
    /// Along the road.
    pub position: f64,
    /// A tick.
    pub velocity: f64,
}

impl Task for MountainCar {
    const NAME: &str = "mountaincar";
    const ACTIONS: &[&str] = &["drive left", "coast", "drive right"];
    const TIME_LIMIT: u64 = 200;

    fn sensors() -> Vec<Sensor> {
        ["position", "velocity"].map(Sensor::number).into()
    }

    fn start(random: &mut Random) -> Self {
        Self { position: random.random_range(-0.6..-0.4), velocity: 0.0 }
    }

    fn tick(&mut self, action: usize, _: &mut Random) -> (f32, Option<Ending>) {
        let push = (action as f64 - 1.0) * ENGINE - (3.0 * self.position).cos() * GRAVITY;
        self.velocity = (self.velocity + push).clamp(-FASTEST, FASTEST);
        self.position = (self.position + self.velocity).clamp(LEFT_END, RIGHT_END);
        if self.position == LEFT_END {
            self.velocity = self.velocity.max(0.0);
        }
        (-1.0, (self.position >= FLAG && self.velocity >= 0.0).then_some(Ending::Won("reached the flag")))
    }

    fn sense(&self) -> impl IntoIterator<Item = f32> {
        [self.position as f32, self.velocity as f32]
    }
}
