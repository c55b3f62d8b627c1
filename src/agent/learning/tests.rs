//! The replay's returns, the update's target, and the fused network against candle's own autograd.

use std::sync::Arc;

use bevy::prelude::default;
use candle_core::{Device, Tensor, Var};
use candle_nn::{AdamW, Linear, Module, Optimizer, ParamsAdamW};
use rand::SeedableRng;

use super::dqn::Online;
use super::replay::{Batch, Horizon, Replay};
use super::workloads;
use crate::agent::actions::Step;
use crate::agent::observations::Row;
use crate::agent::tests::assert_close;
use crate::agent::{Ending, GameOver, Interface, Random, Sensor};
use crate::network::{Adam, Blueprint, Values};

fn numbers(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

/// One agent that walks along a line, into a replay of 16 steps.
struct Walk {
    replay: Replay,
    step: Step,
}

impl Walk {
    fn new() -> Self {
        Self {
            replay: Replay::new(16, 1, &Interface::numbered(1, 1)),
            step: Step { worth_learning: true, ..default() },
        }
    }

    fn step(&mut self, position: f32, reward: f32, ending: Option<Ending>) -> usize {
        let game_over = ending.map(|ending| GameOver { arena: 0, ending, score: None });
        (self.step.seen, self.step.reward, self.step.game_over) = (vec![position], reward, game_over);
        let now = Row { values: vec![position + 1.0], ..Row::new(Arc::new(Interface::numbered(1, 1))) };
        let slot = self.replay.push(0, &mut self.step, &now);
        self.step.stored.take_if(|_| ending.is_some());
        slot
    }
}

/// The batch for the first of three steps that pay 1, 2 and 4, of which the last has `ending`.
fn return_of_first_step(ending: Option<Ending>, lookahead: usize) -> (f32, f32, f32) {
    let mut walk = Walk::new();
    // Enough earlier games that the three steps lie across the end of the ring.
    (0..30).for_each(|_| _ = walk.step(50.0, 9.0, Some(Ending::Lost(""))));
    let first = walk.step(0.0, 1.0, None);
    walk.step(1.0, 2.0, None);
    walk.step(2.0, 4.0, ending);
    if ending.is_some() {
        walk.step(90.0, 9.0, None);
    }
    let mut batch = Batch::default();
    walk.replay.gather([first].into_iter(), 1, Horizon { gamma: 0.5, lookahead, stop_at_random: true }, &mut batch);
    (batch.returns[0], batch.discounts[0], batch.later[0])
}

#[test]
fn a_return_stops_at_the_lookahead_the_present_or_the_ending_and_only_a_cut_bootstraps() {
    assert_eq!(return_of_first_step(None, 2), (2.0, 0.25, 2.0));
    assert_eq!(return_of_first_step(None, 9), (3.0, 0.125, 3.0));
    assert_eq!(return_of_first_step(Some(Ending::Cut("")), 9), (3.0, 0.125, 3.0));
    for ending in [Ending::Lost(""), Ending::Won("")] {
        let (sum, discount, _) = return_of_first_step(Some(ending), 9);
        assert_eq!((sum, discount), (3.0, 0.0));
    }
}

#[test]
fn a_return_can_stop_before_a_random_move() {
    let mut walk = Walk::new();
    let slots = [true, false, true].map(|random| {
        walk.step.random = random;
        walk.step(0.0, 1.0, None)
    });
    let sums = [true, false].map(|stop_at_random| {
        let mut batch = Batch::default();
        walk.replay.gather(slots.into_iter(), 3, Horizon { gamma: 1.0, lookahead: 9, stop_at_random }, &mut batch);
        batch.returns
    });
    assert_eq!(sums, [[2.0, 1.0, 1.0], [3.0, 2.0, 1.0]]);
}

#[test]
fn overwritten_steps_and_skipped_ones_that_end_nothing_are_never_sampled() {
    let mut walk = Walk::new();
    for position in 0..100u8 {
        walk.step.worth_learning = position % 2 == 0;
        walk.step(position.into(), 0.0, (position == 91).then_some(Ending::Won("")));
    }
    let mut batch = Batch::default();
    walk.replay.sample(
        500,
        Horizon { gamma: 1.0, lookahead: 1, stop_at_random: true },
        &mut Random::seed_from_u64(1),
        &mut batch,
    );
    batch.rows.sort_by(f32::total_cmp);
    batch.rows.dedup();
    assert_eq!(batch.rows, [80.0, 82.0, 84.0, 86.0, 88.0, 90.0, 91.0, 92.0, 94.0, 96.0, 98.0]);
}

#[test]
fn a_grid_comes_back_from_the_replay_to_within_a_level_and_one_out_of_range_is_found() {
    let sensors = vec!["x".into(), Sensor::grid("picture", ["grey"], 1, 3).up_to(2.0), "y".into()];
    let row = Row::new(Arc::new(Interface { sensors, ..Interface::numbered(0, 1) }));
    let (mut replay, mut batch) = (Replay::new(16, 1, &row.interface), Batch::default());
    let seen = vec![-1234.5, 0.0, 0.7, 2.0, 1e9];
    let slot = replay.push(0, &mut Step { seen: seen.clone(), worth_learning: true, ..default() }, &row);
    replay.gather([slot].into_iter(), 1, Horizon { gamma: 1.0, lookahead: 1, stop_at_random: true }, &mut batch);
    assert_close(&batch.rows, &seen, 1.0 / 255.0);
    assert_eq!(replay.outside, None);
    replay.push(0, &mut Step { seen: vec![0.0, 0.0, 2.1, 0.0, 0.0], ..default() }, &row);
    assert_eq!(replay.outside, Some(1));
}

/// The Bellman target of a step that pays nothing, where the two networks disagree on what follows.
fn target(double: bool, later_forbidden: u64) -> f32 {
    let table =
        Values::untrained(Blueprint::Table.build(&Interface::numbered(1, 3)).unwrap(), &mut Random::seed_from_u64(1));
    let [online, target] = [[1.0, 9.0, 2.0], [30.0, 20.0, 10.0]].map(|row| table.with(row.repeat(2)));
    let mut update = workloads::plain_update(&target, &[0.0]);
    (update.double, update.batch.later_forbidden[0], update.trace) = (double, later_forbidden, Some(default()));
    Online::new(&online, Adam::default(), None).update(&mut update).unwrap();
    update.trace.unwrap().target
}

#[test]
fn double_dqn_picks_by_the_online_network_and_values_by_the_target_network() {
    assert_close(&[target(false, 0), target(true, 0)], &[0.9 * 30.0, 0.9 * 20.0], 1e-5);
}

#[test]
fn a_target_never_counts_on_a_forbidden_action() {
    assert_close(&[target(false, 0b001), target(true, 0b010)], &[0.9 * 20.0, 0.9 * 10.0], 1e-5);
}

/// Shapes that meet every size of tile, padded rows, and more than one chunk.
const SHAPES: [(&[usize], usize); 6] = [
    (&[5, 10, 3], 256),
    (&[11, 256, 3], 1),
    (&[66, 64, 64, 3], 131),
    (&[3, 17, 130, 40, 9, 1], 23),
    (&[1, 1, 2], 8),
    (&[7, 48, 16, 7], 5),
];

#[test]
fn the_fused_network_matches_stock_candle_in_values_and_gradients_and_adam_steps() {
    for (widths, batch) in SHAPES {
        let (network, rows) = workloads::network(widths, batch);
        let mut update = workloads::plain_update(&network, &rows);
        update.batch.discounts.fill(0.0);
        let (actions, goals) = (update.batch.actions.clone(), update.batch.returns.clone());

        let layers = |values: &Values| {
            let tensors = values.to_tensors().unwrap();
            let layer = |layer: usize| ["weight", "bias"].map(|part| tensors[&format!("{}.{part}", 2 * layer)].clone());
            (0..widths.len() - 1).map(layer).collect::<Vec<_>>()
        };
        let stock: Vec<[Var; 2]> =
            layers(&network).iter().map(|layer| layer.each_ref().map(|part| Var::from_tensor(part).unwrap())).collect();
        let input = Tensor::from_slice(&rows, (batch, widths[0]), &Device::Cpu).unwrap();
        let forward = || {
            stock.iter().enumerate().fold(input.clone(), |x, (index, [weight, bias])| {
                let x = if index == 0 { x } else { x.relu().unwrap() };
                Linear::new(weight.as_tensor().clone(), Some(bias.as_tensor().clone())).forward(&x).unwrap()
            })
        };
        let loss = || {
            let taken = Tensor::from_iter(actions.iter().map(|&action| action as u32), &Device::Cpu)
                .unwrap()
                .unsqueeze(1)
                .unwrap();
            let goals = Tensor::from_slice(&goals, (batch, 1), &Device::Cpu).unwrap();
            candle_nn::loss::mse(&forward().gather(&taken, 1).unwrap(), &goals).unwrap()
        };
        assert_close(&numbers(&network.forward(&input).unwrap()), &numbers(&forward()), 1e-5);

        let mut gradient = vec![0.0; network.parameters.tensor().elem_count()];
        let mut slope =
            |step: usize, values: &[f32]| (actions[step], 2.0 * (values[actions[step]] - goals[step]) / batch as f32);
        network.function().add_gradient(&network.parameters, &rows, &mut slope, &mut gradient);
        let expected = loss().backward().unwrap();
        for (ours, theirs) in layers(&network.with(gradient)).concat().iter().zip(stock.concat()) {
            assert_close(&numbers(ours), &numbers(expected.get(&theirs).unwrap()), 1e-5);
        }

        let mut online = Online::new(&network, Adam::default(), None);
        let mut adam = AdamW::new(stock.concat(), ParamsAdamW { weight_decay: 0.0, ..default() }).unwrap();
        for _ in 0..5 {
            assert_close(&[online.update(&mut update).unwrap()], &numbers(&loss()), 1e-4);
            adam.backward_step(&loss()).unwrap();
        }
        assert_close(&online.values.of(&rows), &numbers(&forward()), 1e-4);
    }
}

#[test]
fn a_rows_values_do_not_depend_on_the_batch_around_it() {
    for (widths, batch) in SHAPES {
        let (values, rows) = workloads::network(widths, batch);
        assert_eq!(values.of(&rows), rows.chunks(widths[0]).flat_map(|row| values.of(row)).collect::<Vec<_>>());
    }
}
