//! The window without a screen: its real systems and widgets, driven by made-up input.

mod desk;
mod inside;
mod own_app;
mod panel;
mod playing;
mod reviewing;
mod runs;
mod screen;
mod teaching;
