//! The bar above the stage: the games, the scores, and who is playing.

use bevy::prelude::Commands;
use bevy_egui::egui::{RichText, Ui};

use crate::arena::Player;
use crate::window::palette::{self, ink};
use crate::window::preferences::Preferences;
use crate::window::runs::{Games, OpenGame};
use crate::window::stage::moment::Moment;
use crate::window::stage::requests::HandOver;
use crate::window::stage::state::Phase;
use crate::window::style::{self, quiet, title_case};

/// Narrower than this, the bar takes two rows.
const ONE_ROW: f32 = 730.0;

pub fn show(ui: &mut Ui, moment: &Moment, games: &Games, preferences: &Preferences, commands: &mut Commands) {
    let is_wide = ui.available_width() >= ONE_ROW;
    ui.horizontal(|ui| {
        let names: Vec<String> = games.0.iter().map(|game| title_case(game.name)).collect();
        let tooltip = "Switch game (G). Each game keeps its own agent.";
        let tabs: Vec<_> = games.0.iter().zip(&names).map(|(game, name)| (game.name, name.as_str(), tooltip)).collect();
        if let Some(name) = style::segments(ui, Some(moment.run().game.name), &tabs) {
            commands.trigger(OpenGame(name));
        }
        if is_wide {
            ui.add_space(6.0);
            scores(ui, moment, preferences);
        }
        style::from_right(ui, |ui| {
            let offer = match (moment.player(), moment.phase()) {
                (Player::Agent, Phase::Review) => "Take over here (Space)",
                (Player::Agent, _) => "Take over (Space)",
                (Player::Person, _) => "Give to AI (Space)",
            };
            if ui.button(offer).clicked() {
                commands.trigger(HandOver);
            }
            if is_wide {
                who_plays(ui, moment);
            }
        });
    });
    if !is_wide {
        ui.horizontal(|ui| {
            scores(ui, moment, preferences);
            style::from_right(ui, |ui| who_plays(ui, moment));
        });
    }
}

fn who_plays(ui: &mut Ui, moment: &Moment) {
    let text = match (moment.player(), moment.flock()) {
        (Player::Person, _) => "You are playing".into(),
        (Player::Agent, Some((flock, alive))) => format!("Generation {}: {alive} of {}", flock.generation, flock.size),
        (Player::Agent, None) => "The AI is playing".into(),
    };
    ui.label(RichText::new(text).size(16.0).color(ink(palette::of(moment.player()))));
}

fn scores(ui: &mut Ui, moment: &Moment, preferences: &Preferences) {
    ui.label(RichText::new(format!("Score {}", moment.score())).size(20.0));
    let known = preferences.of(moment.run().game.name);
    let text = match moment.recording().counts_for() {
        None if !moment.recording().moves.is_empty() => "counts for no best".into(),
        _ => format!("best: AI {}, you {}", known.agent_best, known.person_best),
    };
    ui.label(quiet(text))
        .on_hover_text("A game counts toward a best only while one player has played it, with no going back.");
}
