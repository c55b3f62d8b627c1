//! A table of values, with its rows filling in.

use bevy_egui::egui::{self, Color32, Rect, Stroke, Ui, Vec2, vec2};

use crate::network::best_action;
use crate::window::panel::inputs;
use crate::window::report::Position;
use crate::window::style::{self, BUTTON, GAIN, RANDOM, Swatch, TARGET, TEXT, VALUE, WELL, grouped, quiet};

const COLORS: [Color32; 4] = [VALUE, TARGET, RANDOM, GAIN];

pub fn show(ui: &mut Ui, position: &Position, entries: &[f32]) {
    let actions = &position.interface.actions;
    let rows: Vec<&[f32]> = entries.chunks(actions.len()).collect();
    let is_filled = |row: &[f32]| row.iter().any(|&value| value != 0.0);
    let filled = rows.iter().filter(|row| is_filled(row)).count();
    ui.label(format!("{} of its {} rows are filled in", grouped(filled as u64), grouped(rows.len() as u64)));
    ui.label(quiet(
        "A table has one row of Q(s, a) for each combination of inputs, and learns nothing about a row until it has \
         been there. Each square is a row, in the colour of its best move.",
    ));

    let columns = ((2 * rows.len()) as f32).sqrt().log2().floor().exp2() as usize;
    let lines = rows.len().div_ceil(columns) as f32;
    let side = (ui.available_width() / columns as f32).min(230.0 / lines).max(0.1);
    let (area, _) = style::canvas(ui, side * lines);
    let square = |row: usize| {
        let corner = area.min + side * vec2((row % columns) as f32, (row / columns) as f32);
        Rect::from_min_size(corner, Vec2::splat(side)).shrink(0.07 * side)
    };
    let mut mesh = egui::Mesh::default();
    mesh.add_colored_rect(square(0).union(square(rows.len() - 1)), WELL);
    for (number, row) in rows.iter().enumerate().filter(|(_, row)| is_filled(row)) {
        mesh.add_colored_rect(square(number), COLORS[best_action(row, 0) % COLORS.len()]);
    }
    ui.painter().add(mesh);
    let present = position.row.iter().fold(0, |number, &flag| number << 1 | usize::from(flag > 0.5));
    ui.painter().rect_stroke(square(present).expand(2.0), 1.0, Stroke::new(2.0, TEXT), egui::StrokeKind::Outside);
    style::legend(ui, |ui| {
        for (name, color) in actions.iter().zip(COLORS.iter().cycle()) {
            style::key(ui, Swatch::Square, *color, name);
        }
        style::key(ui, Swatch::Square, BUTTON.lerp_to_gamma(TEXT, 0.4), "dark: never visited");
    });

    ui.label(format!("The game is now in row {}", grouped(present as u64)));
    inputs::in_brief(ui, position.interface, position.row);
}
