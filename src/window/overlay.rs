//! What is drawn over the field: the sensors, the countdown, and the pause and ending screens.

use bevy::prelude::Vec2;
use bevy_egui::egui::{self, Align2, Color32, FontId, Rect, Sense, Stroke, Ui, vec2};

use super::Mark;
use super::orders::Order;
use super::palette::{self, ink};
use super::panel::title_case;
use super::screen::Screen;
use super::stage::{BEAT, Phase};
use crate::agent::Ending;
use crate::arena::Player;

pub(super) fn show(ui: &mut Ui, screen: &mut Screen) {
    let (view, zoom) = (*screen.view, ui.ctx().zoom_factor());
    let at = |point: Vec2| egui::Pos2::from((view.to_window(point) / zoom).to_array());
    let field = Rect::from_min_max(at(Vec2::ZERO), at(view.field));
    let painter = ui.painter().with_clip_rect(ui.available_rect_before_wrap());
    let stage = &screen.stage;
    let accent = ink(palette::of(stage.player));
    painter.rect_stroke(field, 2.0, Stroke::new(2.0, accent.gamma_multiply(0.5)), egui::StrokeKind::Outside);

    let tint = |strength: f32| ink(palette::PURPLE).gamma_multiply(0.35 + 0.65 * strength);
    for mark in screen.marks.0.iter().filter(|_| screen.session.panel.inputs_on_board) {
        match *mark {
            Mark::Area(area, strength) => {
                let area = Rect::from_min_max(at(area.min), at(area.max));
                painter.rect(
                    area,
                    0.0,
                    tint(1.0).gamma_multiply(0.55 * strength),
                    Stroke::new(1.0, tint(strength)),
                    egui::StrokeKind::Inside,
                );
            }
            Mark::Line(from, to, strength) => {
                painter.line_segment([at(from), at(to)], Stroke::new(1.5, tint(strength)));
            }
        }
    }

    let person = stage.player == Player::Person;
    let (title, detail, on_click) = match (stage.phase, stage.last_ending) {
        (Phase::Over { .. }, Some((ending, score))) => {
            let title = match ending {
                Ending::Won(_) if person => "You win!",
                Ending::Won(_) => "The AI wins!",
                Ending::Lost(_) => "Game over",
                Ending::Cut(_) => "Out of time",
            };
            let again = if person { "\nClick or press R to play again" } else { "" };
            (
                title.into(),
                format!("{}. Score {score}{again}", title_case(ending.reason())),
                person.then_some(Order::Restart),
            )
        }
        _ if stage.paused => ("Paused".into(), "Click or press P to go on".into(), Some(Order::Pause(false))),
        (Phase::Countdown { seconds_left }, _) => {
            (format!("{}", (seconds_left / BEAT).ceil().max(1.0)), screen.session.look.controls.into(), None)
        }
        _ => return,
    };
    // Only a person's finished game may be covered: any other is being looked at.
    let covering = person && stage.is_over();
    let anchor = if covering { field.center() } else { field.center_top() + vec2(0.0, 35.0) };
    let scale = if covering { 1.3 } else { 1.0 };
    let plate = painter.add(egui::Shape::Noop);
    let title = painter.text(anchor, Align2::CENTER_BOTTOM, title, FontId::proportional(26.0 * scale), accent);
    let mut detail =
        egui::text::LayoutJob::simple(detail, FontId::proportional(13.0 * scale), ink(palette::WHITE), f32::INFINITY);
    detail.halign = egui::Align::Center;
    let detail = painter.layout_job(detail);
    let text = title.union(detail.rect.translate(anchor.to_vec2()));
    painter.galley(anchor, detail, Color32::WHITE);
    painter.set(plate, egui::Shape::rect_filled(text.expand2(vec2(16.0, 4.0 * scale)), 8.0, ink(palette::BACKDROP)));

    if ui.interact(field, ui.id().with("field"), Sense::CLICK).clicked() {
        screen.orders.extend(on_click);
    }
}
