//! Times whole runs against published learners: Stable-Baselines3's DQN, and PQN.

use anyhow::Result;
use qcade::prelude::*;
use qcade::training::{Phase, Request, Setup, Trainer, evaluate};

use self::tasks::acrobot::Acrobot;
use self::tasks::cartpole::Cart;
use self::tasks::mountaincar::MountainCar;
use self::tasks::task::Played;
use crate::{number, peer, print_headings, seconds};

#[path = "../../examples/minatar.rs"]
#[allow(dead_code)]
mod minatar;
#[path = "../tasks/main.rs"]
#[allow(dead_code)]
mod tasks;

const THREADS: usize = 2;

/// As in tasks_sb3.py: a run is tested so often, on so many games, until it has solved its task.
const TESTS: u32 = 50;
const TEST_GAMES: usize = 20;
const FINAL_GAMES: usize = 100;

pub fn tasks() -> Result<()> {
    // Each with the mean return at which Gymnasium counts it as solved.
    let tasks = [
        ("CartPole-v1", Cabinet::of::<Played<Cart>>(), 475.0),
        ("Acrobot-v1", Cabinet::of::<Played<Acrobot>>(), -100.0),
        ("MountainCar-v0", Cabinet::of::<Played<MountainCar>>(), -110.0),
    ];
    print_headings(&["task", "learner", "solved after, s", "sooner", "whole run, s", "shorter", "greedy mean"]);
    for (name, game, threshold) in tasks {
        let theirs = peer("0,1", "tasks_sb3.py", &[name, "1"])?;
        let (solved, whole, mean) =
            (theirs["solved_after"].as_f64(), number(&theirs["seconds"]), number(&theirs["mean"]));
        println!("| {name} | Stable-Baselines3, seed 1 | {} | | {whole:.1} | | {mean:.0} |", time(solved));
        for seed in 1..=5 {
            let ours = train(game, seed, Some(threshold))?;
            let at_least = if solved.is_none() { "over " } else { "" };
            let sooner = ours.solved_after.map(|ours| format!("{at_least}{:.0}x", solved.unwrap_or(whole) / ours));
            let (solved, sooner, shorter) = (time(ours.solved_after), sooner.unwrap_or_default(), whole / ours.seconds);
            println!(
                "| | qcade, seed {seed} | {solved} | {sooner} | {:.2} | {shorter:.0}x | {:.0} |",
                ours.seconds, ours.mean
            );
        }
    }
    Ok(())
}

pub fn minatar() -> Result<()> {
    print_headings(&["MinAtar Breakout", "seconds", "greedy mean"]);
    let theirs = peer("0,1", "minatar_pqn.py", &["10000000", "1"])?;
    println!("| PQN, seed 1 | {:.0} | {:.1} |", number(&theirs["seconds"]), number(&theirs["mean"]));
    for seed in 1..=3 {
        let ours = train(Cabinet::of::<minatar::MinAtar>(), seed, None)?;
        println!("| qcade, seed {seed} | {:.0} | {:.1} |", ours.seconds, ours.mean);
    }
    Ok(())
}

struct Trained {
    seconds: f64,
    solved_after: Option<f64>,
    mean: f64,
}

/// A default run. The clock stops while it is tested against the `threshold`.
fn train(game: Cabinet, seed: u32, threshold: Option<f64>) -> Result<Trained> {
    let request = Request { assignments: vec![format!("seed={seed}")], ..Request::default() };
    let mut trainer = Trainer::new(Setup::new(game, &request)?, THREADS);
    let judged_by = trainer.policy().interface().judged_by;
    let greedy_mean = |setup: Setup, games| evaluate(&setup, games, THREADS, || ()).mean_of(judged_by);
    let (mut spent, mut solved_after) = (0.0, None);
    for test in 1..=TESTS {
        spent += seconds(|| {
            while trainer.phase() != Phase::Done
                && (test == TESTS || trainer.spent() < f64::from(test) / f64::from(TESTS))
            {
                trainer.turn();
            }
        });
        if solved_after.is_none() && threshold.is_some_and(|mark| greedy_mean(trainer.newest(), TEST_GAMES) >= mark) {
            solved_after = Some(spent);
        }
    }
    Ok(Trained { seconds: spent, solved_after, mean: greedy_mean(trainer.best(), FINAL_GAMES) })
}

fn time(seconds: Option<f64>) -> String {
    seconds.map_or("never".into(), |seconds| format!("{seconds:.2}"))
}
