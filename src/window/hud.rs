//! The bars above and below the stage: who is playing, the scores, the values and the keys.

use bevy_egui::egui::{self, Align, Layout, RichText, Ui};

use super::orders::Order;
use super::palette::{self, ink};
use super::panel::{quiet, title_case};
use super::screen::Screen;
use super::session::Source;
use super::stage::{Credit, RATES};
use crate::arena::Player;

pub(super) fn above(ui: &mut Ui, screen: &mut Screen) {
    let player = screen.stage.player;
    ui.horizontal(|ui| {
        for game in &screen.games.0 {
            let tab = ui.selectable_label(
                game.name == screen.session.game.name,
                RichText::new(title_case(game.name)).size(16.0),
            );
            if tab.on_hover_text("Switch game (G). Each game keeps its own agent.").clicked() {
                screen.orders.push(Order::Game(game.name));
            }
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let (playing, offer) = match player {
                Player::Agent => ("The AI is playing", "Take over (Space)"),
                Player::Person => ("You are playing", "Give to AI (Space)"),
            };
            if ui.button(offer).clicked() {
                screen.orders.push(Order::HandOver);
            }
            ui.label(RichText::new(playing).size(18.0).color(ink(palette::of(player))));
        });
    });
    ui.horizontal(|ui| {
        ui.label(RichText::new(format!("Score {}", screen.arena.score)).size(20.0).strong());
        if screen.stage.credit == Credit::Shared {
            ui.label(quiet("shared game"))
                .on_hover_text("A game that both have played counts toward neither best. R starts one of your own.");
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let known = screen.memory.of(screen.session.game.name);
            for (player, whose, best) in
                [(Player::Agent, "AI's", known.agent_best), (Player::Person, "Your", known.person_best)]
            {
                let best =
                    if screen.stage.credit == Credit::Only(player) { best.max(screen.arena.score) } else { best };
                ui.label(RichText::new(format!("{whose} best {best}")).color(ink(palette::of(player))));
            }
        });
    });
}

pub(super) fn below(ui: &mut Ui, screen: &mut Screen) {
    ui.horizontal(|ui| {
        ui.label(if screen.stage.player == Player::Agent {
            "What the AI expects from each move"
        } else {
            "Hint: what the AI expects from each move"
        });
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if let Some((ending, score)) = screen.stage.last_ending {
                ui.add(egui::Label::new(quiet(format!("Last: {}, {score}", ending.reason()))).truncate());
            }
        });
    });
    screen.mind.show_values(ui);
    ui.horizontal(|ui| speed(ui, screen));
    ui.horizontal(|ui| agent(ui, screen));
    let controls = screen.session.look.controls;
    ui.label(quiet(format!(
        "{controls}{}P: pause · R: restart · G: next game",
        if controls.is_empty() { "" } else { " · " }
    )));
}

fn speed(ui: &mut Ui, screen: &mut Screen) {
    let paused = screen.stage.paused;
    ui.label("Game speed");
    if ui
        .selectable_label(paused, "Pause")
        .on_hover_text("Pause the game on the stage (P). Training goes on.")
        .clicked()
    {
        screen.orders.push(Order::Pause(!paused));
    }
    if ui.button("Step").on_hover_text("Play one tick (N).").clicked() {
        screen.orders.push(Order::StepStage);
    }
    let mut rate = screen.stage.rate(&screen.session, &screen.memory);
    let fastest = if screen.stage.player == Player::Person { 4.0 * screen.session.look.person_rate } else { RATES.1 };
    ui.spacing_mut().slider_width = (ui.available_width() - 110.0).clamp(20.0, 260.0);
    let slider = egui::Slider::new(&mut rate, RATES.0..=fastest).logarithmic(true).max_decimals(0).suffix(" ticks/s");
    if ui.add(slider.clamping(egui::SliderClamping::Edits)).changed() && rate.is_finite() {
        screen.orders.push(Order::StageRate(rate));
    }
}

fn agent(ui: &mut Ui, screen: &mut Screen) {
    const LEARNING: &str = "the one learning";
    const BEST: &str = "the best so far";
    let session = &mut *screen.session;
    let shown = match &session.source {
        Source::Learning => LEARNING,
        Source::Best => BEST,
        Source::Fixed(name, _) => name,
    };
    let label = ui.label("Agent");
    let choices = egui::ComboBox::from_id_salt("agent").selected_text(shown).width(150.0).truncate();
    let choices = choices.close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show_ui(ui, |ui| {
        let given = screen.orders.len();
        let offers = [
            (LEARNING, true, Order::ShowLearning),
            (BEST, session.best.is_some(), Order::ShowBest),
            (Source::BUNDLED, session.game.bundled.is_some(), Order::ShowModel(None)),
        ];
        for (name, exists, order) in offers {
            if ui.add_enabled(exists, egui::Button::selectable(name == shown, name)).clicked() {
                screen.orders.push(order);
            }
        }
        ui.label(quiet("or drop a model on the window"));
        let path = ui.add(egui::TextEdit::singleline(&mut session.panel.path).hint_text("or type its path, and Enter"));
        if path.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
            screen.orders.push(Order::ShowModel(Some(session.panel.path.trim().trim_matches('"').into())));
        }
        if screen.orders.len() > given {
            ui.close();
        }
    });
    choices.response.labelled_by(label.id);
    ui.checkbox(&mut session.panel.inputs_on_board, "Draw what it sees (I)");
}
