//! `PanelPlugin`, in an app that is someone else's.

use std::time::Duration;

use bevy::ecs::system::SystemState;
use bevy::input::ButtonState;
use bevy::input::keyboard::Key;
use bevy::input::mouse::MouseButtonInput;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_egui::egui::{self, accesskit::Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::desk::{bare_app, key};
use crate::agent::{Agent, AgentPlugin, Mode, Observations, Policies};
use crate::window::panel::{OwnScreen, without_drawing};

type Screen = Harness<'static, App>;

/// Each frame is one fixed tick of an app with hunters and prey.
fn screen() -> Screen {
    let mut app = bare_app();
    let policy = |name: &str| AgentPlugin::new([format!("{name} sensor")], ["left", "right"]).named(name);
    let observe = |agents: Query<&Agent>, mut observations: ResMut<Observations>| {
        agents.iter().for_each(|agent| observations.set(agent.index(), &[1.0]));
    };
    app.add_plugins((without_drawing, policy("hunter"), policy("prey"))).add_systems(FixedUpdate, observe);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Time::<Fixed>::default().timestep()));
    app.world_mut().spawn_batch([Agent::of("hunter"), Agent::of("prey")]);
    let mut state = SystemState::<OwnScreen>::new(app.world_mut());
    let show = move |ui: &mut egui::Ui, app: &mut App| {
        app.update();
        state.get_mut(app.world_mut()).unwrap().show(ui);
    };
    Harness::builder().with_size([1280.0, 1600.0]).build_ui_state(show, app)
}

fn click(screen: &mut Screen, label: &str) {
    screen.get_by_label(label).click();
    screen.run_steps(3);
}

#[test]
fn it_picks_among_policies_and_changes_only_the_one_picked() {
    let mut screen = screen();
    click(&mut screen, "prey");
    click(&mut screen, "Playing");
    click(&mut screen, "The 1 inputs that it sees");
    screen.get_by_role_and_label(Role::TextInput, "Exploration (ε)").click();
    screen.run_steps(3);
    screen.event(egui::Event::Text("0.25".into()));
    screen.key_press(egui::Key::Enter);
    screen.run_steps(3);
    let policies = screen.state().world().resource::<Policies>();
    assert_eq!([policies["hunter"].mode, policies["prey"].mode], [Mode::Learn, Mode::Play]);
    assert!(policies["prey"].settings.exploration == 0.25 && policies["hunter"].settings.exploration != 0.25);
    assert!(screen.query_by_label("prey sensor").is_some() && screen.query_by_label("hunter sensor").is_none());
}

#[test]
fn it_leaves_the_style_the_zoom_and_the_clock_alone_even_to_fast_forward() {
    let mut screen = screen();
    screen.ctx.set_theme(egui::Theme::Light);
    screen.ctx.set_zoom_factor(1.3);
    let mut time = screen.state_mut().world_mut().resource_mut::<Time<Virtual>>();
    time.set_relative_speed(2.0);
    time.set_max_delta(Duration::from_millis(77));
    screen.run_steps(2);
    let style = screen.ctx.global_style();
    let steps_in_a_frame = |screen: &mut Screen| {
        let steps = |screen: &Screen| screen.state().world().resource::<Policies>()[0].progress().steps;
        let before = steps(screen);
        screen.step();
        steps(screen) - before
    };
    for steps in [400, 2] {
        screen.get_by_label("Fast-forward").click_accesskit();
        screen.run_steps(2);
        assert_eq!(steps_in_a_frame(&mut screen), steps);
        let time = screen.state().world().resource::<Time<Virtual>>();
        assert_eq!((time.relative_speed(), time.max_delta()), (2.0, Duration::from_millis(77)));
    }
    assert!(screen.ctx.global_style() == style && screen.ctx.zoom_factor() == 1.3);
}

#[test]
fn it_keeps_its_own_clicks_and_keys_from_the_game_and_no_others() {
    let mut screen = screen();
    let reaches_game = |screen: &mut Screen, x: f32| {
        let world = screen.state_mut().world_mut();
        world.query::<&mut Window>().single_mut(world).unwrap().set_cursor_position(Some(Vec2::new(x, 300.0)));
        for state in [ButtonState::Pressed, ButtonState::Released] {
            world.write_message(MouseButtonInput { button: MouseButton::Left, state, window: Entity::PLACEHOLDER });
            world.write_message(key(KeyCode::Space, Key::Space, state));
        }
        screen.step();
        let world = screen.state().world();
        let clicked = world.resource::<ButtonInput<MouseButton>>().just_pressed(MouseButton::Left);
        (clicked, world.resource::<ButtonInput<KeyCode>>().just_pressed(KeyCode::Space))
    };
    assert_eq!(reaches_game(&mut screen, 100.0), (true, true));
    assert_eq!(reaches_game(&mut screen, 1100.0), (false, true));
    screen.get_by_role_and_label(Role::TextInput, "Exploration (ε)").click();
    screen.run_steps(3);
    assert_eq!(reaches_game(&mut screen, 1100.0), (false, false));
}
