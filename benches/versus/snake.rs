//! Times the whole loop on Snake, and a run from launch to exit.

use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use qcade::games::snake::Snake;
use qcade::prelude::*;
use qcade::training::{Request, Setup, Trainer};

use crate::{json, number, peer, print_headings, seconds};

/// The work that snake_jax.py does.
const SAME_WORK: &str = "sensors=tutorial arenas=64 hidden=[64,64] batch_size=128 update_every=64 lookahead=1 double=false \
    advantage=0 target_sync=100 replay=131072 gamma=0.9 learning_rate={budget=[[0,1e-3],[1,1e-5]]} eval_games=0 steps=3200000";

pub fn whole_loop() -> Result<()> {
    let request = Request {
        preset: Some("quick".into()),
        assignments: SAME_WORK.split_whitespace().map(String::from).collect(),
        ..Request::default()
    };
    let setup = Setup::new(Cabinet::of::<Snake>(), &request)?;
    print_headings(&["round", "snake_jax.py, steps/s", "qcade, 1 thread", "qcade, 2 threads", "ratio"]);
    for round in 1..=3 {
        let jax = number(&peer("0,1", "snake_jax.py", &["3200000"])?["steps_per_second"]);
        let [one, two] = [1, 2].map(|threads| 3.2e6 / seconds(|| drop(Trainer::new(setup.clone(), threads).run())));
        println!("| {round} | {jax:.0} | {one:.0} | {two:.0} | {:.1}x |", two / jax);
    }
    Ok(())
}

pub fn launch() -> Result<()> {
    print_headings(&["seed", "`qcade train snake --preset quick`, launch to exit, s", "greedy mean of 1,000 games"]);
    for seed in ["1", "2", "3", "4", "5"] {
        let out = tempfile::tempdir()?;
        let qcade = || Command::new(env!("CARGO_BIN_EXE_qcade"));
        let start = Instant::now();
        json(qcade().args(["train", "snake", "--json", "--preset", "quick", "--seed", seed, "--out"]).arg(out.path()))?;
        let time = start.elapsed().as_secs_f64();
        let result = json(qcade().args(["eval", "snake", "--json", "--games", "1000", "--model"]).arg(out.path()))?;
        println!("| {seed} | {time:.2} | {:.1} |", number(&result["mean"]));
    }
    Ok(())
}
