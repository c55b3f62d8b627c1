//! Reads the keyboard, the mouse and dropped files, just before each frame's ticks.

use std::collections::VecDeque;

use bevy::input::keyboard::KeyboardInput;
use bevy::prelude::*;
use bevy::window::{FileDragAndDrop, WindowFocused};

use super::link::Pace;
use super::orders::{Games, Order, Orders, obey};
use super::session::Session;
use super::stage::Stage;
use super::view::StageView;
use crate::arena::Player;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PersonInput>().init_resource::<Gate>().add_systems(
        RunFixedMainLoop,
        (read_mouse, read_directions, read_shortcuts, read_window)
            .chain()
            .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop)
            .before(obey),
    );
}

/// Taps kept for later ticks. More would play on after the fingers have stopped.
const MOST_TAPS: usize = 3;

const DIRECTIONS: [([KeyCode; 2], IVec2); 4] = [
    ([KeyCode::ArrowLeft, KeyCode::KeyA], IVec2::NEG_X),
    ([KeyCode::ArrowRight, KeyCode::KeyD], IVec2::X),
    ([KeyCode::ArrowUp, KeyCode::KeyW], IVec2::NEG_Y),
    ([KeyCode::ArrowDown, KeyCode::KeyS], IVec2::Y),
];

/// What the person is doing with the arrows, WASD and the mouse. y grows downward.
#[derive(Resource, Default)]
pub struct PersonInput {
    /// Directions pressed and not yet used, oldest first, so that a short tap is never missed.
    pub taps: VecDeque<IVec2>,
    /// The sum of the directions held down.
    pub held: IVec2,
    /// The pointer in the field's units, while it is on the stage and no key was pressed since it moved.
    pub pointer: Option<Vec2>,
    /// Whether the stage was clicked or touched since the last tick.
    pub clicked: bool,
}

/// What the panel is using, and the game must leave alone.
#[derive(Resource, Default)]
pub(super) struct Gate {
    pub keyboard: bool,
    pub pointer: bool,
}

fn read_mouse(
    mut moves: MessageReader<CursorMoved>,
    buttons: Res<ButtonInput<MouseButton>>,
    view: Res<StageView>,
    gate: Res<Gate>,
    mut input: ResMut<PersonInput>,
) {
    if let Some(moved) = moves.read().last() {
        input.pointer = (!gate.pointer && view.area.contains(moved.position)).then(|| view.to_field(moved.position));
    }
    input.clicked |= input.pointer.is_some() && buttons.just_pressed(MouseButton::Left);
}

fn read_directions(
    mut keys: MessageReader<KeyboardInput>,
    down: Res<ButtonInput<KeyCode>>,
    gate: Res<Gate>,
    stage: Res<Stage>,
    mut input: ResMut<PersonInput>,
) {
    let listening = !gate.keyboard && stage.player == Player::Person;
    for key in presses(&mut keys).filter(|_| listening) {
        if let Some(&(_, direction)) = DIRECTIONS.iter().find(|(keys, _)| keys.contains(&key)) {
            input.pointer = None;
            if input.taps.len() < MOST_TAPS {
                input.taps.push_back(direction);
            }
        }
    }
    input.held = DIRECTIONS
        .iter()
        .filter(|(keys, _)| listening && down.any_pressed(*keys))
        .map(|&(_, direction)| direction)
        .sum();
}

fn read_shortcuts(
    mut keys: MessageReader<KeyboardInput>,
    gate: Res<Gate>,
    stage: Res<Stage>,
    games: Res<Games>,
    mut session: ResMut<Session>,
    mut orders: ResMut<Orders>,
) {
    for key in presses(&mut keys).filter(|_| !gate.keyboard) {
        match key {
            KeyCode::Space => orders.push(Order::HandOver),
            KeyCode::KeyP | KeyCode::Escape => orders.push(Order::Pause(!stage.paused)),
            KeyCode::KeyR => orders.push(Order::Restart),
            KeyCode::Enter if stage.is_over() => orders.push(Order::Restart),
            KeyCode::KeyN => orders.push(Order::StepStage),
            KeyCode::KeyF => orders.push(Order::Pace(Pace::Full)),
            KeyCode::KeyI => session.panel.inputs_on_board ^= true,
            KeyCode::KeyG => {
                let next = games.0.iter().cycle().skip_while(|game| game.name != session.game.name).nth(1);
                orders.extend(next.map(|game| Order::Game(game.name)));
            }
            _ => {}
        }
    }
}

/// A person's game pauses when their keys start going elsewhere.
fn read_window(
    mut focus: MessageReader<WindowFocused>,
    mut drops: MessageReader<FileDragAndDrop>,
    gate: Res<Gate>,
    stage: Res<Stage>,
    mut orders: ResMut<Orders>,
) {
    let away = focus.read().last().is_some_and(|window| !window.focused) || gate.keyboard;
    if away && stage.player == Player::Person && !stage.paused && !stage.is_over() {
        orders.push(Order::Pause(true));
    }
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            orders.push(Order::ShowModel(Some(path_buf.clone())));
        }
    }
}

fn presses(keys: &mut MessageReader<KeyboardInput>) -> impl Iterator<Item = KeyCode> {
    keys.read().filter(|key| key.state.is_pressed() && !key.repeat).map(|key| key.key_code)
}
