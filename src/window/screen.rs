//! Lays the window out: the panel on the right, and the stage in the rest.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use super::panel::ArcadePanel;
use super::preferences::Preferences;
use super::shortcuts::HELP;
use super::stage::{Hud, InputClaims};
use super::style;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(bevy_egui::EguiPlugin::default())
        .add_systems(EguiPrimaryContextPass, (set_theme.run_if(run_once), fit_text, draw).chain());
}

/// The window's size in points at which everything is drawn at its natural size. Larger windows zoom.
const NATURAL: Vec2 = Vec2::new(1280.0, 720.0);

/// The least room, in points, that larger text may leave.
const SMALLEST: Vec2 = Vec2::new(720.0, 450.0);

#[derive(SystemParam)]
pub(super) struct Screen<'w, 's> {
    parts: ParamSet<'w, 's, (ArcadePanel<'w, 's>, Hud<'w, 's>)>,
    claims: ResMut<'w, InputClaims>,
}

impl Screen<'_, '_> {
    pub fn show(&mut self, ui: &mut egui::Ui) {
        self.parts.p0().show(ui);
        self.parts.p1().show(ui, &HELP);

        let context = ui.ctx();
        // Tab would leave a button holding the keyboard, which belongs to the game unless text is being typed.
        let typing = context.text_edit_focused();
        if !typing {
            context.memory_mut(egui::Memory::stop_text_input);
        }
        let asking = context.memory(|memory| memory.top_modal_layer().is_some()) || egui::Popup::is_any_open(context);
        *self.claims = InputClaims { keyboard: asking || typing, pointer: asking || context.dragged_id().is_some() };
    }
}

fn draw(mut contexts: EguiContexts, mut screen: Screen) -> Result {
    screen.show(&mut style::root(contexts.ctx_mut()?, "window"));
    Ok(())
}

fn set_theme(mut contexts: EguiContexts) -> Result {
    let context = contexts.ctx_mut()?;
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(style::restyle);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    Ok(())
}

fn fit_text(
    mut contexts: EguiContexts,
    window: Single<&Window, With<PrimaryWindow>>,
    preferences: Res<Preferences>,
) -> Result {
    contexts.ctx_mut()?.set_zoom_factor(zoom(window.size(), preferences.text_size));
    Ok(())
}

/// The zoom for a window of this `size`, with so many steps of larger text.
pub(super) fn zoom(size: Vec2, steps: i8) -> f32 {
    // In quarters, so that a resize does not redraw the fonts at every size on the way.
    let fitting = (((size / NATURAL).min_element() * 4.0 + 0.1).floor() / 4.0).clamp(1.0, 3.0);
    (fitting * 1.1f32.powi(steps.into())).min((size / SMALLEST).min_element().max(1.0)).max(0.5)
}
