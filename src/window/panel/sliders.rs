//! A widget for each setting, made from its key: the range, the tooltip and the value in force.

use bevy_egui::egui::{self, Response, Slider, SliderClamping, Ui};

use super::{Learner, PanelState, quiet, title_case};
use crate::settings::{Key, Kind, Scope, Value};
use crate::window::palette::{self, ink};

/// The settings that are never folded away.
const MAIN: [&str; 2] = ["learning_rate", "exploration"];

const LABEL_WIDTH: f32 = 116.0;

/// Room for a slider's number and the button beside it.
const NUMBER_WIDTH: f32 = 102.0;

/// A live setting and its new value.
pub(in crate::window) type Change = (&'static str, Value);

/// Learning rate and exploration.
pub(in crate::window) fn main_sliders(ui: &mut Ui, learner: Learner, state: &mut PanelState) -> Vec<Change> {
    // egui drops what is typed over a number that changes, so the schedules stand still until it is read.
    let typing = ui.ctx().text_edit_focused();
    if !std::mem::replace(&mut state.was_typing, typing) && !typing {
        state.schedules_at = learner.progress;
    }
    live(ui, learner, state, |key| MAIN.contains(&key.name))
}

/// The other live settings, in two folds.
pub(in crate::window) fn folded_settings(ui: &mut Ui, learner: Learner, state: &PanelState) -> Vec<Change> {
    let is_reward = |key: &Key| key.name.starts_with("reward_");
    let mut changes = Vec::new();
    ui.collapsing("More learning settings", |ui| {
        changes.extend(live(ui, learner, state, |key| !MAIN.contains(&key.name) && !is_reward(key)))
    });
    if learner.config.keys().iter().any(is_reward) {
        ui.collapsing("Rewards", |ui| changes.extend(live(ui, learner, state, is_reward)));
    }
    changes
}

/// The settings that only a new run can change. They are edited in a draft, which is then proposed.
pub(super) fn new_run_settings(ui: &mut Ui, learner: Learner, state: &mut PanelState) {
    ui.collapsing("Settings that need a new agent", |ui| {
        ui.horizontal(|ui| apply_or_undo(ui, learner, state));
        let keys = |scope| learner.config.keys().iter().filter(move |key| key.scope == scope);
        for key in keys(Scope::Model).chain(keys(Scope::Run)) {
            if let Some(value) = ui.horizontal(|ui| row(ui, key, state.draft.get(key.name).clone())).inner {
                // A value out of range leaves the widget where it was.
                let _ = state.draft.set(key.name, value);
            }
        }
    });
}

fn apply_or_undo(ui: &mut Ui, learner: Learner, state: &mut PanelState) {
    let edited: Vec<&Key> = learner.config.differences(&state.draft).filter(|key| key.scope != Scope::Live).collect();
    if edited.is_empty() {
        ui.label(quiet("These start a new run and network, after asking."));
        return;
    }
    if ui.add(egui::Button::new("Apply to a new agent…").fill(ink(palette::BLUE))).clicked() {
        let proposal = state.proposal.insert(learner.config.clone());
        for key in edited {
            proposal.set(key.name, state.draft.get(key.name).clone()).expect("it was valid in the draft");
        }
    }
    if ui.button("Undo").clicked() {
        state.draft = learner.config.clone();
    }
}

fn live(ui: &mut Ui, learner: Learner, state: &PanelState, wanted: impl Fn(&Key) -> bool) -> Vec<Change> {
    let keys = learner.config.keys().iter().filter(|key| key.scope == Scope::Live && wanted(key));
    let changes = keys.filter_map(|key| {
        let (typed, baseline) = (learner.config.get(key.name), state.baseline.get(key.name));
        let change = ui.horizontal(|ui| {
            let moved = row(ui, key, learner.config.in_force(key.name, state.schedules_at));
            if typed != baseline {
                let (text, tip) = match baseline {
                    Value::Table(_) => ("auto", "Give it back to its schedule.".into()),
                    value => ("undo", format!("Back to {value}.")),
                };
                if ui.small_button(text).on_hover_text(tip).clicked() {
                    return Some(baseline.clone());
                }
            } else if typed.is_table() {
                ui.label(quiet("auto")).on_hover_text("It follows a schedule. Move the slider to take it over.");
            }
            moved
        });
        Some((key.name, change.inner?))
    });
    changes.collect()
}

/// A setting's name and widget. Returns the value that the user gave it.
fn row(ui: &mut Ui, key: &Key, mut value: Value) -> Option<Value> {
    let before = value.clone();
    let label = ui.allocate_ui_with_layout(
        egui::vec2(LABEL_WIDTH, 18.0),
        egui::Layout::left_to_right(egui::Align::Center),
        |ui| {
            ui.set_min_width(LABEL_WIDTH);
            let name = if key.name == "gamma" { "discount (gamma)" } else { key.name.trim_start_matches("reward_") };
            ui.add(egui::Label::new(title_case(name)).truncate())
        },
    );
    ui.spacing_mut().slider_width = (ui.available_width() - NUMBER_WIDTH).max(20.0);
    let widget = ui.push_id(key.name, |ui| widget(ui, key.kind, &mut value)).inner.labelled_by(label.inner.id);
    let changed = widget.changed() && value != before;
    widget.union(label.inner).on_hover_text(format!("{}\n\nIn a settings file: {}", key.help, key.name));
    changed.then_some(value)
}

fn widget(ui: &mut Ui, kind: Kind, value: &mut Value) -> Response {
    match (kind, value) {
        (Kind::Real(low, high) | Kind::Magnitude(low, high), Value::Float(number)) => {
            let magnitude = matches!(kind, Kind::Magnitude(..));
            let text = move |number: f64, _| {
                if magnitude && number < 0.001 { format!("{number:.1e}") } else { format!("{number:.3}") }
            };
            ui.add(
                Slider::new(number, low..=high)
                    .logarithmic(magnitude)
                    .clamping(SliderClamping::Edits)
                    .update_while_editing(false)
                    .custom_formatter(text),
            )
        }
        (Kind::Count(low, high), Value::Integer(count)) if high <= 1_000_000 => ui.add(
            Slider::new(count, low..=high)
                .logarithmic(true)
                .smallest_positive(1.0)
                .clamping(SliderClamping::Edits)
                .update_while_editing(false),
        ),
        (Kind::Count(low, high), Value::Integer(count)) => ui.add(whole_number(count, (low, high))),
        (Kind::List { length, each }, Value::Array(entries)) => list(ui, entries, length, each),
        (Kind::Flag, Value::Boolean(flag)) => ui.checkbox(flag, ""),
        (Kind::Choice(words), Value::String(word)) => {
            ui.spacing_mut().item_spacing.x = 2.0;
            let choices = words.iter().map(|&choice| ui.selectable_value(word, choice.into(), choice));
            choices.reduce(|all, one| all.union(one)).unwrap_or_else(|| ui.response())
        }
        (_, value) => ui.label(value.to_string()),
    }
}

fn whole_number(count: &mut i64, (low, high): (i64, i64)) -> egui::DragValue<'_> {
    let speed = (*count as f64 / 100.0).max(0.2);
    egui::DragValue::new(count).range(low..=high).speed(speed).update_while_editing(false)
}

fn list(ui: &mut Ui, entries: &mut Vec<Value>, (fewest, most): (usize, usize), each: (i64, i64)) -> Response {
    let mut changed = false;
    let mut all = ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for entry in entries.iter_mut() {
            if let Value::Integer(count) = entry {
                changed |= ui.add(whole_number(count, each)).changed();
            }
        }
        if entries.len() < most && ui.button("+").clicked() {
            entries.push(entries.last().cloned().unwrap_or(each.0.into()));
            changed = true;
        }
        if entries.len() > fewest && ui.button("−").clicked() {
            changed = entries.pop().is_some();
        }
    });
    if changed {
        all.response.mark_changed();
    }
    all.response
}
