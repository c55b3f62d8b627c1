//! Reads the person's steering from the keyboard, the mouse and touches.

use std::collections::VecDeque;

use bevy::input::InputSystems;
use bevy::input::keyboard::KeyboardInput;
use bevy::prelude::*;

use super::view::StageView;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PersonInput>()
        .init_resource::<InputClaims>()
        .configure_sets(PreUpdate, ReadInput.after(InputSystems))
        .add_systems(PreUpdate, (read_pointer, read_directions).chain().in_set(ReadInput));
}

/// Taps kept for later ticks. More would play on after the fingers have stopped.
const MOST_TAPS: usize = 3;

/// By their place on the keyboard, which is the same in every layout.
const DIRECTIONS: [([KeyCode; 2], IVec2); 4] = [
    ([KeyCode::ArrowLeft, KeyCode::KeyA], IVec2::NEG_X),
    ([KeyCode::ArrowRight, KeyCode::KeyD], IVec2::X),
    ([KeyCode::ArrowUp, KeyCode::KeyW], IVec2::NEG_Y),
    ([KeyCode::ArrowDown, KeyCode::KeyS], IVec2::Y),
];

/// The systems in `PreUpdate` that fill [`PersonInput`].
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct ReadInput;

/// What the person is doing with the arrows, WASD, the mouse and their finger. y grows downward.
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

impl PersonInput {
    /// Forgets the presses that no tick has used.
    pub(super) fn forget_presses(&mut self) {
        self.taps.clear();
        self.clicked = false;
    }
}

/// What egui is using, and the game must leave alone.
#[derive(Resource, Default)]
pub struct InputClaims {
    pub keyboard: bool,
    pub pointer: bool,
}

/// The direction in which `key` steers.
pub fn direction_of(key: KeyCode) -> Option<IVec2> {
    DIRECTIONS.iter().find(|(keys, _)| keys.contains(&key)).map(|&(_, direction)| direction)
}

fn read_pointer(
    mut moves: MessageReader<CursorMoved>,
    buttons: Res<ButtonInput<MouseButton>>,
    touches: Res<Touches>,
    view: Res<StageView>,
    claims: Res<InputClaims>,
    mut input: ResMut<PersonInput>,
    mut latest: Local<Option<Vec2>>,
) {
    let on_stage = |position: &Vec2| !claims.pointer && view.area.contains(*position);
    let moved = moves.read().last().map(|moved| moved.position);
    if let Some(position) = touches.first_pressed_position().or(moved) {
        *latest = Some(position);
        input.pointer = latest.filter(on_stage).map(|position| view.to_field(position));
    }
    let pressed = buttons.just_pressed(MouseButton::Left) || touches.any_just_pressed();
    input.clicked |= pressed && latest.as_ref().is_some_and(on_stage);
}

fn read_directions(
    mut keys: MessageReader<KeyboardInput>,
    down: Res<ButtonInput<KeyCode>>,
    claims: Res<InputClaims>,
    mut input: ResMut<PersonInput>,
) {
    let presses = keys.read().filter(|key| key.state.is_pressed() && !key.repeat && !claims.keyboard);
    for direction in presses.filter_map(|key| direction_of(key.key_code)) {
        input.pointer = None;
        if input.taps.len() < MOST_TAPS {
            input.taps.push_back(direction);
        }
    }
    let held = DIRECTIONS.iter().filter(|(keys, _)| !claims.keyboard && down.any_pressed(*keys));
    input.held = held.map(|&(_, direction)| direction).sum();
}
