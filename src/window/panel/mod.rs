//! The egui panel. It shows any policy: the arcade's, or one in an app of your own.

mod arcade;
mod curves;
mod inputs;
mod inside;
mod layout;
mod learn;
mod new_run;
mod plot;
mod plugin;
mod runs;
mod sliders;
mod subject;
mod training;

pub(super) use arcade::{ArcadePanel, Program, plugin};
pub use plugin::PanelPlugin;
#[cfg(test)]
pub(super) use plugin::{OwnScreen, without_drawing};
