//! What the window remembers between launches, in the user's data folder.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use bevy::prelude::Resource;
use serde::{Deserialize, Serialize};

use crate::training::write_atomically;

const FILE: &str = "window.toml";

#[derive(Resource, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Memory {
    /// The data folder; none if it cannot be used, and then nothing is saved.
    #[serde(skip)]
    folder: Option<PathBuf>,
    pub last_game: String,
    pub games: BTreeMap<String, GameMemory>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct GameMemory {
    /// The run that was open.
    pub run: Option<PathBuf>,
    pub person_best: u32,
    pub agent_best: u32,
    /// The pace that the person chose, in ticks a second.
    pub person_rate: Option<f32>,
}

impl Memory {
    /// Reads what `folder` remembers. A file that cannot be read is set aside, and the error says so.
    pub fn load(folder: PathBuf) -> (Self, Result<()>) {
        let path = folder.join(FILE);
        let read = || -> Result<Self> { Ok(toml::from_str(&std::fs::read_to_string(&path)?)?) };
        match path.exists().then(read).transpose() {
            Ok(memory) => (Self { folder: Some(folder), ..memory.unwrap_or_default() }, Ok(())),
            Err(error) => {
                let aside = path.with_extension("damaged.toml");
                let folder = std::fs::rename(&path, &aside).ok().map(|()| folder);
                (
                    Self { folder, ..Self::default() },
                    Err(error).context(format!("cannot read {}, now {}", path.display(), aside.display())),
                )
            }
        }
    }

    /// Where new runs go.
    pub fn runs(&self) -> Result<PathBuf> {
        Ok(self.folder.as_ref().context("there is no data folder")?.join("runs"))
    }

    pub fn of(&self, game: &str) -> GameMemory {
        self.games.get(game).cloned().unwrap_or_default()
    }

    pub fn of_mut(&mut self, game: &str) -> &mut GameMemory {
        self.games.entry(game.into()).or_default()
    }

    pub fn save(&self) -> Result<()> {
        let Some(folder) = &self.folder else { return Ok(()) };
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
        // Another window may have set a best score since this one read the file.
        let mut games = self.games.clone();
        for (game, theirs) in Self::load(folder.clone()).0.games {
            let ours = games.entry(game).or_insert_with(|| theirs.clone());
            ours.person_best = ours.person_best.max(theirs.person_best);
            ours.agent_best = ours.agent_best.max(theirs.agent_best);
        }
        let merged = Self { folder: None, last_game: self.last_game.clone(), games };
        write_atomically(&folder.join(FILE), toml::to_string(&merged)?.as_bytes())
    }
}
