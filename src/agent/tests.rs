//! The learner against known answers, and its fast path against candle's own autograd.

use bevy::prelude::*;
use candle_core::{Device, Tensor, Var};
use candle_nn::{AdamW, Linear, Module, Optimizer, ParamsAdamW};
use rand::SeedableRng;

use super::adam::Adam;
use super::dqn::{Learner, Lesson};
use super::replay::{Batch, Horizon, Replay};
use super::steps::Step;
use super::values::best_action;
use super::*;

fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(actual.len(), expected.len());
    for (index, (a, b)) in actual.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance, "entry {index} is {a}, not {b}");
    }
}

fn numbers(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

/// A corridor of three cells. `on` moves along it and pays 1 at the end; `quit` pays 0.3 at once.
#[derive(Resource, Default)]
struct Corridor(usize);

const CELLS: [[f32; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

fn walk(
    mut cell: ResMut<Corridor>,
    actions: Res<Actions>,
    mut seen: ResMut<Observations>,
    mut rewards: MessageWriter<Reward>,
    mut endings: MessageWriter<GameOver>,
) {
    cell.0 += 1;
    let quits = actions.get(0) == 1;
    if quits || cell.0 == 3 {
        rewards.write(Reward { arena: 0, amount: if quits { 0.3 } else { 1.0 } });
        endings.write(GameOver { arena: 0, ending: Ending::Won("left"), score: Some(0) });
        cell.0 = 0;
    }
    seen.set(0, &CELLS[cell.0]);
}

/// `AgentPlugin` alone in a bare app.
fn corridor(settings: &str) -> App {
    let agent =
        AgentPlugin::new([Sensor::flag("first"), Sensor::flag("second"), Sensor::flag("third")], ["on", "quit"]);
    let common = "gamma = 0.5\nexploration = 1\nlookahead = 1\nupdate_every = 1\nbatch_size = 32\nhidden = [16]\ntarget_sync = 20";
    let mut app = App::new();
    app.add_plugins(agent.with(common).unwrap().with(settings).unwrap())
        .init_resource::<Corridor>()
        .add_systems(FixedUpdate, walk);
    app
}

fn tick(app: &mut App, ticks: usize) {
    for _ in 0..ticks {
        app.world_mut().run_schedule(FixedUpdate);
        app.world_mut().run_schedule(FixedPostUpdate);
    }
}

fn learned(app: &mut App) -> Vec<f32> {
    app.world_mut().resource_mut::<Learning>().brain().online.of(CELLS.as_flattened())
}

#[test]
fn every_kind_of_learner_finds_the_values_worked_out_by_hand() {
    for settings in [
        "",
        "double = false",
        "target_sync = 0",
        "overlap = false",
        "hidden = [20, 20, 20]",
        "learner = 'table'\nlearning_rate = 0.1",
    ] {
        let mut app = corridor(settings);
        tick(&mut app, 3000);
        assert_close(&learned(&mut app), &[0.25, 0.3, 0.5, 0.3, 1.0, 0.3], 0.02);
    }
}

#[test]
fn monte_carlo_finds_the_values_of_the_random_play_that_it_saw() {
    let mut app = corridor("lookahead = 1000\nlearner = 'table'\nlearning_rate = 0.001");
    tick(&mut app, 8000);
    // The last cell is worth (1 + 0.3) / 2 to a random player, and the middle one (0.325 + 0.3) / 2.
    assert_close(&learned(&mut app), &[0.156, 0.3, 0.325, 0.3, 1.0, 0.3], 0.02);
}

#[test]
fn advantage_learning_keeps_the_best_values_and_widens_the_gaps() {
    let mut app = corridor("advantage = 0.5\nlearner = 'table'\nlearning_rate = 0.1");
    tick(&mut app, 2000);
    assert_close(&learned(&mut app), &[0.2, 0.3, 0.5, 0.1, 1.0, -0.4], 0.01);
}

#[test]
fn a_changed_learning_rate_changes_the_very_next_update() {
    let change = |rate: f64| {
        let mut app = corridor("");
        tick(&mut app, 50);
        let before = learned(&mut app);
        app.world_mut().resource_mut::<Config>().set("learning_rate", rate).unwrap();
        tick(&mut app, 1);
        learned(&mut app).iter().zip(before).map(|(after, before)| (after - before).abs()).sum::<f32>()
    };
    let ratio = change(0.001) / change(0.0001);
    assert!((9.5..10.5).contains(&ratio), "ten times the rate moved the values {ratio} times as far");
}

#[test]
fn without_exploration_the_move_is_the_highest_value_even_if_marked_fatal() {
    let mut app = corridor("exploration = 0\nexplore_by = 'careful'\nupdate_every = 0");
    for (cell, row) in CELLS.iter().enumerate() {
        let best = best_action(&learned(&mut app)[2 * cell..][..2]);
        let mut seen = app.world_mut().resource_mut::<Observations>();
        seen.set(0, row);
        seen.mark_fatal(0, best);
        app.world_mut().run_schedule(FixedPostUpdate);
        assert_eq!(app.world().resource::<Actions>().get(0), best);
    }
}

#[test]
fn softmax_exploration_follows_the_values_and_never_overflows() {
    let mut random = Random::seed_from_u64(1);
    let draws =
        (0..10_000).map(|_| super::acting::explore(ExploreBy::Softmax, &[1000.0, 1000.0 + 3f32.ln()], 0, &mut random));
    assert!((7300..7700).contains(&draws.sum::<usize>()));
}

#[test]
fn values_that_stop_being_finite_are_put_back() {
    let mut app = corridor("replay = 16");
    tick(&mut app, 1500);
    app.world_mut().write_message(Reward { arena: 0, amount: f32::NAN });
    tick(&mut app, 3000);
    assert!(app.world().resource::<Learning>().recoveries > 0);
    assert_close(&learned(&mut app), &[0.25, 0.3, 0.5, 0.3, 1.0, 0.3], 0.1);
}

/// The batch for the first of three steps that pay 1, 2 and 4, of which the last has `ending`.
fn return_of_first_step(ending: Option<Ending>, lookahead: usize) -> (f32, f32, f32) {
    let mut replay = Replay::new(16, 1, 1);
    let mut push = |position: f32, reward: f32, ending: Option<Ending>| {
        let game_over = ending.map(|ending| GameOver { arena: 0, ending, score: None });
        replay.push(
            0,
            &Step { seen: vec![position], reward, game_over, worth_learning: true, ..default() },
            &[position + 1.0],
        )
    };
    // Enough earlier games that the three steps lie across the end of the ring.
    (0..16).for_each(|_| _ = push(50.0, 9.0, Some(Ending::Lost(""))));
    let first = push(0.0, 1.0, None);
    push(1.0, 2.0, None);
    push(2.0, 4.0, ending);
    if ending.is_some() {
        push(90.0, 9.0, None);
    }
    let mut batch = Batch::default();
    replay.gather([first].into_iter(), 1, Horizon { gamma: 0.5, lookahead }, &mut batch);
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
fn overwritten_steps_and_skipped_ones_that_end_nothing_are_never_sampled() {
    let mut replay = Replay::new(16, 1, 1);
    for position in 0..100u8 {
        let game_over = (position == 91).then_some(GameOver { arena: 0, ending: Ending::Won(""), score: None });
        let step = Step { seen: vec![position.into()], worth_learning: position % 2 == 0, game_over, ..default() };
        replay.push(0, &step, &[f32::from(position + 1)]);
    }
    let mut batch = Batch::default();
    replay.sample(500, Horizon { gamma: 1.0, lookahead: 1 }, &mut Random::seed_from_u64(1), &mut batch);
    batch.rows.sort_by(f32::total_cmp);
    batch.rows.dedup();
    assert_eq!(batch.rows, [84.0, 86.0, 88.0, 90.0, 91.0, 92.0, 94.0, 96.0, 98.0]);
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
        let (Values::Network(network), rows) = drills::network(widths, batch) else { unreachable!() };
        let actions: Vec<usize> = (0..batch).map(|step| step % widths[widths.len() - 1]).collect();
        let goals = rows[..batch].to_vec();

        let variables =
            |layer: &Linear| [layer.weight(), layer.bias().unwrap()].map(|tensor| Var::from_tensor(tensor).unwrap());
        let stock: Vec<[Var; 2]> = network.to_layers().unwrap().iter().map(variables).collect();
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

        let mut gradient = vec![0.0; network.plan().parameters()];
        let slope = |step: usize, values: &[f32]| 2.0 * (values[actions[step]] - goals[step]) / batch as f32;
        network.read(|parameters| network.plan().add_gradient(parameters, &rows, &actions, slope, &mut gradient));
        let expected = loss().backward().unwrap();
        for (ours, [weight, bias]) in network.with(gradient).to_layers().unwrap().iter().zip(&stock) {
            assert_close(&numbers(ours.weight()), &numbers(expected.get(weight).unwrap()), 1e-5);
            assert_close(&numbers(ours.bias().unwrap()), &numbers(expected.get(bias).unwrap()), 1e-5);
        }

        let mut learner = Learner::new(&Values::Network(network), Adam::default());
        let mut lesson = Lesson { learning_rate: 0.001, ..default() };
        (lesson.batch.rows, lesson.batch.later, lesson.batch.actions) = (rows.clone(), rows.clone(), actions.clone());
        (lesson.batch.returns, lesson.batch.discounts) = (goals.clone(), vec![0.0; batch]);
        let mut adam = AdamW::new(stock.concat(), ParamsAdamW { weight_decay: 0.0, ..default() }).unwrap();
        for _ in 0..5 {
            assert_close(&[learner.update(&mut lesson).unwrap()], &numbers(&loss()), 1e-4);
            adam.backward_step(&loss()).unwrap();
        }
        assert_close(&learner.online.of(&rows), &numbers(&forward()), 1e-4);
    }
}

#[test]
fn a_rows_values_do_not_depend_on_the_batch_around_it() {
    for (widths, batch) in SHAPES {
        let (values, rows) = drills::network(widths, batch);
        assert_eq!(values.of(&rows), rows.chunks(widths[0]).flat_map(|row| values.of(row)).collect::<Vec<_>>());
    }
}
