//! The learner's private parts on made-up data, for the benchmarks. Not part of the API.

use rand::{RngExt, SeedableRng};

use super::adam::Adam;
use super::dqn::{Learner, Lesson};
use super::replay::{Batch, Horizon, Replay};
use super::steps::Step;
use super::{Network, Random, Values};

/// A network of `widths`, and `count` random rows for it.
pub fn network(widths: &[usize], count: usize) -> (Values, Vec<f32>) {
    let mut random = Random::seed_from_u64(0);
    let rows = (0..count * widths[0]).map(|_| random.random()).collect();
    (Values::Network(Network::random(widths, &mut random)), rows)
}

/// One plain DQN update at each call: target forward, online forward, error, backward, Adam.
pub fn update(widths: &[usize], batch: usize) -> impl FnMut() + use<> {
    let (values, rows) = network(widths, batch);
    let mut learner = Learner::new(&values, Adam::default());
    let mut lesson = Lesson { learning_rate: 0.001, ..Lesson::default() };
    lesson.batch.actions = (0..batch).map(|step| step % values.actions()).collect();
    lesson.batch.returns = rows[..batch].to_vec();
    lesson.batch.discounts = vec![0.9; batch];
    (lesson.batch.later, lesson.batch.rows, lesson.target) = (rows.clone(), rows, Some(values));
    move || {
        lesson.later_values.clear();
        assert!(learner.update(&mut lesson).is_some());
    }
}

/// One sample of 128 steps at each call, from a full replay of 64 arenas.
pub fn sample(capacity: usize, sensors: usize, lookahead: usize) -> impl FnMut() {
    let mut replay = Replay::new(capacity, 64, sensors);
    let step = Step { seen: vec![1.0; sensors], worth_learning: true, ..Step::default() };
    for count in 0..capacity {
        replay.push(count % 64, &step, &step.seen);
    }
    let (mut random, mut batch) = (Random::seed_from_u64(0), Batch::default());
    move || replay.sample(128, Horizon { gamma: 0.99, lookahead }, &mut random, &mut batch)
}
