//! What random play and a good script earn: the two ends of the scale that a learner is put on.

use qcade::prelude::*;
use rand::{RngExt, SeedableRng};

use super::helm::Helm;
use super::lander::Lander;
use super::maze::Maze;
use super::road::Road;
use super::shop::Shop;
use super::task::Task;

const GAMES: u64 = 5000;

/// A task with a good player written by hand.
pub trait Scripted: Task {
    /// The script's action.
    fn script(&self) -> usize;
}

/// The mean returns of every scripted task, in Markdown.
pub fn table() -> String {
    let heading = "| task | random play | script | 90% of the way |\n|---|---|---|---|".to_string();
    [heading, row::<Maze>(), row::<Helm>(), row::<Road>(), row::<Shop>(), row::<Lander>()].join("\n")
}

fn row<T: Scripted>() -> String {
    let random = mean_return::<T>(|_, random| random.random_range(0..T::ACTIONS.len()));
    let script = mean_return::<T>(|task, _| task.script());
    let decimals = if script.abs() < 1.0 { 6 } else { 0 };
    let mark = random + 0.9 * (script - random);
    format!("| `{}` | {random:.decimals$} | {script:.decimals$} | {mark:.decimals$} |", T::NAME)
}

fn mean_return<T: Task>(player: impl Fn(&T, &mut Random) -> usize) -> f64 {
    let mut total = 0.0;
    for seed in 0..GAMES {
        let mut random = Random::seed_from_u64(seed);
        let mut task = T::start(&mut random);
        for _ in 0..T::TIME_LIMIT {
            let (reward, ending) = task.tick(player(&task, &mut random), &mut random);
            total += f64::from(reward);
            if ending.is_some() {
                break;
            }
        }
    }
    total / GAMES as f64
}
