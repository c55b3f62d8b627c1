//! The ways in which the tests reach the product: as a library and as a program.

use std::path::Path;
use std::process::Command;

use proptest::test_runner::{Config, RngSeed};
use qcade::prelude::*;
use qcade::training::{Request, Setup};
use serde_json::Value;

/// A request for `preset` with the assignments in `settings`, which spaces separate.
pub fn request(preset: &str, settings: &str) -> Request {
    Request {
        preset: Some(preset.into()),
        assignments: settings.split_whitespace().map(String::from).collect(),
        ..Request::default()
    }
}

pub fn setup<G: Game>(preset: &str, settings: &str) -> Setup {
    Setup::new(Cabinet::of::<G>(), &request(preset, settings)).unwrap()
}

/// Seeded property tests.
pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The program, in `folder`, with no display and a data folder of its own.
pub fn qcade(folder: &Path, args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_qcade"));
    command
        .current_dir(folder)
        .args(args.split_whitespace())
        .env("XDG_DATA_HOME", folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY");
    command
}

/// Runs a command that must succeed, with `--json`.
pub fn json(folder: &Path, args: &str) -> Value {
    let done = assert_cmd::Command::from(qcade(folder, args)).arg("--json").assert().success();
    serde_json::from_slice(&done.get_output().stdout).unwrap()
}

/// Runs a command that must fail with `code` and say all of `words`.
#[track_caller]
pub fn refused(folder: &Path, args: &str, code: i32, words: &[&str]) {
    let done = assert_cmd::Command::from(qcade(folder, args)).assert().code(code);
    let message = String::from_utf8_lossy(&done.get_output().stderr);
    assert!(
        words.iter().all(|word| message.contains(word)) && !message.contains("panicked"),
        "`{args}` said: {message}"
    );
}

pub fn fixture(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

/// Waits for something that another process does.
#[track_caller]
pub fn wait_for(what: &str, mut done: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !done() {
        assert!(start.elapsed().as_secs() < 90, "waited in vain for {what}");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}
