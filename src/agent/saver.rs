//! Keeps a run in its folder: now and then, with retries, and at the end wherever it can.

use std::path::Path;

use anyhow::{Result, anyhow};
use bevy::platform::time::Instant;

use super::checkpoint::Checkpoint;
use crate::files::{RunFolder, storage};

pub(super) struct Saver {
    folder: RunFolder,
    last_try: Instant,
    /// What went wrong with the last save.
    pub trouble: Option<String>,
}

impl Saver {
    pub fn new(folder: RunFolder) -> Self {
        Self { folder, last_try: Instant::now(), trouble: None }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn seconds_since_last_try(&self) -> f32 {
        self.last_try.elapsed().as_secs_f32()
    }

    /// What the user has not been told yet.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.folder.notices)
    }

    /// Fails only if the weights were not saved. After a failure the last good save is still whole.
    pub fn save(&mut self, run: &Checkpoint) -> Result<()> {
        let saved = run.files().and_then(|files| self.folder.save(&files));
        self.last_try = Instant::now();
        let trouble = match &saved {
            Ok(Ok(())) => None,
            Ok(Err(error)) => Some(format!("The weights are saved, but {error:#}")),
            Err(error) => Some(format!("The run's last good save is kept, but {error:#}")),
        };
        if let (None, Some(trouble)) = (&self.trouble, &trouble) {
            self.folder
                .notices
                .push(format!("{trouble}. This was at step {}, and each later save tries again.", run.progress.steps));
        }
        self.trouble = trouble;
        saved.map(drop)
    }

    /// Saves for the last time. If the folder cannot take it, the run moves to one that can, and
    /// the error says where.
    pub fn save_somewhere(&mut self, run: &Checkpoint) -> Result<()> {
        let Err(error) = self.save(run) else { return Ok(()) };
        let (files, name) = (run.files()?, format!("rescued-{}", run.game));
        let rescued =
            storage::refuges().into_iter().find_map(|parent| RunFolder::create_under(&parent, &name, &files).ok());
        let Some(folder) = rescued else { return Err(error.context("the run could not be saved anywhere")) };
        *self = Self::new(folder);
        Err(anyhow!("{error:#}. The run is saved in \"{}\" instead", self.path().display()))
    }
}
