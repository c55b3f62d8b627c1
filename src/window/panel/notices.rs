//! Things that went wrong, shown until the user dismisses them.

use bevy::prelude::Resource;
use bevy_egui::egui::{self, Ui};

use crate::agent::Learning;
use crate::window::palette::{self, ink};

const MOST: usize = 4;

#[derive(Resource, Default)]
pub(in crate::window) struct Notices(pub Vec<String>);

impl Notices {
    pub fn add(&mut self, notice: impl Into<String>) {
        let notice = notice.into();
        if !self.0.contains(&notice) {
            bevy::log::warn!("{notice}");
            self.0.insert(0, notice);
            self.0.truncate(MOST);
        }
    }

    /// The value of `result` or, if it failed, a notice of the `consequence` and the cause.
    pub fn unless<T>(&mut self, result: anyhow::Result<T>, consequence: &str) -> Option<T> {
        result.map_err(|error| self.add(format!("{consequence}: {error:#}"))).ok()
    }

    pub fn show(&mut self, ui: &mut Ui) {
        self.0.retain(|notice| {
            let frame = egui::Frame::group(ui.style()).stroke((1.5, ink(palette::ORANGE)));
            let dismissed = frame.show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.label(notice);
                ui.button("Dismiss").clicked()
            });
            !dismissed.inner
        });
    }
}

/// What has been said of a learner's troubles, so that each is said once.
#[derive(Default)]
pub(in crate::window) struct Troubles {
    recoveries: u64,
    save_error: Option<String>,
}

impl Troubles {
    pub fn report(&mut self, recoveries: u64, save_error: Option<String>, notices: &mut Notices) {
        if recoveries > self.recoveries {
            notices.add(Learning::RECOVERED);
        }
        if let (None, Some(error)) = (&self.save_error, &save_error) {
            notices.add(format!("The run is not being saved, and its last good save is kept: {error}"));
        }
        *self = Self { recoveries, save_error };
    }
}
