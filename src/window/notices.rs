//! Things that the user should know, shown until they are dismissed.

use bevy::prelude::Resource;
use bevy_egui::egui::{self, Ui};

use super::style::{self, TARGET};

const MOST: usize = 3;

#[derive(Resource, Default)]
pub(super) struct Notices(pub Vec<String>);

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
    pub fn unless<T>(&mut self, result: Result<T, impl Into<anyhow::Error>>, consequence: &str) -> Option<T> {
        result.map_err(|error| self.add(format!("{consequence}: {:#}", error.into()))).ok()
    }

    pub fn show(&mut self, ui: &mut Ui) {
        self.0.retain(|notice| {
            let frame = egui::Frame::group(ui.style()).fill(style::CARD).stroke((1.0, TARGET));
            let dismissed = frame.show(ui, |ui| {
                ui.set_width(ui.available_width().max(0.0));
                ui.label(egui::RichText::new(notice).small());
                ui.button("Dismiss").clicked()
            });
            !dismissed.inner
        });
    }
}
