//! The learner's private parts on made-up data, for the benchmarks. Not part of the API.

use std::sync::Arc;

use anyhow::Result;
use candle_core::Module;
use candle_nn::VarBuilder;
use rand::{RngExt, SeedableRng};

use super::dqn::{Online, Update};
use super::replay::{Batch, Horizon, Replay};
use crate::agent::actions::Step;
use crate::agent::observations::Row;
use crate::network::{Adam, Autograd, Blueprint, Dense, Interface, QFunction, Values, keep_candle_on_one_thread};
use crate::random::Random;

/// A network of `widths`, and `count` random rows for it.
pub fn network(widths: &[usize], count: usize) -> (Values, Vec<f32>) {
    with_rows(Arc::new(Dense::new(widths)), count)
}

/// Likewise a candle module, as an `Arcade` runs it.
pub fn module(
    interface: &Interface,
    build: impl Fn(VarBuilder) -> candle_core::Result<Box<dyn Module>> + Send + Sync + 'static,
    count: usize,
) -> Result<(Values, Vec<f32>)> {
    keep_candle_on_one_thread();
    Ok(with_rows(Arc::new(Autograd::new(interface, build)?), count))
}

/// Likewise the built-in convolutional network.
pub fn convolutional(interface: &Interface, hidden: &[usize], count: usize) -> Result<(Values, Vec<f32>)> {
    Ok(with_rows(Blueprint::Convolutional(hidden.into()).build(interface)?, count))
}

fn with_rows(function: Arc<dyn QFunction>, count: usize) -> (Values, Vec<f32>) {
    let mut random = Random::seed_from_u64(0);
    let rows = (0..count * function.inputs()).map(|_| random.random()).collect();
    (Values::untrained(function, &mut random), rows)
}

/// One plain DQN update of `values` on `rows` at each call: target forward, online forward, error,
/// backward, Adam.
pub fn update((values, rows): (Values, Vec<f32>)) -> impl FnMut() {
    let mut online = Online::new(&values, Adam::default(), None);
    let mut update = plain_update(&values, &rows);
    move || {
        update.later_values.clear();
        assert!(online.update(&mut update).is_some());
    }
}

pub(super) fn plain_update(values: &Values, rows: &[f32]) -> Update {
    let steps = rows.len() / values.sensors();
    let mut update = Update { number: 1, learning_rate: 0.001, largest_error: f32::INFINITY, ..Update::default() };
    let batch = &mut update.batch;
    batch.actions = (0..steps).map(|step| step % values.actions()).collect();
    (batch.returns, batch.discounts) = (rows[..steps].into(), vec![0.9; steps]);
    (batch.rows, batch.later) = (rows.into(), rows.into());
    (batch.forbidden, batch.later_forbidden) = (vec![0; steps], vec![0; steps]);
    Update { target: Some(values.clone()), ..update }
}

/// One sample of 128 steps at each call, from a full replay of 64 agents.
pub fn sample(capacity: usize, sensors: usize, lookahead: usize) -> impl FnMut() {
    let row = Row::new(Arc::new(Interface::numbered(sensors, 3)));
    let mut replay = Replay::new(capacity, 64, &row.interface);
    let mut steps = [(); 64].map(|()| Step { seen: row.values.clone(), worth_learning: true, ..Step::default() });
    for count in 0..capacity {
        replay.push(count % 64, &mut steps[count % 64], &row);
    }
    let (mut random, mut batch) = (Random::seed_from_u64(0), Batch::default());
    move || replay.sample(128, Horizon { gamma: 0.99, lookahead, stop_at_random: true }, &mut random, &mut batch)
}
