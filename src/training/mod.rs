//! Training without a window: the trainer, evaluation, metrics, and saved models and runs.

mod checkpoint;
mod evaluation;
mod folder;
mod metrics;
mod model;
mod sandbox;
mod save_plugin;
mod selection;
mod settings;
mod setup;
mod trainer;

pub(crate) use crate::files::metrics_file::Row;
pub(crate) use checkpoint::Checkpoint;
pub use evaluation::{Evaluation, Outcome, evaluate};
pub(crate) use folder::RunFolder;
pub(crate) use metrics::Metrics;
pub use model::Model;
pub use sandbox::Sandbox;
pub use save_plugin::SavePlugin;
pub use settings::RunSettings;
pub use setup::{Request, Setup};
pub(crate) use trainer::SavedRun;
pub use trainer::Trainer;
#[cfg(feature = "window")]
pub(crate) use {
    folder::{Best, write_atomically},
    metrics::{MetricsPlugin, Scores},
    save_plugin::Saving,
    setup::{nearest_preset, preset},
};

/// How many threads can run at once.
pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
