//! What the agent sees in the first arena, and what it makes of it.

use bevy::ecs::system::SystemParam;
use bevy::prelude::Res;
use bevy_egui::egui::{self, Align2, Color32, FontId, Rect, Sense, Ui, vec2};

use super::quiet;
use crate::agent::{Interface, Observations, Policy, best_action};
use crate::window::palette::{self, ink};

#[derive(SystemParam)]
pub(in crate::window) struct Mind<'w> {
    interface: Res<'w, Interface>,
    observations: Res<'w, Observations>,
    policy: Res<'w, Policy>,
}

impl Mind<'_> {
    /// A bar for each action's value in the present position, with the highest marked.
    pub fn show_values(&self, ui: &mut Ui) {
        let values = self.policy.0.of(self.observations.get(0));
        let chosen = best_action(&values);
        // The values differ by little, so the bars show the differences and the numbers the sizes.
        let lowest = values.iter().copied().fold(f32::INFINITY, f32::min);
        let span = (values[chosen] - lowest).max(0.05);
        let across = values.len().min(4);
        let width = (ui.available_width() - (across - 1) as f32 * ui.spacing().item_spacing.x) / across as f32 - 0.1;
        ui.horizontal_wrapped(|ui| {
            for (action, (name, value)) in self.interface.actions.iter().zip(&values).enumerate() {
                let (name, color) = match action == chosen {
                    true => (format!("▶ {name}"), ink(palette::BLUE)),
                    false => (name.clone(), Color32::from_rgb(62, 70, 86)),
                };
                let share = 1.0 - 0.85 * (values[chosen] - value) / span;
                bar(ui, vec2(width, 24.0), &name, *value, share, color).on_hover_text(
                    "The reward that the agent expects from this move on. It plays the marked one, unless it explores.",
                );
            }
        });
    }

    /// A folded list of the sensors by name.
    pub fn show_inputs(&self, ui: &mut Ui) {
        ui.collapsing(format!("The {} inputs that it sees", self.interface.sensors.len()), |ui| {
            ui.label(quiet("Hand-designed sensors describe the position. Which move to make is learned."));
            ui.spacing_mut().item_spacing.y = 1.0;
            for (sensor, &value) in self.interface.sensors.iter().zip(self.observations.get(0)) {
                let color = ink(if value < 0.0 { palette::RED } else { palette::BLUE }).gamma_multiply(0.8);
                bar(ui, vec2(ui.available_width(), 17.0), &sensor.name, value, value.abs(), color);
            }
        });
    }
}

fn bar(ui: &mut Ui, size: egui::Vec2, name: &str, value: f32, share: f32, color: Color32) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(size.max(vec2(1.0, 1.0)), Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::ProgressIndicator, true, name));
    if ui.is_rect_visible(rect) {
        let painter = ui.painter_at(rect);
        let end = egui::lerp(rect.x_range(), if share.is_nan() { 0.0 } else { share.min(1.0) });
        painter.rect_filled(rect, 3.0, ink(palette::BACKDROP));
        painter.rect_filled(Rect::from_x_y_ranges(rect.left()..=end, rect.y_range()), 3.0, color);
        let (font, white) = (FontId::proportional(13.0), ink(palette::WHITE));
        let number = if value.abs() < 1e4 { format!("{value:.2}") } else { format!("{value:.0e}") };
        painter.text(rect.left_center() + vec2(6.0, 0.0), Align2::LEFT_CENTER, name, font.clone(), white);
        painter.text(rect.right_center() - vec2(6.0, 0.0), Align2::RIGHT_CENTER, number, font, white);
    }
    response
}
