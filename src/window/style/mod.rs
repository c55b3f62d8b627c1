//! How everything in egui looks: the theme, a few widgets, and the way that numbers are written.

mod bars;
mod text_box;
mod theme;
mod widgets;
mod words;

pub(super) use bars::*;
pub(super) use text_box::*;
pub(super) use theme::*;
pub(super) use widgets::*;
pub(super) use words::*;
