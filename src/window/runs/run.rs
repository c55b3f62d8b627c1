//! The components of an open run.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use bevy::prelude::*;

use super::paced::{Followed, Pace, Status};
use crate::arena::Cabinet;
use crate::network::Values;
use crate::settings::Config;
use crate::window::look::Look;
use crate::window::report::Speedometer;

/// What a run is. Its entity also has a `TrainerThread`, and that trainer's latest `Report`.
#[derive(Component)]
#[require(Training, Pace, StopAt, Speedometer)]
pub struct Run {
    pub game: Cabinet,
    pub look: Look,
    /// None if it cannot be saved.
    pub folder: Option<PathBuf>,
    /// The preset that its settings were nearest to when it was opened.
    pub preset: &'static str,
    /// What each setting goes back to: the schedule that it was opened with, or else the preset's value.
    pub baseline: Config,
}

impl Run {
    pub fn new(game: Cabinet, look: Look, folder: Option<PathBuf>, config: &Config) -> Self {
        let (preset, mut baseline) = game.nearest_preset(config);
        baseline.adopt(config, |key| config.get(key.name).is_table());
        Self { game, look, folder, preset, baseline }
    }

    pub fn name(&self) -> String {
        self.folder.as_deref().map_or("this run".into(), name_of)
    }
}

/// A run is named by its folder.
pub fn name_of(folder: &Path) -> String {
    folder.file_name().unwrap_or_default().to_string_lossy().into()
}

/// What the trainer has said, beside its report.
#[derive(Component, Default)]
pub struct Training {
    pub status: Status,
    /// The values that are seen to score most.
    pub best: Option<Values>,
    /// The share of a person's moves that the agent would make too.
    pub agreement: Option<f32>,
    /// What the trainer's first arena has done, and a locked stage has yet to show.
    pub followed: VecDeque<Followed>,
    /// Whether a report has been asked for, and has not come.
    pub(super) is_awaited: bool,
}

/// Marks the one run that the window shows. The others' trainers wait.
#[derive(Component)]
pub struct OnStage;

/// Marks a run whose trainer ticks when the stage does, and whose first arena the stage shows.
#[derive(Component)]
pub struct Locked;

/// The step at which the trainer holds.
#[derive(Component, Clone, Copy, Default, PartialEq)]
pub struct StopAt(pub Option<u64>);
