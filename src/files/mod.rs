//! What is kept on disk: model files, ours and other programs', and a run's metrics.

pub(crate) mod formats;
mod layers;
pub(crate) mod metrics_file;
mod pytorch;
