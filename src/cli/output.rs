//! What every command's report shares.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use crate::arena::Cabinet;
use crate::settings::{Config, Scope};

/// Prints a result. Unlike `println`, it does not panic on a closed pipe.
pub(super) fn report(text: impl std::fmt::Display) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        printed => printed.context("cannot print the result"),
    }
}

/// A path as one word for this platform's shell.
pub(super) fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { format!("\"{text}\"") } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// All of the game's own settings, for a JSON report.
pub(super) fn game_settings(game: &Cabinet, config: &Config) -> toml::Table {
    (game.keys)().iter().map(|key| (key.name.into(), config.get(key.name).clone())).collect()
}

/// The game's name, and those of its settings that fix what is played and seen.
pub(super) fn game_played(game: &Cabinet, config: &Config) -> String {
    let keys = (game.keys)().into_iter().filter(|key| key.scope != Scope::Live);
    let settings: Vec<String> = keys.map(|key| format!("{} = {}", key.name, config.get(key.name))).collect();
    if settings.is_empty() { game.name.into() } else { format!("{} with {}", game.name, settings.join(", ")) }
}
