//! What the panel shows, and what it needs from the app that it is in.

use bevy_egui::egui::Ui;

use super::plot::Compared;
use super::sliders::Change;
use crate::settings::Config;
use crate::window::report::{Position, Report};

/// A policy, as the panel shows it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub report: &'a Report,
    /// What each setting goes back to when the user gives it back.
    pub baseline: &'a Config,
    pub steps_per_second: f64,
    /// Where one of its agents is now.
    pub position: Option<Position<'a>>,
    /// A score to compare with, and its name.
    pub reference: Option<(&'a str, f32)>,
    pub compared: &'a [Compared<'a>],
}

/// The parts of the panel that differ between the arcade and an app of your own.
pub trait Host {
    /// Says what is going on, above the figures.
    fn heading(&mut self, ui: &mut Ui);

    /// The ways to steer the training, under the main sliders.
    fn controls(&mut self, ui: &mut Ui);

    fn change(&mut self, change: Change);

    /// The ways to go on by one update, if there are any.
    fn stepping(&mut self, _ui: &mut Ui) {}

    /// Whether updates come only when they are asked for.
    fn is_held(&self) -> bool {
        false
    }

    /// Whether it keeps runs, and so has a tab for them.
    fn has_runs(&self) -> bool {
        false
    }

    fn runs(&mut self, _ui: &mut Ui) {}
}
