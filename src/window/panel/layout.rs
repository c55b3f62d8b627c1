//! The panel's three tabs.

use bevy_egui::egui::{self, Button, RichText, Ui, vec2};

use super::inside::Inside;
use super::learn;
use super::plot::Plot;
use super::subject::{Host, Subject};
use crate::window::notices::Notices;
use crate::window::report::Detail;
use crate::window::style;

/// What the user has chosen in the panel.
#[derive(Default)]
pub struct Panel {
    tab: Tab,
    plot: Plot,
    inside: Inside,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Learn,
    Inside,
    Runs,
}

const TABS: [(Tab, &str, &str); 3] = [
    (Tab::Learn, "Learn", "Watch it learn, and change how."),
    (Tab::Inside, "Inside", "See one update, the network and the replay."),
    (Tab::Runs, "Runs", "Open, compare and tidy the saved runs."),
];

impl Panel {
    /// What a report must hold for the open tab.
    pub fn detail(&self) -> Detail {
        if self.tab == Tab::Inside { self.inside.detail() } else { Detail::Plain }
    }

    pub fn shows_runs(&self) -> bool {
        self.tab == Tab::Runs
    }

    /// Takes the right side of `ui`. Returns the area that it covers.
    pub fn show(&mut self, ui: &mut Ui, subject: Subject, host: &mut impl Host, notices: &mut Notices) -> egui::Rect {
        let width = (0.38 * ui.available_width()).clamp(345.0, 490.0);
        let side = egui::Panel::right("qcade").resizable(false).exact_size(width).frame(style::frame());
        let shown = side.show(ui, |ui| {
            // Whatever is too wide for the panel must not widen it.
            let ui = &mut ui.new_child(egui::UiBuilder::new());
            self.tabs(ui, if host.has_runs() { &TABS } else { &TABS[..2] });
            notices.show(ui);
            match self.tab {
                Tab::Learn => learn::show(ui, subject, host, &mut self.plot),
                Tab::Inside => self.inside.show(ui, subject, host),
                Tab::Runs => host.runs(ui),
            }
        });
        shown.response.rect
    }

    fn tabs(&mut self, ui: &mut Ui, tabs: &[(Tab, &str, &str)]) {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let size = vec2((ui.available_width() + 3.0) / tabs.len() as f32 - 3.0, 27.0);
            for &(tab, name, tooltip) in tabs {
                let button = Button::new(RichText::new(name).size(16.0)).selected(self.tab == tab);
                if ui.add_sized(size.max(vec2(1.0, 1.0)), button).on_hover_text(tooltip).clicked() {
                    self.tab = tab;
                }
            }
        });
    }
}
