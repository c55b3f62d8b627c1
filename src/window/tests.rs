//! The window without a screen: its real systems and widgets, driven by made-up input.

mod desk;
mod panel;
mod playing;
