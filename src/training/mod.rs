//! Training without a window: the trainer, evaluation, metrics, and saved models and runs.

mod checkpoint;
mod evaluation;
mod folder;
mod metrics;
mod model;
mod pytorch;
mod selection;
mod settings;
mod setup;
mod trainer;

pub(crate) use checkpoint::Checkpoint;
pub use evaluation::{Evaluation, Outcome, evaluate};
pub(crate) use folder::RunFolder;
pub(crate) use metrics::{Metrics, Row};
pub use model::Model;
pub use settings::RunSettings;
pub(crate) use setup::preset;
pub use setup::{Request, Setup};
pub(crate) use trainer::SavedRun;
pub use trainer::Trainer;
