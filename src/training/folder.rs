//! A run's folder: made once, held by one process, and saved so that a crash loses nothing.

use std::fs::{self, File, TryLockError};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::model::{Header, add_values, encode};
use super::{Checkpoint, Model};
use crate::agent::{Interface, Values};
use crate::files::formats::Tensors;
use crate::files::metrics_file::{self, Additions};
use crate::settings::Config;

const SETTINGS: &str = "settings.toml";
const METRICS: &str = "metrics.csv";
const BEST: &str = "best.safetensors";
const CHECKPOINT: &str = "checkpoint.safetensors";
const LOCK: &str = ".lock";

/// The values with the highest greedy mean so far.
#[derive(Clone)]
pub(crate) struct Best {
    pub values: Values,
    pub mean: f64,
}

/// A run's folder, locked for as long as this lives.
pub(crate) struct RunFolder {
    path: PathBuf,
    game: String,
    additions: Additions,
    _lock: File,
}

impl RunFolder {
    /// Starts a run in `path`, which must be new or empty.
    pub fn create(path: &Path, game: &str, start: &Checkpoint) -> Result<Self> {
        fs::create_dir_all(path).with_context(|| format!("cannot make the folder {}", path.display()))?;
        let is_empty = || -> Result<()> {
            let mut entries = fs::read_dir(path)?.flatten();
            ensure!(
                entries.all(|entry| entry.file_name().to_string_lossy().starts_with('.')),
                "{} is not empty, and a new run never overwrites anything: add --resume to go on with it, or choose another --out",
                path.display()
            );
            Ok(())
        };
        // Before the lock, so as to leave none in a stranger's folder; and after, in case of a race.
        is_empty()?;
        let folder = Self::lock(path, game)?;
        is_empty()?;
        // From this write on, the folder is a run that resumes.
        write_atomically(&path.join(CHECKPOINT), &start.encode(game)?)?;
        folder.save(start, None)?;
        Ok(folder)
    }

    /// Starts a run in the next free folder `GAME-N` under `parent`.
    pub fn create_under(parent: &Path, game: &str, start: &Checkpoint) -> Result<Self> {
        fs::create_dir_all(parent).with_context(|| format!("cannot make the folder {}", parent.display()))?;
        let mut number = numbered_runs(parent, game).map(|(number, _)| u64::from(number)).max().unwrap_or(0);
        loop {
            number += 1;
            let path = parent.join(format!("{game}-{number}"));
            match fs::create_dir(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                _ => return Self::create(&path, game, start),
            }
        }
    }

    /// Whether `path` holds a run.
    pub fn exists(path: &Path) -> bool {
        path.join(CHECKPOINT).exists()
    }

    /// Whether the run in `path` is open, here or in another process.
    #[cfg(feature = "window")]
    pub fn is_in_use(path: &Path) -> bool {
        File::open(path.join(LOCK)).is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// The last of `game`'s runs under `parent`.
    pub fn newest_under(parent: &Path, game: &str) -> Option<PathBuf> {
        numbered_runs(parent, game).filter(|(_, path)| Self::exists(path)).max().map(|(_, path)| path)
    }

    /// Opens the run in `path`, whose settings go on top of `defaults`.
    pub fn open(
        path: &Path,
        game: &str,
        defaults: Config,
        interface: impl Fn(&Config) -> Interface,
    ) -> Result<(Self, Checkpoint, Option<Best>)> {
        let file = path.join(CHECKPOINT);
        ensure!(file.exists(), "there is no run to resume in {}: it has no {CHECKPOINT}", path.display());
        let mut folder = Self::lock(path, game)?;
        let mut checkpoint = Checkpoint::decode(Model::open(&file)?, game, defaults, interface)
            .with_context(|| format!("cannot use {}", file.display()))?;
        let metrics = path.join(METRICS);
        if metrics.exists() {
            let sheet = metrics_file::read(&fs::read(&metrics)?).with_context(|| {
                format!("cannot read {} (move it away to resume without the plots)", metrics.display())
            })?;
            if !sheet.is_whole {
                fs::copy(&metrics, path.join("metrics-as-edited.csv"))?;
            }
            checkpoint.metrics.rows = sheet.rows;
            folder.additions = sheet.additions;
            // A crash between two files' saves leaves rows that the run is about to make again.
            checkpoint.metrics.rows.retain(|row| row.steps <= checkpoint.progress.steps);
        }
        let best = path.join(BEST);
        let best = best.exists().then(|| {
            let model = Model::open(&best)?;
            ensure!(model.values.shape() == checkpoint.brain.online.shape(), "{} belongs to another run", model.name);
            Ok(Best { mean: model.header.and_then(|header| header.mean).unwrap_or(f64::MIN), values: model.values })
        });
        let best = best.transpose().with_context(|| format!("move {BEST} away to resume without it"))?;
        Ok((folder, checkpoint, best))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces each file whole, the checkpoint last.
    pub fn save(&self, checkpoint: &Checkpoint, best: Option<&Best>) -> Result<()> {
        if let Some(best) = best {
            let (mut header, mut tensors) = (Header::new(&self.game, &checkpoint.config), Tensors::new());
            header.mean = Some(best.mean);
            add_values(&mut tensors, "", &best.values)?;
            write_atomically(&self.path.join(BEST), &encode(&header, &tensors)?)?;
        }
        write_atomically(&self.path.join(METRICS), &metrics_file::write(&checkpoint.metrics.rows, &self.additions)?)?;
        write_atomically(&self.path.join(SETTINGS), checkpoint.config.to_toml().as_bytes())?;
        write_atomically(&self.path.join(CHECKPOINT), &checkpoint.encode(&self.game)?)
    }

    fn lock(path: &Path, game: &str) -> Result<Self> {
        let cannot_write = || format!("cannot write in {}", path.display());
        let lock = File::options()
            .create(true)
            .write(true)
            .truncate(false)
            .open(path.join(LOCK))
            .with_context(cannot_write)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.into(), game: game.into(), additions: Additions::default(), _lock: lock }),
            Err(TryLockError::WouldBlock) => {
                bail!("another process is using the run in {}: stop that one first", path.display())
            }
            Err(TryLockError::Error(error)) => Err(error).with_context(cannot_write),
        }
    }
}

/// The model that stands for the run in `folder`: its best or, before it has one, its newest.
pub(super) fn model_in(folder: &Path) -> Result<PathBuf> {
    let found = [BEST, CHECKPOINT].map(|name| folder.join(name)).into_iter().find(|file| file.exists());
    found.with_context(|| format!("{} is not a run's folder: it has no {BEST} or {CHECKPOINT}", folder.display()))
}

/// Leaves `path` either as it was or with all of `bytes`, whenever the program or the power fails.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let draft = path.with_file_name(format!(".{}.draft", path.file_name().unwrap_or_default().display()));
    let written = File::create(&draft).and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()));
    written
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| drop(fs::remove_file(&draft)))
        .with_context(|| format!("cannot save {}", path.display()))
}

fn numbered_runs(parent: &Path, game: &str) -> impl Iterator<Item = (u32, PathBuf)> {
    fs::read_dir(parent).into_iter().flatten().flatten().filter_map(move |entry| {
        let number = entry.file_name().to_str()?.strip_prefix(game)?.strip_prefix('-')?.parse().ok()?;
        Some((number, entry.path()))
    })
}
