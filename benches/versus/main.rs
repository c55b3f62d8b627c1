//! Prints qcade beside its peers, all measured in this one run: `cargo bench --bench versus [-- SECTION...]`.
//!
//! It needs Linux's `taskset`, and a Python with benches/peers/requirements.txt, named by `PYTHON`.

mod learning;
mod modules;
mod snake;
mod updates;

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

const SECTIONS: [(&str, fn() -> Result<()>); 6] = [
    ("modules", modules::print),
    ("updates", updates::print),
    ("loop", snake::whole_loop),
    ("launch", snake::launch),
    ("tasks", learning::tasks),
    ("minatar", learning::minatar),
];

fn main() -> Result<()> {
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names = SECTIONS.map(|(name, _)| name);
    for name in &chosen {
        ensure!(names.contains(&name.as_str()), "there is no section `{name}`: the sections are {}", names.join(", "));
    }
    for (name, print) in SECTIONS {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            print()?;
            println!();
        }
    }
    Ok(())
}

/// Starts a Markdown table.
fn print_headings(headings: &[&str]) {
    println!("| {} |\n{}|", headings.join(" | "), "|---".repeat(headings.len()));
}

/// The number that a peer or qcade printed.
fn number(json: &Value) -> f64 {
    json.as_f64().unwrap_or(f64::NAN)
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
