//! The egui panel. Its parts show any learner: the arcade's, or the one in an app of your own.

mod mind;
mod notices;
mod plots;
mod sliders;
pub(super) mod training;

use bevy_egui::egui::{self, RichText, Ui};

pub(super) use mind::Mind;
pub(super) use notices::{Notices, Troubles};
pub(super) use sliders::{folded_settings, main_sliders};

use super::palette::{self, ink};
use crate::settings::{Config, Progress};
use crate::training::Metrics;

/// The window's size in points at which the panel is drawn at its natural size. Larger windows zoom.
const NATURAL: egui::Vec2 = egui::vec2(1280.0, 720.0);

/// The heading while a resumed run plays without learning.
pub(super) const REFILLING: &str = "Refilling its memory…";

/// A learner, as the panel shows it.
#[derive(Clone, Copy)]
pub(super) struct Learner<'a> {
    pub config: &'a Config,
    pub progress: Progress,
    pub metrics: &'a Metrics,
    pub steps_per_second: f64,
    pub reference: Option<(&'static str, f32)>,
}

/// What the user has chosen in the panel.
pub(super) struct PanelState {
    /// What each setting goes back to when the user gives it back.
    baseline: Config,
    /// The settings for the next run, edited but not yet applied.
    draft: Config,
    /// A new run that awaits the user's yes.
    pub proposal: Option<Config>,
    plots: plots::Plots,
    /// Where the sliders read their schedules, and whether a number was being typed on the last frame.
    schedules_at: Progress,
    was_typing: bool,
    pub inputs_on_board: bool,
    /// The path being typed for a model.
    pub path: String,
}

impl PanelState {
    /// Settings go back to the schedules of `config`, or else to `defaults`.
    pub fn new(config: &Config, mut defaults: Config) -> Self {
        for key in config.keys().iter().filter(|key| config.get(key.name).is_table()) {
            defaults.set(key.name, config.get(key.name).clone()).expect("it was valid in `config`");
        }
        Self {
            baseline: defaults,
            draft: config.clone(),
            proposal: None,
            plots: plots::Plots::default(),
            schedules_at: Progress::default(),
            was_typing: false,
            inputs_on_board: false,
            path: String::new(),
        }
    }

    /// Carries the pinned curves over to a new run.
    pub fn inherit(&mut self, old: &mut Self) {
        self.plots = std::mem::take(&mut old.plots);
        self.inputs_on_board = old.inputs_on_board;
    }
}

/// Steps a second, measured over about half a second.
#[derive(Default)]
pub(super) struct Speedometer {
    pub steps_per_second: f64,
    last: Option<(f64, u64)>,
}

impl Speedometer {
    pub fn note(&mut self, now: f64, steps: u64) {
        let (then, before) = *self.last.get_or_insert((now, steps));
        if now - then >= 0.5 {
            *self =
                Self { steps_per_second: steps.saturating_sub(before) as f64 / (now - then), last: Some((now, steps)) };
        }
    }
}

/// The whole window as a `Ui`, in our colours and zoomed to suit its size.
pub(super) fn root(context: &egui::Context) -> Ui {
    let window = context.viewport_rect().size() * context.zoom_factor();
    // In steps, so that a resize does not redraw the fonts at every size on the way.
    let zoom = (((window / NATURAL).min_elem() * 4.0 + 0.1).floor() / 4.0).clamp(1.0, 3.0);
    if zoom.is_finite() {
        context.set_zoom_factor(zoom);
    }
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        let visuals = &mut style.visuals;
        visuals.panel_fill = egui::Color32::from_rgb(21, 25, 34);
        visuals.window_fill = ink(palette::FIELD);
        visuals.extreme_bg_color = ink(palette::BACKDROP);
        visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(215);
        visuals.widgets.inactive.fg_stroke.color = ink(palette::WHITE);
        visuals.selection.stroke.color = ink(palette::WHITE);
        visuals.slider_trailing_fill = true;
        style.spacing.item_spacing.y = 5.0;
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        style.interaction.selectable_labels = false;
    });
    let builder = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(context.viewport_rect());
    Ui::new(context.clone(), "window".into(), builder)
}

pub(super) fn frame(ui: &Ui) -> egui::Frame {
    egui::Frame::side_top_panel(ui.style()).inner_margin(egui::Margin::symmetric(10, 7))
}

/// The scrolling panel on the right.
pub(super) fn side(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    let width = (0.36 * ui.available_width()).clamp(335.0, 460.0);
    egui::Panel::right("panel").resizable(false).exact_size(width).frame(frame(ui)).show(ui, |ui| {
        let scroll = egui::ScrollArea::vertical().auto_shrink(false);
        scroll.scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysVisible).show(ui, contents);
    });
}

/// The counters and the plots.
pub(super) fn progress(ui: &mut Ui, learner: Learner, state: &mut PanelState) {
    let scores = &learner.metrics.scores;
    let figures = [
        ("mean", scores.mean().map_or("–".into(), |mean| format!("{mean:.1}"))),
        ("record", scores.record.to_string()),
        ("games", short(learner.progress.games as f64)),
        ("steps", short(learner.progress.steps as f64)),
        ("steps/s", short(learner.steps_per_second)),
    ];
    ui.columns(figures.len(), |columns| {
        for (ui, (name, figure)) in columns.iter_mut().zip(figures) {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.add(egui::Label::new(RichText::new(figure).size(17.0).strong()).extend());
            ui.label(quiet(name));
        }
    });
    state.plots.show(ui, learner);
}

pub(super) fn quiet(text: impl Into<String>) -> RichText {
    RichText::new(text).size(12.0).color(ink(palette::GREY))
}

/// `learning_rate` as `Learning rate`.
pub(super) fn title_case(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A count to three figures, such as `12.3k`.
fn short(count: f64) -> String {
    let (unit, suffix) =
        [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|&(unit, _)| count.abs() >= unit).unwrap_or((1.0, ""));
    let scaled = count / unit;
    let places = if suffix.is_empty() || scaled >= 100.0 {
        1.0
    } else if scaled >= 10.0 {
        10.0
    } else {
        100.0
    };
    format!("{}{suffix}", (scaled * places).round() / places)
}
