//! A box that shows a value, and takes a new one only when something was really typed.

use bevy_egui::egui::text::{CCursor, CCursorRange};
use bevy_egui::egui::{self, Align, Id, Key, Response, TextEdit, Ui};

use super::theme::RULE;

/// The text while the box has the keyboard. The value behind it may move meanwhile.
#[derive(Clone, Default)]
struct Draft {
    text: String,
    edited: bool,
}

/// Shows `value`. Returns what was typed over it, once the box is left other than by Escape.
pub fn text_box(ui: &mut Ui, id: Id, value: &str, width: f32, align: Align) -> (Response, Option<String>) {
    let stored = ui.data_mut(|data| data.remove_temp::<Draft>(id));
    let is_new = stored.is_none();
    let mut draft = stored.unwrap_or_else(|| Draft { text: value.into(), edited: false });
    let edit = TextEdit::singleline(&mut draft.text).id(id).font(egui::TextStyle::Button).horizontal_align(align);
    let outlined = |ui: &mut Ui| {
        ui.visuals_mut().widgets.inactive.bg_stroke = egui::Stroke::new(1.0, RULE);
        edit.desired_width(width).margin(egui::Margin::symmetric(5, 3)).show(ui)
    };
    let mut output = ui.scope(outlined).inner;
    let response = output.response.response.clone();
    draft.edited |= response.changed();

    if !response.has_focus() {
        let cancelled = ui.input(|input| input.key_pressed(Key::Escape));
        return (response, (draft.edited && !cancelled).then(|| draft.text.trim().into()));
    }
    if is_new {
        let all = CCursorRange::two(CCursor::new(0), CCursor::new(draft.text.chars().count()));
        output.state.cursor.set_char_range(Some(all));
        output.state.store(ui.ctx(), id);
    }
    ui.data_mut(|data| data.insert_temp(id, draft));
    (response, None)
}
