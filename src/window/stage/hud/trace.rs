//! The agent's values through the game, along which one scrubs back to any moment.

use std::ops::Range;

use bevy_egui::egui::{self, Align2, CursorIcon, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use crate::window::stage::recording::{Chooser, Recording};
use crate::window::style::{self, BUTTON, MUTED, PERSON, QUIET, RANDOM, SMALL, Scale, TEXT, VALUE, grouped};

/// How many ticks the trace shows, and how many it leaves room for in a game that has had fewer.
const WIDEST: usize = 300;
const NARROWEST: usize = 40;

/// The ticks in view. They stay put during a review, so that they never slide under the pointer.
#[derive(Default)]
pub struct Trace {
    end: usize,
}

impl Trace {
    /// Keeps the moment after `now` ticks in view, and returns the ticks that are.
    pub fn follow(&mut self, recording: &Recording, now: usize, reviewing: bool) -> Range<usize> {
        let length = recording.moves.len();
        if !reviewing || self.end > length {
            self.end = length;
        }
        if !(self.end.saturating_sub(WIDEST)..=self.end).contains(&now) {
            self.end = (now + WIDEST / 2).max(WIDEST).min(length);
        }
        self.end.saturating_sub(WIDEST)..self.end
    }
}

/// Draws the best value at each of `ticks` in `area`. Returns the moment that was pointed at.
pub fn close_up(
    ui: &Ui,
    area: Rect,
    scale: Scale,
    recording: &Recording,
    ticks: Range<usize>,
    now: usize,
) -> Option<usize> {
    let painter = ui.painter();
    scale.ground(painter, area);
    scale.label(painter, area);
    let (across, span) = (area.x_range().shrink(6.0), ticks.len().max(NARROWEST) as f32);
    let x = |tick: usize| egui::lerp(across, (tick - ticks.start) as f32 / span);
    let point = |tick: usize| pos2(x(tick), scale.y(recording.best_value_at(tick), area));

    for tick in ticks.clone() {
        let played = recording.moves[tick];
        if played.reward != 0.0 {
            let (edge, inward) = if played.reward > 0.0 { (area.top(), 7.0) } else { (area.bottom(), -7.0) };
            painter.line_segment(
                [pos2(x(tick), edge), pos2(x(tick), edge + inward)],
                (2.0, style::of_sign(played.reward)),
            );
        }
    }
    let mut start = ticks.start;
    for stretch in recording.moves[ticks.clone()].chunk_by(|a, b| a.by.player() == b.by.player()) {
        let color = if stretch[0].by == Chooser::Person { PERSON } else { VALUE };
        let points = (start..ticks.end.min(start + stretch.len() + 1)).map(point).collect();
        painter.with_clip_rect(area.expand(2.0)).add(Shape::line(points, Stroke::new(1.6, color)));
        start += stretch.len();
    }
    for tick in ticks.clone().filter(|&tick| recording.moves[tick].by == Chooser::Chance) {
        painter.circle_filled(point(tick), 2.6, RANDOM);
    }
    painter.vline(x(now.clamp(ticks.start, ticks.end)), area.y_range(), Stroke::new(1.0, TEXT));

    let share = pointed_share(ui, area, across, "the trace of its values")?;
    Some((ticks.start + (share * span).round() as usize).min(ticks.end))
}

/// Draws the whole game as a rail in `area`. Returns the moment that was pointed at.
pub fn whole_game(ui: &Ui, area: Rect, length: usize, in_view: Range<usize>, now: usize) -> Option<usize> {
    let painter = ui.painter();
    let text = format!("{} of {} moves", grouped(now as u64), grouped(length as u64));
    painter.text(area.right_center(), Align2::RIGHT_CENTER, text, SMALL, QUIET);
    // Wide enough for any count of as many digits, so that the rail stays still.
    let rail = area.with_max_x(area.right() - 72.0 - 16.0 * grouped(length.max(100) as u64).len() as f32);
    let across = rail.x_range().shrink(6.0);
    let x = |tick: usize| egui::lerp(across, tick as f32 / length.max(1) as f32);
    let band = |from: f32, to: f32| {
        Rect::from_x_y_ranges(from..=to, rail.y_range()).shrink2(vec2(0.0, rail.height() / 2.0 - 2.0))
    };
    painter.rect_filled(band(across.min, across.max), 2.0, BUTTON);
    painter.rect_filled(band(x(in_view.start), x(in_view.end)), 2.0, MUTED);
    painter.circle_filled(pos2(x(now), rail.center().y), 5.5, TEXT);
    Some((pointed_share(ui, rail, across, "the whole game")? * length as f32).round() as usize)
}

/// How far `across` the pointer is held down in `area`.
fn pointed_share(ui: &Ui, area: Rect, across: egui::Rangef, name: &str) -> Option<f32> {
    let response = ui.interact(area, ui.id().with(name), Sense::click_and_drag());
    style::describe(&response, || name.into());
    let response = response.on_hover_cursor(CursorIcon::ResizeHorizontal);
    let response = response.on_hover_text("Drag to go back through the game. The arrow keys then go a move at a time.");
    let pointer = response.interact_pointer_pos().filter(|_| across.span() > 0.0)?;
    Some(egui::remap_clamp(pointer.x, across, 0.0..=1.0))
}
