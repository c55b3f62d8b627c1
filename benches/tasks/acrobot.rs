//! Gymnasium's Acrobot-v1: swing a double pendulum up, with a motor only at its elbow.

use std::f64::consts::PI;

use bevy::math::DVec4;
use bevy::prelude::*;
use qcade::prelude::*;
use rand::RngExt;

use super::task::Task;

const GRAVITY: f64 = 9.8;
const SECONDS_A_TICK: f64 = 0.2;
/// Of the shoulder and of the elbow, in radians a second.
const FASTEST: [f64; 2] = [4.0 * PI, 9.0 * PI];

/// Two links, each with a length, a mass and a moment of inertia of 1.
#[derive(Component)]
pub struct Acrobot {
    /// The angles of the shoulder and the elbow from hanging straight, and then their spins.
    pub state: DVec4,
}

impl Task for Acrobot {
    const NAME: &str = "acrobot";
    const ACTIONS: &[&str] = &["twist back", "rest", "twist forward"];
    const TIME_LIMIT: u64 = 500;

    fn sensors() -> Vec<Sensor> {
        ["shoulder cosine", "shoulder sine", "elbow cosine", "elbow sine", "shoulder spin", "elbow spin"]
            .map(Sensor::number)
            .into()
    }

    fn start(random: &mut Random) -> Self {
        Self { state: [(); 4].map(|()| random.random_range(-0.1..0.1)).into() }
    }

    /// One step of the classic Runge-Kutta method.
    fn tick(&mut self, action: usize, _: &mut Random) -> (f32, Option<Ending>) {
        let torque = action as f64 - 1.0;
        let first = rates(self.state, torque);
        let second = rates(self.state + SECONDS_A_TICK / 2.0 * first, torque);
        let third = rates(self.state + SECONDS_A_TICK / 2.0 * second, torque);
        let fourth = rates(self.state + SECONDS_A_TICK * third, torque);
        let limit = DVec4::new(f64::INFINITY, f64::INFINITY, FASTEST[0], FASTEST[1]);
        self.state += SECONDS_A_TICK / 6.0 * (first + 2.0 * second + 2.0 * third + fourth);
        self.state = self.state.clamp(-limit, limit);

        let height = -self.state.x.cos() - (self.state.x + self.state.y).cos();
        if height > 1.0 { (0.0, Some(Ending::Won("swung up"))) } else { (-1.0, None) }
    }

    fn sense(&self) -> impl IntoIterator<Item = f32> {
        let [shoulder, elbow, shoulder_spin, elbow_spin] = self.state.to_array();
        [shoulder.cos(), shoulder.sin(), elbow.cos(), elbow.sin(), shoulder_spin, elbow_spin].map(|value| value as f32)
    }
}

/// How fast `state` changes, by the equations in Sutton and Barto's book with the links' sizes put in.
fn rates(state: DVec4, torque: f64) -> DVec4 {
    let [shoulder, elbow, shoulder_spin, elbow_spin] = state.to_array();
    let (sin, cos) = elbow.sin_cos();
    let (whole_inertia, shared_inertia, forearm_inertia) = (3.5 + cos, 1.25 + 0.5 * cos, 1.25);

    let forearm_weight = 0.5 * GRAVITY * (shoulder + elbow).sin();
    let whirl = sin * elbow_spin * (0.5 * elbow_spin + shoulder_spin);
    let shoulder_load = 1.5 * GRAVITY * shoulder.sin() + forearm_weight - whirl;
    let elbow_load = forearm_weight + 0.5 * sin * shoulder_spin * shoulder_spin;

    let coupling = shared_inertia / whole_inertia;
    let elbow_twist = (torque + coupling * shoulder_load - elbow_load) / (forearm_inertia - coupling * shared_inertia);
    let shoulder_twist = -(shared_inertia * elbow_twist + shoulder_load) / whole_inertia;
    DVec4::new(shoulder_spin, elbow_spin, shoulder_twist, elbow_twist)
}
