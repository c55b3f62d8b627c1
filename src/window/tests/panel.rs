//! The real screen in egui_kittest, with the window's app behind it.

use std::time::Duration;

use bevy::ecs::system::SystemState;
use bevy_egui::egui::accesskit::Role;
use bevy_egui::egui::{self, Key};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use tempfile::{TempDir, tempdir};

use super::desk::{Desk, request};
use crate::arena::Player;
use crate::settings::Value;
use crate::training::{Request, Setup};
use crate::window::link::Pace;
use crate::window::panel::training::train_command;
use crate::window::screen::Screen;
use crate::window::session::Source;

type Screenful = Harness<'static, (Desk, TempDir)>;

fn screen(size: [f32; 2], settings: &[&str]) -> Screenful {
    let data = tempdir().unwrap();
    let desk = Desk::open(data.path(), None, Player::Agent, request(settings));
    let show = |ui: &mut egui::Ui, (desk, _): &mut (Desk, TempDir)| {
        desk.frame(Duration::ZERO);
        SystemState::<Screen>::new(desk.world_mut()).get_mut(desk.world_mut()).unwrap().show(ui);
    };
    Harness::builder().with_size(size).build_ui_state(show, (desk, data))
}

/// Tall enough that every fold, opened, is in reach.
fn tall(settings: &[&str]) -> Screenful {
    screen([1280.0, 2400.0], settings)
}

fn click(screen: &mut Screenful, label: &str) {
    screen.get_by_label(label).click();
    screen.run_steps(6);
}

fn setting(screen: &Screenful, key: &str) -> Value {
    screen.state().0.session().config.get(key).clone()
}

fn type_into(screen: &mut Screenful, label: &str, text: &str) {
    let row = screen.get_by_role_and_label(Role::Slider, label).rect().y_range();
    screen.get_all_by_role(Role::SpinButton).find(|number| row.contains(number.rect().center().y)).unwrap().focus();
    screen.run_steps(2);
    screen.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
    screen.event(egui::Event::Text(text.into()));
    screen.key_press(Key::Enter);
    screen.run_steps(4);
}

#[test]
fn the_first_screen_says_who_plays_and_a_button_hands_over() {
    let mut screen = screen([800.0, 600.0], &[]);
    for label in ["The AI is playing", "An AI is learning Snake", "P: pause", "▶ "] {
        assert!(screen.query_by_label_contains(label).is_some(), "{label}");
    }
    click(&mut screen, "Take over (Space)");
    assert!(screen.query_by_label("You are playing").is_some());
    click(&mut screen, "Breakout");
    assert!(screen.query_by_label("An AI is learning Breakout").is_some());
}

#[test]
fn moving_a_scheduled_value_takes_it_over_and_one_click_gives_it_back() {
    let mut screen = tall(&[]);
    let schedule = setting(&screen, "learning_rate");
    screen.run_steps(5);
    assert!(schedule.is_table() && setting(&screen, "learning_rate") == schedule);
    let third = screen.get_by_role_and_label(Role::Slider, "Learning rate").rect().lerp_inside([1.0 / 3.0, 0.5]);
    screen.hover_at(third);
    screen.drag_at(third);
    screen.run_steps(2);
    screen.drop_at(third);
    screen.run_steps(3);
    // A third of the way along a logarithmic slider from 0.000001 to 1.
    let moved = setting(&screen, "learning_rate");
    assert!(moved.as_float().is_some_and(|rate| (0.00005..0.0002).contains(&rate)), "{moved}");
    screen.get_by_role_and_label(Role::Button, "auto").click();
    screen.run_steps(3);
    assert_eq!(setting(&screen, "learning_rate"), schedule);
}

#[test]
fn the_mark_of_a_change_does_not_move_the_slider_being_dragged() {
    let mut screen = screen([800.0, 600.0], &[]);
    let place = |screen: &Screenful| screen.get_by_role_and_label(Role::Slider, "Exploration").rect();
    click(&mut screen, "Full");
    let before = place(&screen);
    type_into(&mut screen, "Exploration", "0.3");
    screen.state_mut().0.until(|desk| desk.session().metrics.rows.iter().any(|row| !row.changed.is_empty()));
    screen.run_steps(3);
    assert!(screen.query_by_label_contains("changed: exploration").is_some());
    assert_eq!(place(&screen), before);
}

#[test]
fn a_number_can_be_typed_over_a_schedule_that_is_moving() {
    let mut screen = tall(&[]);
    click(&mut screen, "Full");
    screen.get_all_by_role(Role::SpinButton).next().unwrap().click();
    screen.run_steps(3);
    for letter in "0.25".chars() {
        let steps = screen.state().0.session().progress.steps;
        screen.state_mut().0.until(|desk| desk.session().progress.steps > steps);
        screen.event(egui::Event::Text(letter.into()));
        screen.step();
    }
    screen.key_press(Key::Enter);
    screen.run_steps(4);
    assert_eq!(setting(&screen, "learning_rate"), Value::Float(0.25));
}

#[test]
fn only_typing_takes_the_keyboard_from_the_game() {
    let mut screen = tall(&[]);
    let gated = |screen: &mut Screenful| {
        screen.run_steps(3);
        screen.state().0.world().resource::<crate::window::input::Gate>().keyboard
    };
    screen.key_press(Key::Tab);
    assert!(!gated(&mut screen));
    screen.get_all_by_role(Role::SpinButton).next().unwrap().click();
    assert!(gated(&mut screen));
}

#[test]
fn no_typed_value_leaves_a_settings_range() {
    let mut screen = tall(&[]);
    click(&mut screen, "More learning settings");
    type_into(&mut screen, "Discount (gamma)", "0.5");
    assert_eq!(setting(&screen, "gamma"), 0.5.into());
    for text in ["NaN", "inf", "-3", "1e99", "seven", ""] {
        type_into(&mut screen, "Discount (gamma)", text);
        type_into(&mut screen, "Batch size", text);
        assert!((0.0..=1.0).contains(&setting(&screen, "gamma").as_float().unwrap()), "{text}");
        assert!((1..=16_384).contains(&setting(&screen, "batch_size").as_integer().unwrap()), "{text}");
    }
}

#[test]
fn a_setting_that_needs_a_new_network_asks_first_and_keeps_the_old_run_and_its_pin() {
    let mut screen = tall(&[]);
    let old = screen.state().0.session().folder.clone().unwrap();
    click(&mut screen, "Pin");
    click(&mut screen, "Settings that need a new agent");
    click(&mut screen, "tutorial");
    for (answer, sensors) in [("Cancel", "full"), ("Start new agent", "tutorial")] {
        click(&mut screen, "Apply to a new agent…");
        click(&mut screen, answer);
        assert_eq!(setting(&screen, "sensors"), sensors.into());
    }
    assert!(old.join("checkpoint.safetensors").exists() && screen.state().0.session().folder != Some(old));
    assert!(
        screen.query_by_label_contains("pin 1").is_some() && screen.query_by_label_contains("The 11 inputs").is_some()
    );
}

#[test]
fn presets_agents_and_paces_can_be_chosen() {
    let mut screen = tall(&[]);
    click(&mut screen, "Full");
    assert_eq!(screen.state().0.session().pace, Pace::Full);
    for (menu, choice) in [("Agent", Source::BUNDLED), ("Preset", "table")] {
        screen.get_by_role_and_label(Role::ComboBox, menu).click();
        screen.run_steps(3);
        click(&mut screen, choice);
    }
    assert!(matches!(screen.state().0.session().source, Source::Fixed(..)));
    click(&mut screen, "Start new agent");
    assert_eq!(setting(&screen, "learner"), "table".into());

    click(&mut screen, "Hold");
    std::thread::sleep(Duration::from_millis(200));
    screen.step();
    let steps = screen.state().0.session().progress.steps;
    click(&mut screen, "1 tick");
    screen.state_mut().0.until(|desk| desk.session().progress.steps == steps + 64);
}

#[test]
fn the_copied_command_gives_the_same_settings() {
    let screen = tall(&["hidden=[32, 16]", "sensors=tutorial", "exploration={ games = [[0, 1], [9, 0.5]] }"]);
    let session = screen.state().0.session();
    let command = train_command(session);
    assert!(command.starts_with("qcade train snake --preset default --set "), "{command}");
    let assignments = command.split('"').skip(1).step_by(2).map(String::from).collect();
    let copy = Setup::new(session.game, &Request { assignments, ..Request::default() }).unwrap();
    assert_eq!(copy.config.to_toml(), session.config.to_toml());
}

#[test]
fn a_tiny_window_is_drawn_without_a_panic_and_keeps_a_finite_field() {
    for size in [[1.0, 1.0], [120.0, 80.0], [340.0, 2000.0]] {
        let mut screen = screen(size, &[]);
        screen.run_steps(3);
        assert!(
            screen
                .state()
                .0
                .world()
                .resource::<crate::window::view::StageView>()
                .to_field(bevy::math::Vec2::ZERO)
                .is_finite()
        );
    }
}
