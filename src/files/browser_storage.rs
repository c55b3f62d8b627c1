//! The twin of `storage` for a page: the same files and locks, kept by the browser.

use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};

mod js {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(module = "/src/files/browser_storage.js")]
    extern "C" {
        pub fn read(path: &str) -> Option<Vec<u8>>;
        pub fn write(path: &str, bytes: &[u8]);
        /// In milliseconds since 1970.
        pub fn modified(path: &str) -> Option<f64>;
        pub fn list(folder: &str) -> Vec<String>;
        pub fn rename(from: &str, to: &str);
        pub fn remove(path: &str);
        pub fn lock(path: &str);
        pub fn unlock(path: &str);
        #[wasm_bindgen(js_name = isLocked)]
        pub fn is_locked(path: &str) -> bool;
        #[wasm_bindgen(js_name = takeNotices)]
        pub fn take_notices() -> Vec<String>;
    }
}

/// The one spelling of `path`.
fn key(path: &Path) -> String {
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    names.collect::<PathBuf>().to_string_lossy().into()
}

/// The bytes of a file of at most `limit` bytes.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = || {
        let bytes = js::read(&key(path)).context("this browser holds no such file")?;
        ensure!(bytes.len() as u64 <= limit, "it is over the limit of {} MB", limit >> 20);
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// What the browser will not keep lasts as long as the page does, and [`take_notices`] says so.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    js::write(&key(path), bytes);
    Ok(())
}

/// The browser stores a write whole or not at all, and so leaves no drafts.
pub(crate) fn remove_drafts(_: &Path) {}

pub(crate) fn exists(path: &Path) -> bool {
    modified(path).is_some() || is_folder(path)
}

pub(crate) fn is_folder(path: &Path) -> bool {
    !list(path).is_empty()
}

/// When a file was last written.
pub(crate) fn modified(path: &Path) -> Option<SystemTime> {
    js::modified(&key(path)).map(|milliseconds| SystemTime::UNIX_EPOCH + Duration::from_millis(milliseconds as u64))
}

/// The names in a folder.
pub(crate) fn list(folder: &Path) -> Vec<String> {
    js::list(&key(folder))
}

/// A folder comes to be with its first file or lock. Returns whether it will be new.
pub(crate) fn make_folder(path: &Path) -> Result<bool> {
    Ok(!exists(path))
}

/// Gives a file or a folder another name.
pub(crate) fn rename(from: &Path, to: &Path) -> Result<()> {
    ensure!(exists(from), "cannot rename {}: it is gone", from.display());
    js::rename(&key(from), &key(to));
    Ok(())
}

/// Removes a folder and all that is in it, or a file.
pub(crate) fn remove_folder(path: &Path) -> Result<()> {
    js::remove(&key(path));
    Ok(())
}

/// A page has no working folder, so a path always means the same.
pub(crate) fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(path.into())
}

/// A page has one place for runs.
pub(crate) fn refuges() -> Vec<PathBuf> {
    Vec::new()
}

/// What has not been kept, and why. Each is told once.
pub(crate) fn take_notices() -> Vec<String> {
    js::take_notices()
}

/// Keeps other tabs out of a folder for as long as it lives. The lock ends with the tab.
pub(crate) struct Lock(String);

impl Drop for Lock {
    fn drop(&mut self) {
        js::unlock(&self.0);
    }
}

/// Takes the lock in the file `path`; none if it is taken.
pub(crate) fn lock(path: &Path) -> Result<Option<Lock>> {
    Ok((!is_locked(path)).then(|| {
        js::lock(&key(path));
        Lock(key(path))
    }))
}

/// Whether the lock in the file `path` is held, here or in another tab.
pub(crate) fn is_locked(path: &Path) -> bool {
    js::is_locked(&key(path))
}
