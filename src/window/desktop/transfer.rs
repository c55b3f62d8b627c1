//! How models, pictures and settings get in and out of the window on a desktop: by their paths.

use std::path::{Path, PathBuf};

use bevy::prelude::Commands;
use bevy_egui::egui::{Align, Ui};

use crate::arena::Cabinet;
use crate::settings::Config;
use crate::window::style::{quiet, text_box};

/// The end of the agents' menu. Returns the model that was chosen there.
pub fn model_menu(ui: &mut Ui, _: &mut Commands) -> Option<PathBuf> {
    let hint = ui.label(quiet("or drop a model on the window,\nor type its path:"));
    let (path, typed) = text_box(ui, "model".into(), "", 190.0, Align::Min);
    path.labelled_by(hint.id);
    typed.filter(|path| !path.is_empty()).map(|path| path.trim_matches('"').into())
}

/// Only a page has an address.
pub fn link_button(_: &mut Ui, _: Cabinet, _: &Config) {}

/// Where the user finds the file that was just written to `path`.
pub fn deliver(path: &Path) -> String {
    path.display().to_string()
}
