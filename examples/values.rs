//! Uses a model outside any game: reads rows of sensors as JSON, and prints each row's values.
//!
//! ```text
//! echo '[[0,0,0,0,1,0,0,0,0,0,1]]' | cargo run --release --example values model.pth
//! ```

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use qcade::training::Model;

fn main() -> Result<()> {
    let path = PathBuf::from(std::env::args_os().nth(1).context("name a model")?);
    let model = Model::open(&path)?;
    ensure!(!model.needs_own_network(), "only the program that brought its network can run this model");
    let values = model.values();
    let rows: Vec<Vec<f32>> = serde_json::from_reader(std::io::stdin())?;
    ensure!(rows.iter().all(|row| row.len() == values.sensors()), "a row needs {} numbers", values.sensors());
    println!("{}", serde_json::to_string(&rows.iter().map(|row| values.of(row)).collect::<Vec<_>>())?);
    Ok(())
}
