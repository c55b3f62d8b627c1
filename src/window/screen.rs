//! Lays the window out: the panel on the right, bars above and below the stage, notices over it.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use super::input::Gate;
use super::memory::Memory;
use super::orders::{Games, Orders};
use super::panel::{self, Mind, Notices};
use super::session::Session;
use super::stage::Stage;
use super::view::StageView;
use super::{Marks, hud, overlay};
use crate::arena::Arena;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(bevy_egui::EguiPlugin::default()).add_systems(EguiPrimaryContextPass, draw);
}

/// Everything that the screen shows, and the orders that its widgets give.
#[derive(SystemParam)]
pub(super) struct Screen<'w, 's> {
    pub session: ResMut<'w, Session>,
    pub stage: Res<'w, Stage>,
    pub arena: Single<'w, 's, &'static Arena>,
    pub games: Res<'w, Games>,
    pub memory: Res<'w, Memory>,
    pub marks: Res<'w, Marks>,
    pub mind: Mind<'w>,
    pub notices: ResMut<'w, Notices>,
    pub orders: ResMut<'w, Orders>,
    pub view: ResMut<'w, StageView>,
    gate: ResMut<'w, Gate>,
}

fn draw(mut contexts: EguiContexts, mut screen: Screen) -> Result {
    screen.show(&mut panel::root(contexts.ctx_mut()?));
    Ok(())
}

impl Screen<'_, '_> {
    pub fn show(&mut self, ui: &mut egui::Ui) {
        panel::side(ui, |ui| panel::training::show(ui, self));
        egui::Panel::top("players").resizable(false).frame(panel::frame(ui)).show(ui, |ui| hud::above(ui, self));
        egui::Panel::bottom("moves").resizable(false).frame(panel::frame(ui)).show(ui, |ui| hud::below(ui, self));

        let area = ui.available_rect_before_wrap() * ui.ctx().zoom_factor();
        self.view.area = Rect::new(area.min.x, area.min.y, area.max.x, area.max.y);
        overlay::show(ui, self);
        panel::training::confirm_new_run(ui, self);

        let context = ui.ctx();
        // Tab would leave a button holding the keyboard, which belongs to the game unless text is being typed.
        let typing = context.text_edit_focused();
        if !typing {
            context.memory_mut(egui::Memory::stop_text_input);
        }
        let asking = self.session.panel.proposal.is_some() || egui::Popup::is_any_open(context);
        *self.gate = Gate { keyboard: asking || typing, pointer: asking || context.dragged_id().is_some() };
    }
}
