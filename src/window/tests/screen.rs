//! The real screen in egui_kittest, with the window's app behind it.

use std::time::Duration;

use bevy::ecs::system::SystemState;
use bevy::prelude::{Deref, DerefMut};
use bevy_egui::egui::accesskit::Role;
use bevy_egui::egui::{self, Key};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use tempfile::{TempDir, tempdir};

use super::desk::Desk;
use crate::settings::Value;
use crate::training::Request;
use crate::window::screen::Screen;

#[derive(Deref, DerefMut)]
pub struct Screenful(Harness<'static, (Desk, TempDir)>);

impl Screenful {
    pub fn new(size: [f32; 2], request: Request) -> Self {
        let data = tempdir().unwrap();
        let mut desk = Desk::open(data.path(), request);
        let mut state = SystemState::<Screen>::new(desk.world_mut());
        let show = move |ui: &mut egui::Ui, (desk, _): &mut (Desk, TempDir)| {
            crate::window::style::restyle(ui.style_mut());
            desk.frame(Duration::ZERO);
            state.get_mut(desk.world_mut()).unwrap().show(ui);
            state.apply(desk.world_mut());
        };
        Self(Harness::builder().with_size(size).build_ui_state(show, (desk, data)))
    }

    /// Tall enough that every fold, opened, is in reach.
    pub fn tall(request: Request) -> Self {
        Self::new([1280.0, 3000.0], request)
    }

    pub fn desk(&mut self) -> &mut Desk {
        &mut self.state_mut().0
    }

    /// Waits for `done`, and then draws.
    pub fn until(&mut self, done: impl Fn(&mut Desk) -> bool) {
        self.desk().until(done);
        self.run_steps(3);
    }

    pub fn click(&mut self, label: &str) {
        self.get_by_label(label).click();
        self.run_steps(6);
    }

    pub fn says(&self, words: &str) -> bool {
        self.query_all_by_label_contains(words).next().is_some()
    }

    /// The whole text that holds `words`.
    pub fn sentence(&self, words: &str) -> String {
        let node = self.query_all_by_label_contains(words).next().unwrap_or_else(|| panic!("nothing says {words:?}"));
        node.accesskit_node().value().unwrap()
    }

    pub fn setting(&self, key: &str) -> Value {
        self.state().0.report().config.get(key).clone()
    }

    pub fn click_number(&mut self, label: &str) {
        self.get_by_role_and_label(Role::TextInput, label).click();
        self.run_steps(3);
    }

    pub fn type_into(&mut self, label: &str, text: &str) {
        self.click_number(label);
        self.type_and_enter(text);
    }

    pub fn type_and_enter(&mut self, text: &str) {
        self.event(egui::Event::Text(text.into()));
        self.key_press(Key::Enter);
        self.run_steps(4);
    }
}
