//! The arcade's panel: the run of the game on the stage, and the ways to steer it.

use bevy_egui::egui::{self, RichText, Ui};

use super::{Learner, folded_settings, main_sliders, progress, quiet, sliders, title_case};
use crate::settings::Config;
use crate::training::{nearest_preset, preset};
use crate::window::link::Pace;
use crate::window::orders::{Order, Orders};
use crate::window::palette::{self, ink};
use crate::window::screen::Screen;
use crate::window::session::{Session, Status};

/// The range of the slider, in ticks a second. Past it is full speed.
const PACES: std::ops::RangeInclusive<f32> = 1.0..=10_000.0;

pub(in crate::window) fn show(ui: &mut Ui, screen: &mut Screen) {
    let (session, orders) = (&mut *screen.session, &mut *screen.orders);
    screen.notices.show(ui);
    heading(ui, session, orders);

    let (steps_per_second, reference) = (session.speed.steps_per_second, session.look.reference);
    let learner = Learner {
        config: &session.config,
        progress: session.progress,
        metrics: &session.metrics,
        steps_per_second,
        reference,
    };
    progress(ui, learner, &mut session.panel);
    ui.separator();
    let mut changes = main_sliders(ui, learner, &mut session.panel);
    ui.separator();
    pace(ui, session, screen.stage.locked, orders);
    ui.separator();
    screen.mind.show_inputs(ui);
    changes.extend(folded_settings(ui, learner, &session.panel));
    orders.extend(changes.into_iter().map(|(key, value)| Order::Set(key, value)));
    sliders::new_run_settings(ui, learner, &mut session.panel);
    ui.separator();
    runs(ui, session);
}

fn heading(ui: &mut Ui, session: &Session, orders: &mut Orders) {
    let game = title_case(session.game.name);
    ui.horizontal(|ui| {
        let text = match session.status {
            Status::Learning => format!("An AI is learning {game}"),
            Status::Refilling => super::REFILLING.into(),
            Status::Resting => "Training is done".into(),
            Status::Dead => "The trainer has stopped".into(),
        };
        ui.label(RichText::new(text).size(18.0).strong());
        let train_on = egui::Button::new("Train on").fill(ink(palette::BLUE));
        if session.status == Status::Resting && ui.add(train_on).on_hover_text("Spend the budget once more.").clicked()
        {
            orders.push(Order::TrainOn);
        }
    });
    let games = match session.config.get("arenas").as_integer() {
        Some(1) | None => "one game".into(),
        Some(arenas) => format!("{arenas} games at once"),
    };
    ui.label(quiet(
        format!("{} It learns by trial and reward, in {games} behind the scenes.", session.look.goal).trim(),
    ));
}

fn pace(ui: &mut Ui, session: &Session, mut locked: bool, orders: &mut Orders) {
    ui.horizontal(|ui| {
        ui.label("Training speed");
        let rising = Pace::Rising(session.look.agent_rate);
        let paces = [
            ("Hold", Pace::Paused, "Pause the training."),
            ("Rising", rising, "Start slowly enough to watch, and speed up as it learns."),
            ("Full", Pace::Full, "As fast as this computer can (F)."),
        ];
        for (name, pace, tip) in paces {
            if ui.selectable_label(!locked && session.pace == pace, name).on_hover_text(tip).clicked() {
                orders.push(Order::Pace(pace));
            }
        }
        if ui.button("1 tick").on_hover_text("Train for one tick, then hold.").clicked() {
            orders.push(Order::StepTrainer);
        }
    });
    ui.horizontal(|ui| {
        let count = |key| session.config.get(key).as_integer().unwrap_or(1) as f32;
        let measured = session.speed.steps_per_second as f32 * count("repeat") / count("arenas");
        let mut rate = if let (Pace::Steady(rate), false) = (session.pace, locked) {
            rate
        } else {
            measured.clamp(*PACES.start(), *PACES.end())
        };
        ui.spacing_mut().slider_width = (ui.available_width() - 150.0).max(20.0);
        let slider = ui.add(
            egui::Slider::new(&mut rate, PACES)
                .logarithmic(true)
                .show_value(false)
                .clamping(egui::SliderClamping::Edits),
        );
        if slider.on_hover_text("Drag for a steady training speed.").changed() {
            orders.push(Order::Pace(if rate < *PACES.end() { Pace::Steady(rate) } else { Pace::Full }));
        }
        let can_lock = matches!(session.status, Status::Learning | Status::Refilling);
        let lock = ui.add_enabled(can_lock, egui::Checkbox::new(&mut locked, "Lock to the game"));
        if lock.on_hover_text("Train at the game's speed, and show the very game that is being learned from.").changed()
        {
            orders.push(Order::Lock(locked));
        }
    });
}

fn runs(ui: &mut Ui, session: &mut Session) {
    ui.horizontal_wrapped(|ui| {
        let label = ui.label("Preset");
        let choices =
            egui::ComboBox::from_id_salt("preset").selected_text(session.preset).width(80.0).show_ui(ui, |ui| {
                for choice in session.game.presets {
                    if ui.selectable_label(choice.name == session.preset, choice.name).clicked() {
                        session.panel.proposal = preset(&session.game, choice.name).ok();
                    }
                }
            });
        choices.response.labelled_by(label.id);
        if ui
            .button("Start again…")
            .on_hover_text("Train a new agent from nothing, with the present settings.")
            .clicked()
        {
            session.panel.proposal = Some(session.config.clone());
        }
        let copy = ui.button("Copy command");
        if copy.clicked() {
            ui.ctx().copy_text(train_command(session));
        }
        copy.on_hover_ui(|ui| {
            drop(ui.label(format!(
                "Copy these settings as a command that trains without a window:\n\n{}",
                train_command(session)
            )))
        });
    });
    match &session.folder {
        Some(folder) => ui
            .label(quiet(format!("Saved as {}", folder.file_name().unwrap_or_default().display())))
            .on_hover_text(folder.display().to_string()),
        None => ui.label(quiet("This run is not saved.")),
    };
}

/// Asks before a new run takes the place of the present one.
pub(in crate::window) fn confirm_new_run(ui: &Ui, screen: &mut Screen) {
    let session = &mut *screen.session;
    let Some(proposal) = &session.panel.proposal else { return };
    let modal = egui::Modal::new("new run".into()).show(ui.ctx(), |ui| {
        ui.set_max_width(360.0);
        ui.heading("Start a new agent?");
        let changes: Vec<_> = proposal.differences(&session.config).map(|key| key.name).collect();
        ui.label(match changes.len() {
            0 => "It gets a new network, and learns from nothing.".into(),
            _ => format!(
                "It gets a new network, and learns from nothing. These settings change: {}.",
                changes.join(", ")
            ),
        });
        ui.label(match &session.folder {
            Some(folder) => format!("The present run is kept in {}.", folder.display()),
            None => "The present run has no folder, and will be lost.".into(),
        });
        ui.horizontal(|ui| {
            (
                ui.add(egui::Button::new("Start new agent").fill(ink(palette::BLUE))).clicked(),
                ui.button("Cancel").clicked(),
            )
        })
        .inner
    });
    let (yes, no) = modal.inner;
    if yes || no || modal.should_close() {
        screen.orders.extend(session.panel.proposal.take().filter(|_| yes).map(Order::NewRun));
    }
}

/// The shortest `train` command for the session's settings. Its quotes suit every common shell.
pub(in crate::window) fn train_command(session: &Session) -> String {
    let (name, base): (_, Config) = nearest_preset(&session.game, &session.config);
    let mut command = format!("qcade train {} --preset {name}", session.game.name);
    for key in session.config.differences(&base) {
        let value = session.config.get(key.name);
        command +=
            &format!(" --set \"{}={}\"", key.name, value.as_str().map_or_else(|| value.to_string(), String::from));
    }
    command
}
