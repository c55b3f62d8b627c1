//! The one place that touches the disk.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// The bytes of a file of at most `limit` bytes.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = || {
        let file = File::open(path)?;
        ensure!(file.metadata()?.len() <= limit, "it is over the limit of {} MB", limit >> 20);
        let mut bytes = Vec::new();
        file.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Leaves `path` either as it was or with all of `bytes`, whenever the program or the power fails.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        // `tempfile`'s own files are for their owner alone, which a run is not.
        let create = |draft: &Path| File::create_new(draft);
        let mut draft = tempfile::Builder::new().prefix(DRAFT).make_in(path.parent().unwrap_or(path), create)?;
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        Ok(draft.persist(path).map(drop)?)
    };
    write().with_context(|| format!("cannot save {}", path.display()))
}

/// How the name of a file that is still being written begins.
const DRAFT: &str = ".draft-";

/// Removes what a killed process was writing in `folder`. Only the holder of its lock may.
pub(crate) fn remove_drafts(folder: &Path) {
    for name in list(folder).into_iter().filter(|name| name.starts_with(DRAFT)) {
        let _ = fs::remove_file(folder.join(name));
    }
}

pub(crate) fn exists(path: &Path) -> bool {
    path.exists()
}

pub(crate) fn is_folder(path: &Path) -> bool {
    path.is_dir()
}

/// When a file was last written.
#[cfg(feature = "window")]
pub(crate) fn modified(path: &Path) -> Option<std::time::SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

/// The names in a folder; none if it cannot be read.
pub(crate) fn list(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

/// Makes a folder and those above it. Returns whether it is new.
pub(crate) fn make_folder(path: &Path) -> Result<bool> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::create_dir(path));
    match made {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && path.is_dir() => Ok(false),
        made => made.map(|()| true).with_context(|| format!("cannot make the folder {}", path.display())),
    }
}

/// Gives a file or a folder another name.
#[cfg(feature = "window")]
pub(crate) fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).with_context(|| format!("cannot rename {}", from.display()))
}

/// Removes a folder and all that is in it.
#[cfg(feature = "window")]
pub(crate) fn remove_folder(path: &Path) -> Result<()> {
    fs::remove_dir_all(path).with_context(|| format!("cannot delete {}", path.display()))
}

/// `path` as it is from any working folder.
#[cfg(feature = "window")]
pub(crate) fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(std::path::absolute(path)?)
}

/// Where to put a run whose own folder cannot be written, in order of preference.
pub(crate) fn refuges() -> Vec<PathBuf> {
    std::env::home_dir().into_iter().chain([std::env::temp_dir()]).collect()
}

/// Keeps other processes out for as long as it lives. The lock ends with the process.
pub(crate) struct Lock(#[expect(dead_code, reason = "held until it is dropped")] File);

/// Takes the lock in the file `path`; none if it is taken.
pub(crate) fn lock(path: &Path) -> Result<Option<Lock>> {
    let file = File::options().create(true).write(true).truncate(false).open(path);
    let file = file.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(is_ours(file.try_lock()).then_some(Lock(file)))
}

/// Whether the lock in the file `path` is held, here or in another process.
#[cfg(feature = "window")]
pub(crate) fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| !is_ours(file.try_lock_shared()))
}

/// Some network drives have no locks. Training there without one is better than not training.
fn is_ours(attempt: Result<(), TryLockError>) -> bool {
    !matches!(attempt, Err(TryLockError::WouldBlock))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lock_that_is_held_keeps_a_process_out() {
        assert!(is_ours(Err(TryLockError::Error(ErrorKind::Unsupported.into()))));
        assert!(!is_ours(Err(TryLockError::WouldBlock)));
    }

    #[test]
    fn two_writers_of_one_file_both_succeed_and_leave_it_whole() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        crate::platform::side_by_side(&mut [1u8, 2], |&mut byte| {
            for _ in 0..50 {
                write(&path, &[byte; 100_000]).unwrap();
                let bytes = fs::read(&path).unwrap();
                assert!(bytes.len() == 100_000 && bytes.iter().all(|&other| other == bytes[0]));
            }
        });
    }
}
