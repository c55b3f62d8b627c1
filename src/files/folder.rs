//! A run's folder: made once, held by one process, and saved so that a crash loses nothing.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::formats::LARGEST_FILE;
use super::metrics_file::{self, Additions, Row, Sheet};
use super::storage::{self, Lock};

const SETTINGS: &str = "settings.toml";
const METRICS: &str = "metrics.csv";
const LOCK: &str = ".lock";
pub(crate) const BEST: &str = "best.safetensors";
pub(crate) const CHECKPOINT: &str = "checkpoint.safetensors";

/// What a run's files hold.
pub(crate) struct RunFiles<'a> {
    pub checkpoint: Vec<u8>,
    pub best: Option<Vec<u8>>,
    pub settings: String,
    pub rows: &'a [Row],
}

/// A run's folder, locked for as long as this lives.
pub(crate) struct RunFolder {
    path: PathBuf,
    /// The metrics file as it was last seen, and the columns that someone has added to it.
    metrics: (Vec<u8>, Additions),
    /// What the user should know about the files.
    pub notices: Vec<String>,
    _lock: Lock,
}

impl RunFolder {
    /// Starts a run in `path`, which must be new or empty.
    pub fn create(path: &Path, start: &RunFiles) -> Result<Self> {
        storage::make_folder(path)?;
        let is_empty = || -> Result<()> {
            ensure!(
                storage::list(path).iter().all(|name| name.starts_with('.')),
                "{} is not empty, and a new run never overwrites anything: add --resume to go on with it, or choose another --out",
                path.display()
            );
            Ok(())
        };
        // Before the lock, so as to leave none in a stranger's folder; and after, in case of a race.
        is_empty()?;
        let mut folder = Self::lock(path)?;
        is_empty()?;
        // From this write on, the folder is a run that resumes.
        storage::write(&path.join(CHECKPOINT), &start.checkpoint)?;
        folder.save(start)??;
        Ok(folder)
    }

    /// Starts a run in the next free folder `NAME-N` under `parent`.
    pub fn create_under(parent: &Path, name: &str, start: &RunFiles) -> Result<Self> {
        Self::create(&numbered_folder(parent, name)?, start)
    }

    /// Takes the run in `path`, to go on with it.
    pub fn open(path: &Path) -> Result<Self> {
        ensure!(Self::exists(path), "there is no run to resume in {}: it has no {CHECKPOINT}", path.display());
        Self::lock(path)
    }

    /// Whether `path` holds a run.
    pub fn exists(path: &Path) -> bool {
        storage::exists(&path.join(CHECKPOINT))
    }

    /// Whether the run in `path` is open, here or in another process.
    #[cfg(feature = "window")]
    pub fn is_in_use(path: &Path) -> bool {
        storage::is_locked(&path.join(LOCK))
    }

    /// The last of `game`'s runs under `parent`.
    pub fn newest_under(parent: &Path, game: &str) -> Option<PathBuf> {
        numbered_runs(parent, game).filter(|(_, path)| Self::exists(path)).max().map(|(_, path)| path)
    }

    /// The rows of the run in `path`, which need not be free.
    pub fn rows_in(path: &Path) -> Result<Vec<Row>> {
        Ok(Self::sheet_in(path)?.rows)
    }

    /// What the metrics file at `path`, or that of the run in it, holds.
    pub fn sheet_in(path: &Path) -> Result<Sheet> {
        let file = if storage::is_folder(path) { &path.join(METRICS) } else { path };
        metrics_file::read(&storage::read(file, LARGEST_FILE)?)
            .with_context(|| format!("cannot read {}", file.display()))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The rows of the metrics file, if it has changed since it was last seen. Whatever in it the
    /// next save would not carry over is first kept in a copy.
    pub fn read_rows(&mut self) -> Result<Vec<Row>> {
        let file = self.path.join(METRICS);
        let bytes = storage::exists(&file).then(|| storage::read(&file, LARGEST_FILE)).transpose()?.unwrap_or_default();
        if bytes.is_empty() || bytes == self.metrics.0 {
            return Ok(Vec::new());
        }
        let sheet = metrics_file::read(&bytes);
        let trouble = match &sheet {
            Ok(sheet) if sheet.is_whole => None,
            Ok(_) => Some("holds more than the run's rows".into()),
            Err(error) => Some(format!("cannot be read ({error:#})")),
        };
        if let Some(trouble) = trouble {
            let mut copies = (1..).map(|number| self.path.join(format!("metrics-edited-{number}.csv")));
            let copy = copies.find(|copy| !storage::exists(copy)).context("there is no name left for a copy")?;
            storage::write(&copy, &bytes)?;
            self.notices.push(format!("{} {trouble}, and is kept as {}", file.display(), copy.display()));
        }
        let (rows, additions) = sheet.map(|sheet| (sheet.rows, sheet.additions)).unwrap_or_default();
        self.metrics = (bytes, additions);
        Ok(rows)
    }

    /// Replaces each file whole, the checkpoint last. A spreadsheet or an editor may be holding one
    /// of the two text files: that is returned as the inner error, and holds nothing else up.
    pub fn save(&mut self, files: &RunFiles) -> Result<Result<()>> {
        let metrics = self.save_rows(files.rows);
        let settings = storage::write(&self.path.join(SETTINGS), files.settings.as_bytes());
        if let Some(best) = &files.best {
            storage::write(&self.path.join(BEST), best)?;
        }
        storage::write(&self.path.join(CHECKPOINT), &files.checkpoint)?;
        Ok(metrics.and(settings))
    }

    fn save_rows(&mut self, rows: &[Row]) -> Result<()> {
        self.read_rows()?;
        let bytes = metrics_file::write(rows, &self.metrics.1)?;
        storage::write(&self.path.join(METRICS), &bytes)?;
        self.metrics.0 = bytes;
        Ok(())
    }

    fn lock(path: &Path) -> Result<Self> {
        let in_use = || format!("another process is using the run in {}: stop that one first", path.display());
        let lock = storage::lock(&path.join(LOCK))?.with_context(in_use)?;
        storage::remove_drafts(path);
        Ok(Self { path: path.into(), metrics: Default::default(), notices: Vec::new(), _lock: lock })
    }
}

/// The file that stands for the run in `folder`: its best model or, before it has one, its newest.
pub(crate) fn model_in(folder: &Path) -> Result<PathBuf> {
    let found = [BEST, CHECKPOINT].map(|name| folder.join(name)).into_iter().find(|file| storage::exists(file));
    found.with_context(|| format!("{} is not a run's folder: it has no {BEST} or {CHECKPOINT}", folder.display()))
}

/// Makes the next free folder `NAME-N` under `parent`.
pub(crate) fn numbered_folder(parent: &Path, name: &str) -> Result<PathBuf> {
    let mut number = numbered_runs(parent, name).map(|(number, _)| u64::from(number)).max().unwrap_or(0);
    loop {
        number += 1;
        let path = parent.join(format!("{name}-{number}"));
        if storage::make_folder(&path)? {
            return Ok(path);
        }
    }
}

fn numbered_runs(parent: &Path, game: &str) -> impl Iterator<Item = (u32, PathBuf)> {
    storage::list(parent).into_iter().filter_map(move |name| {
        let number = name.strip_prefix(game)?.strip_prefix('-')?.parse().ok()?;
        Some((number, parent.join(name)))
    })
}
