//! Others' games against traces of the originals, and the tasks against their stated baselines.

use bevy::math::DVec4;
use bevy::prelude::*;
use qcade::prelude::*;
use qcade::training::Sandbox;

use crate::product::{fixture, setup};

#[path = "../../benches/tasks/main.rs"]
#[allow(dead_code)]
pub mod program;

#[path = "../../examples/minatar.rs"]
#[allow(dead_code)]
mod minatar;

use program::acrobot::Acrobot;
use program::cartpole::{Cart, example};
use program::mountaincar::MountainCar;
use program::task::Played;

/// An action, its reward, the ending and the sensors after it. A game's first line has only its state.
type Line = (Option<usize>, f32, String, Vec<f64>);

/// Plays the games in `G`'s trace from the states that `start` makes, and hands `check` each tick.
fn replay<G: Game, C: Component>(start: impl Fn(&[f64]) -> C, check: impl Fn(&mut Sandbox, f32, &Line)) {
    let path = fixture(&format!("traces/{}.csv", G::NAME));
    let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_path(path).unwrap();
    let lines: Vec<Line> = reader.deserialize().map(Result::unwrap).collect();
    assert!(lines.len() > 500);
    for lines in lines.chunk_by(|_, next| next.0.is_some()) {
        let mut game = Sandbox::new(&setup::<G>("default", ""), 1);
        let arena = game.world().query_filtered::<Entity, With<Arena>>().single(game.world()).unwrap();
        game.world().entity_mut(arena).insert(start(&lines[0].3));
        for line in &lines[1..] {
            let (reward, ending) = game.tick(line.0.unwrap());
            let ending = ending.map_or("", |ending| if matches!(ending, Ending::Cut(_)) { "cut" } else { "end" });
            assert_eq!(ending, line.2, "{line:?}");
            check(&mut game, reward, line);
        }
    }
}

fn same_reward_and_sensors(game: &mut Sandbox, reward: f32, line: &Line) {
    let sensors = game.sensors();
    assert_eq!((reward, sensors.len()), (line.1, line.3.len()));
    let close = |(&ours, theirs): (&f32, &f64)| (f64::from(ours) - theirs).abs() < 1e-5;
    assert!(sensors.iter().zip(&line.3).all(close), "{sensors:?} against {line:?}");
}

fn cart(state: &[f64]) -> Cart {
    Cart { state: state.try_into().unwrap() }
}

#[test]
fn cartpole_follows_gymnasium_as_a_task_and_as_an_example() {
    replay::<Played<Cart>, _>(cart, same_reward_and_sensors);
    replay::<example::CartPole, _>(cart, |game, _, line| {
        assert!((game.get::<Cart>().state[0] - line.3[0]).abs() < 1e-5)
    });
}

#[test]
fn acrobot_follows_gymnasium() {
    replay::<Played<Acrobot>, _>(|state| Acrobot { state: DVec4::from_slice(state) }, same_reward_and_sensors);
}

#[test]
fn mountaincar_follows_gymnasium() {
    let car = |state: &[f64]| MountainCar { position: state[0], velocity: state[1] };
    replay::<Played<MountainCar>, _>(car, same_reward_and_sensors);
}

#[test]
fn minatar_follows_gymnax() {
    replay::<minatar::MinAtar, _>(
        |state| minatar::Screen::served(state[0] == 0.0),
        |game, reward, line| {
            let lit =
                game.sensors().iter().zip(0..).filter(|&(&cell, _)| cell == 1.0).map(|(_, index)| f64::from(index));
            assert_eq!((reward, &lit.collect()), (line.1, &line.3));
        },
    );
}

#[test]
fn a_change_of_units_reaches_every_input_and_reward() {
    let [mut plain, mut scaled] = ["", "input_scale=1000 input_offset=500 reward_scale=0.001"]
        .map(|units| Sandbox::new(&setup::<Played<Acrobot>>("default", units), 1));
    assert_eq!([plain.tick(0).0, scaled.tick(0).0], [-1.0, -0.001]);
    let expected: Vec<f32> = plain.sensors().iter().map(|value| value * 1000.0 + 500.0).collect();
    assert_eq!(scaled.sensors(), expected);
}

#[test]
fn the_stated_baselines_are_what_the_tasks_give() {
    let table = program::baselines::table();
    assert!(include_str!("../../benches/tasks/README.md").contains(&table), "{table}");
}
