//! Land on the Moon: a tank that runs dry, metres that count only near the ground, and one verdict at the end.

use bevy::prelude::*;
use qcade::prelude::*;
use rand::RngExt;

use super::baselines::Scripted;
use super::task::Task;

const SECONDS_A_TICK: f32 = 0.5;
/// In metres a second squared.
const GRAVITY: f32 = 1.62;
const ENGINE: f32 = 4.5;
const THRUSTER: f32 = 1.5;
/// What each action pushes with, and the kilograms that it burns in a tick.
const BURNS: [(Vec2, f32); 4] =
    [(Vec2::ZERO, 0.0), (vec2(0.0, ENGINE), 6.0), (vec2(-THRUSTER, 0.0), 2.0), (vec2(THRUSTER, 0.0), 2.0)];
const TANK: f32 = 450.0;
/// The legs hold up to this many metres a second.
const SOFT: f32 = 4.0;
/// The prize for a soft landing. Each metre from the pad, and each metre a second, takes points off any landing.
const PRIZE: f32 = 100.0;
const POINTS_A_METRE: f32 = 0.5;
const POINTS_A_SPEED: f32 = 3.0;

/// The craft, in metres from the pad, with y upward.
#[derive(Component)]
pub struct Lander {
    position: Vec2,
    velocity: Vec2,
    fuel: f32,
}

impl Task for Lander {
    const NAME: &str = "lander";
    const ACTIONS: &[&str] = &["coast", "engine", "left", "right"];
    /// Longer than any flight that the tank allows.
    const TIME_LIMIT: u64 = 500;

    fn sensors() -> Vec<Sensor> {
        ["east", "height", "drift", "climb", "fuel"].map(Sensor::number).into()
    }

    fn start(random: &mut Random) -> Self {
        let position = vec2(random.random_range(-80.0..80.0), random.random_range(300.0..500.0));
        let velocity = vec2(random.random_range(-4.0..4.0), random.random_range(-15.0..-5.0));
        Self { position, velocity, fuel: TANK }
    }

    fn tick(&mut self, action: usize, random: &mut Random) -> (f32, Option<Ending>) {
        let (push, burn) = if BURNS[action].1 <= self.fuel { BURNS[action] } else { BURNS[0] };
        self.fuel -= burn;
        self.velocity += (push * random.random_range(0.9..1.1) - GRAVITY * Vec2::Y) * SECONDS_A_TICK;
        self.position += self.velocity * SECONDS_A_TICK;
        let speed = self.velocity.length();
        let faults = POINTS_A_METRE * self.position.x.abs() + POINTS_A_SPEED * speed;
        match (self.position.y <= 0.0, speed <= SOFT) {
            (false, _) => (0.0, None),
            (true, true) => (PRIZE - faults, Some(Ending::Won("landed"))),
            (true, false) => (-faults, Some(Ending::Lost("crashed"))),
        }
    }

    fn sense(&self) -> impl IntoIterator<Item = f32> {
        [self.position.x, self.position.y, self.velocity.x, self.velocity.y, self.fuel]
    }
}

impl Scripted for Lander {
    /// Falls no faster than half the engine can brake, and steers for the pad whenever the engine is off.
    fn script(&self) -> usize {
        let next_height = (self.position.y + self.velocity.y * SECONDS_A_TICK - 2.0).max(0.0);
        let safe_fall = 1.5 + ((ENGINE - GRAVITY) * next_height).sqrt();
        let wanted_drift =
            -self.position.x.signum() * (0.6 * self.position.x.abs()).sqrt().min(0.3 * self.position.x.abs());
        match wanted_drift - self.velocity.x {
            _ if -self.velocity.y > safe_fall => 1,
            ..-0.5 => 2,
            0.5.. => 3,
            _ => 0,
        }
    }
}
