//! The replay: how full it is, and what kinds of step it holds.

use bevy_egui::egui::{self, Align2, Color32, Rect, Ui, Vec2, pos2, vec2};

use crate::agent::Census;
use crate::window::report::Report;
use crate::window::style::{
    self, GAIN, LOSS, MUTED, PERSON, QUIET, RANDOM, SMALL, TEXT, VALUE, WELL, grouped, percent, quiet,
};

/// The squares that stand for the whole replay: columns and rows.
const SQUARES: [usize; 2] = [40, 10];

pub fn show(ui: &mut Ui, report: &Report) {
    let Some(census) = &report.census else { return };
    ui.label(quiet(format!(
        "The replay is the agent's memory of its latest steps: a position, a move, a reward and the next position. \
         Each update draws {} of them at random, so that it learns from many games at once, and from each step more \
         than once. When it is full, the oldest step makes way for the newest.",
        grouped(report.settings.batch_size as u64)
    )));
    let [filled, capacity] =
        [census.filled, census.capacity].map(|count| grouped(count.min(report.settings.replay) as u64));
    ui.label(format!("It holds {filled} of {capacity} steps"));
    squares(ui, census);

    ui.add_space(4.0);
    ui.label("What they are");
    let kinds = [
        ("with a reward", census.rewarded, GAIN),
        ("with a penalty", census.punished, LOSS),
        ("with neither", census.filled.saturating_sub(census.rewarded + census.punished), MUTED),
        ("random moves (ε)", census.random, RANDOM),
        ("lost the game", census.lost, LOSS),
        ("won the game", census.won, VALUE),
        ("ran out of time", census.cut, QUIET),
    ];
    ui.spacing_mut().item_spacing.y = 2.0;
    for (name, count, color) in kinds {
        share(ui, name, count, census.filled, color);
    }
    if report.demonstrations > 0 {
        let count = grouped(report.demonstrations as u64);
        ui.label(quiet(format!("It also keeps {count} moves of yours, which never age out.")).color(PERSON));
    }
}

/// The replay as squares, sorted by reward.
fn squares(ui: &mut Ui, census: &Census) {
    let ([columns, rows], all) = (SQUARES, SQUARES[0] * SQUARES[1]);
    let each = census.capacity.max(1) as f32 / all as f32;
    let side = (ui.available_width() / columns as f32).max(1.0);
    let (area, _) = style::canvas(ui, side * rows as f32);
    let ends = [(census.rewarded, GAIN), (census.rewarded + census.punished, LOSS), (census.filled, MUTED)];
    let mut mesh = egui::Mesh::default();
    for square in 0..all {
        let kind = ends.iter().find(|&&(end, _)| (square as f32 + 0.5) * each < end as f32);
        let corner = area.min + side * vec2((square / rows) as f32, (square % rows) as f32);
        mesh.add_colored_rect(
            Rect::from_min_size(corner, Vec2::splat(0.86 * side)),
            kind.map_or(WELL, |&(_, color)| color),
        );
    }
    ui.painter().add(mesh);
    ui.label(quiet(format!("Each square is about {} steps, sorted by their reward.", style::figure(each))));
}

/// One kind of step, as a bar of its share of `all`.
fn share(ui: &mut Ui, name: &str, count: usize, all: usize, color: Color32) {
    let (area, response) = style::canvas(ui, 20.0);
    style::describe(&response, || format!("{count} {name}"));
    let (painter, share) = (ui.painter(), count as f32 / all.max(1) as f32);
    let rail = Rect::from_min_max(area.min + vec2(118.0, 5.0), area.max - vec2(112.0, 5.0));
    painter.text(area.left_center(), Align2::LEFT_CENTER, name, SMALL, TEXT);
    painter.rect_filled(rail, 2.0, WELL);
    if count > 0 {
        painter.rect_filled(rail.with_max_x(rail.left() + (share * rail.width()).max(1.5)), 2.0, color);
    }
    painter.text(pos2(area.right() - 46.0, area.center().y), Align2::RIGHT_CENTER, grouped(count as u64), SMALL, TEXT);
    painter.text(area.right_center(), Align2::RIGHT_CENTER, percent(share), SMALL, QUIET);
}
