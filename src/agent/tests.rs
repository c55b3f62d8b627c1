//! Policies in a bare app, against answers that were worked out by hand.

use bevy::prelude::*;
use rand::SeedableRng;

use super::*;
use crate::network::best_action;

#[track_caller]
pub(super) fn assert_close(actual: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(actual.len(), expected.len());
    for (index, (a, b)) in actual.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance, "entry {index} is {a}, not {b}");
    }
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
    let common = "gamma = 0.5\nexploration = 1\nlookahead = 1\nupdate_every = 1\nbatch_size = 32\nhidden = [16]\ntarget_sync = 20
        learning_rate = 0.001\nadvantage = 0\nexplore_by = 'uniform'";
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

fn policy(app: &mut App) -> &mut Policy {
    &mut app.world_mut().resource_mut::<Policies>().into_inner()[0]
}

fn learned(app: &mut App) -> Vec<f32> {
    policy(app).checkpoint().learned.values.of(CELLS.as_flattened())
}

#[test]
fn every_kind_of_learner_finds_the_values_worked_out_by_hand() {
    for settings in [
        "",
        "double = false",
        "target_sync = 0",
        "overlap = false",
        "scale = false",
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
    let mut app = corridor("lookahead = 1000\nstop_at_random = false\nlearner = 'table'\nlearning_rate = 0.001");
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
    let change = |rate: f32| {
        let mut app = corridor("scale = false");
        tick(&mut app, 50);
        let before = learned(&mut app);
        policy(&mut app).settings.learning_rate = rate;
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
        let best = best_action(&learned(&mut app)[2 * cell..][..2], 0);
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
    let draws = (0..10_000)
        .map(|_| super::acting::random_action(ExploreBy::Softmax, &[1000.0, 1000.0 + 3f32.ln()], 0, 0, &mut random));
    assert!((7300..7700).contains(&draws.sum::<usize>()));
}

#[test]
fn values_that_stop_being_finite_are_put_back() {
    let mut app = corridor("replay = 16\nscale = false\nhuber = 0");
    tick(&mut app, 1500);
    app.world_mut().write_message(Reward { arena: 0, amount: f32::MAX });
    tick(&mut app, 3000);
    assert!(policy(&mut app).recoveries() > 0);
    assert_close(&learned(&mut app), &[0.25, 0.3, 0.5, 0.3, 1.0, 0.3], 0.1);
}

#[test]
fn one_huge_reward_leaves_the_values_as_they_were() {
    let mut app = corridor("");
    tick(&mut app, 2000);
    app.world_mut().write_message(Reward { arena: 0, amount: 1e9 });
    tick(&mut app, 1000);
    assert_close(&learned(&mut app), &[0.25, 0.3, 0.5, 0.3, 1.0, 0.3], 0.05);
}

#[test]
fn a_watched_update_shows_the_numbers_that_it_used() {
    let mut app = corridor("overlap = false\nlookahead = 2\nadvantage = 0.5\ntarget_sync = 0\nscale = false");
    policy(&mut app).watch_updates(true);
    tick(&mut app, 20);
    for _ in 0..50 {
        let before = policy(&mut app).values().clone();
        tick(&mut app, 1);
        let (after, trace) = (policy(&mut app).values().clone(), policy(&mut app).last_update().unwrap().clone());
        assert_eq!((&before.of(&trace.row), &after.of(&trace.row)), (&trace.before, &trace.after));
        assert_eq!(before.of(&trace.later_row), trace.later_values);
        let rewards = trace.rewards.iter().rev().fold(0.0, |sum, reward| reward + trace.gamma * sum);
        let target = rewards + trace.discount * trace.later_values[trace.later_action] - trace.lowered_by;
        assert_close(&[trace.target], &[target], 1e-6);
    }
}
