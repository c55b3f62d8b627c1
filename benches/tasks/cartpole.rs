//! Gymnasium's CartPole-v1: the example's physics, with raw inputs and a reward of 1 a tick.

#[path = "../../examples/cartpole.rs"]
#[allow(dead_code)]
pub mod example;

use qcade::prelude::*;

pub use self::example::Cart;
use self::example::{CartPole, LONGEST_GAME, SENSORS};
use super::task::Task;

impl Task for Cart {
    const NAME: &str = CartPole::NAME;
    const ACTIONS: &[&str] = CartPole::ACTIONS;
    const TIME_LIMIT: u64 = LONGEST_GAME;

    fn sensors() -> Vec<Sensor> {
        SENSORS.map(Sensor::number).into()
    }

    fn start(random: &mut Random) -> Self {
        Self::nearly_upright(random)
    }

    fn tick(&mut self, action: usize, _: &mut Random) -> (f32, Option<Ending>) {
        self.push(action);
        (1.0, self.failure())
    }

    fn sense(&self) -> impl IntoIterator<Item = f32> {
        self.state.map(|value| value as f32)
    }
}
