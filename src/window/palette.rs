//! The colours of every game and plot. The bright ones are Okabe and Ito's, which people with any
//! common kind of colour blindness can tell apart.

use bevy::prelude::*;
use bevy_egui::egui::Color32;

/// Around the field.
pub const BACKDROP: Color = Color::srgb_u8(13, 16, 23);
/// The field.
pub const FIELD: Color = Color::srgb_u8(27, 33, 46);
/// Text and the ball.
pub const WHITE: Color = Color::srgb_u8(236, 239, 244);
/// Quiet text.
pub const GREY: Color = Color::srgb_u8(160, 169, 184);
/// The AI's colour.
pub const SKY: Color = Color::srgb_u8(86, 180, 233);
/// The person's colour.
pub const YELLOW: Color = Color::srgb_u8(240, 228, 66);
/// Orange.
pub const ORANGE: Color = Color::srgb_u8(230, 159, 0);
/// Bluish green.
pub const GREEN: Color = Color::srgb_u8(0, 158, 115);
/// Deep blue.
pub const BLUE: Color = Color::srgb_u8(0, 114, 178);
/// Vermilion.
pub const RED: Color = Color::srgb_u8(213, 94, 0);
/// Reddish purple.
pub const PURPLE: Color = Color::srgb_u8(204, 121, 167);

/// The colour of whoever is playing.
pub fn of(player: crate::arena::Player) -> Color {
    match player {
        crate::arena::Player::Agent => SKY,
        crate::arena::Player::Person => YELLOW,
    }
}

/// `color` for egui.
pub(super) fn ink(color: Color) -> Color32 {
    let [red, green, blue, alpha] = color.to_srgba().to_u8_array();
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}
