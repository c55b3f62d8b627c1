//! What is kept on disk: model files, ours and other programs', and run folders with their metrics.

pub(crate) mod folder;
mod formats;
mod layers;
pub(crate) mod metrics_file;
mod model;
mod pytorch;
#[cfg_attr(target_family = "wasm", path = "browser_storage.rs")]
pub(crate) mod storage;

pub(crate) use folder::{BEST, CHECKPOINT, RunFiles, RunFolder, numbered_folder};
pub(crate) use model::Header;
pub use model::Model;
