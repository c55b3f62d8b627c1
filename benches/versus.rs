//! Prints qcade beside its peers, all measured in this one run: `cargo bench --bench versus`.
//!
//! It needs Linux's `taskset`, and a Python with benches/peers/requirements.txt, named by `PYTHON`.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use pulp::{Arch, Simd, WithSimd};
use qcade::agent::workloads;
use qcade::games::snake::Snake;
use qcade::prelude::*;
use qcade::training::{Request, Setup, Trainer, evaluate};
use serde_json::Value;

#[path = "../examples/cartpole.rs"]
#[allow(dead_code)]
mod cartpole;

const SHAPES: [(&[usize], usize); 9] = [
    (&[11, 256, 3], 1),
    (&[11, 256, 3], 1000),
    (&[5, 10, 3], 256),
    (&[64, 64, 64, 3], 128),
    (&[64, 128, 128, 3], 128),
    (&[128, 256, 256, 3], 256),
    (&[20, 100, 50, 100, 50, 4], 32),
    (&[64, 512, 512, 3], 8),
    (&[8, 32, 32, 2], 4096),
];

/// The work that snake_jax.py does.
const SAME_WORK: &str = "sensors=tutorial arenas=64 hidden=[64,64] batch_size=128 update_every=64 lookahead=1 double=false \
    advantage=0 target_sync=100 replay=131072 gamma=0.9 learning_rate={budget=[[0,1e-3],[1,1e-5]]} eval_games=0 steps=3200000";

fn main() -> Result<()> {
    updates()?;
    whole_loop()?;
    launch()?;
    pole()
}

fn updates() -> Result<()> {
    let peak = Arch::new().dispatch(Peak);
    println!(
        "| layers, batch | qcade, µs | JAX, µs | PyTorch, µs | against JAX | against PyTorch | of peak |\n|---|---|---|---|---|---|---|"
    );
    let mut ratios = [1.0, 1.0];
    for (widths, batch) in SHAPES {
        let mut update = workloads::update(workloads::network(widths, batch));
        let ours = (0..6).map(|_| seconds(|| (0..100).for_each(|_| update())) * 1e4).fold(f64::MAX, f64::min);
        let names: Vec<String> = widths.iter().map(ToString::to_string).collect();
        let time = |library| {
            anyhow::Ok(
                peer("0", "update.py", &[library, &names.join(","), &batch.to_string()])?["microseconds"]
                    .as_f64()
                    .unwrap_or(f64::NAN),
            )
        };
        let (jax, torch) = (time("jax")?, time("torch")?);
        ratios = [ratios[0] * jax / ours, ratios[1] * torch / ours];
        let share = 100.0 * operations(widths, batch) / (ours * 1e-6) / peak;
        println!(
            "| {}, {batch} | {ours:.1} | {jax:.1} | {torch:.0} | {:.1}x | {:.1}x | {share:.0}% |",
            names.join("-"),
            jax / ours,
            torch / ours
        );
    }
    let [jax, torch] = ratios.map(|product| product.powf(1.0 / SHAPES.len() as f64));
    println!("| geometric mean | | | | {jax:.1}x | {torch:.1}x | |\n\nThe core's peak is {:.0} GFLOP/s.\n", peak / 1e9);
    Ok(())
}

fn whole_loop() -> Result<()> {
    let request = Request {
        preset: Some("quick".into()),
        assignments: SAME_WORK.split_whitespace().map(String::from).collect(),
        ..Request::default()
    };
    let setup = Setup::new(Cabinet::of::<Snake>(), &request)?;
    println!("| round | snake_jax.py, steps/s | qcade, 1 thread | qcade, 2 threads | ratio |\n|---|---|---|---|---|");
    for round in 1..=3 {
        let jax = peer("0,1", "snake_jax.py", &["3200000"])?["steps_per_second"].as_f64().unwrap_or(f64::NAN);
        let [one, two] = [1, 2].map(|threads| 3.2e6 / seconds(|| drop(Trainer::new(setup.clone(), threads).run())));
        println!("| {round} | {jax:.0} | {one:.0} | {two:.0} | {:.1}x |", two / jax);
    }
    Ok(())
}

fn launch() -> Result<()> {
    println!(
        "\n| seed | `qcade train snake --preset quick`, launch to exit, s | greedy mean of 1,000 games |\n|---|---|---|"
    );
    for seed in ["1", "2", "3", "4", "5"] {
        let out = tempfile::tempdir()?;
        let qcade = || Command::new(env!("CARGO_BIN_EXE_qcade"));
        let start = Instant::now();
        json(qcade().args(["train", "snake", "--json", "--preset", "quick", "--seed", seed, "--out"]).arg(out.path()))?;
        let time = start.elapsed().as_secs_f64();
        let result = json(qcade().args(["eval", "snake", "--json", "--games", "1000", "--model"]).arg(out.path()))?;
        println!("| {seed} | {time:.2} | {:.1} |", result["mean"].as_f64().unwrap_or(f64::NAN));
    }
    Ok(())
}

fn pole() -> Result<()> {
    let theirs = peer("0,1", "cartpole_sb3.py", &["1"])?;
    let their_time = theirs["seconds"].as_f64().unwrap_or(f64::NAN);
    println!(
        "\n| CartPole | seconds | greedy mean | ratio |\n|---|---|---|---|\n| Stable-Baselines3, seed 1 | {their_time:.1} | {} | |",
        theirs["mean"]
    );
    for seed in 1..=5 {
        let request = Request { assignments: vec![format!("seed={seed}")], ..Request::default() };
        let start = Instant::now();
        let mut trainer = Trainer::new(Setup::new(Cabinet::of::<cartpole::CartPole>(), &request)?, 2);
        trainer.run()?;
        let time = start.elapsed().as_secs_f64();
        println!(
            "| qcade, seed {seed} | {time:.2} | {:.0} | {:.0}x |",
            evaluate(&trainer.best(), 100, 2, || ()).mean(),
            their_time / time
        );
    }
    Ok(())
}

fn peer(cores: &str, script: &str, args: &[&str]) -> Result<Value> {
    let python = std::env::var("PYTHON").unwrap_or("python3".into());
    json(Command::new("taskset").args(["-c", cores, &python, &format!("benches/peers/{script}")]).args(args))
}

fn json(command: &mut Command) -> Result<Value> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// The multiplications and additions that an update needs: two passes forward, the weights'
/// gradients, and the inputs' gradients but the first layer's. Backward, only one output counts.
fn operations(widths: &[usize], batch: usize) -> f64 {
    let sizes: Vec<usize> = widths.windows(2).map(|pair| pair[0] * pair[1]).collect();
    let (all, hidden) = (sizes.iter().sum::<usize>(), sizes[..sizes.len() - 1].iter().sum::<usize>());
    2.0 * batch as f64 * (2 * all + 2 * hidden - sizes[0] + 2 * widths[widths.len() - 2]) as f64
}

/// Measures the core's operations a second on multiply-adds that never touch memory.
struct Peak;

impl WithSimd for Peak {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        const ROUNDS: usize = 100_000_000;
        let half = simd.splat_f32s(std::hint::black_box(0.5));
        let mut sums = std::hint::black_box([half; 12]);
        let start = Instant::now();
        for _ in 0..ROUNDS {
            for sum in &mut sums {
                *sum = simd.mul_add_e_f32s(*sum, half, half);
            }
        }
        let sums = std::hint::black_box(sums);
        (2 * ROUNDS * sums.len() * S::F32_LANES) as f64 / start.elapsed().as_secs_f64()
    }
}
