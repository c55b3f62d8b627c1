//! Keys, dropped files and the window's focus, turned into requests.

use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy::window::{FileDragAndDrop, WindowFocused};

use super::preferences::Preferences;
use super::runs::{Games, OnStage, OpenGame, Pace, Run, SetPace};
use super::stage::{
    GoOn, HandOver, InputClaims, Pause, Phase, ReadInput, Restart, ReviewEnding, ShowModel, Step, StepBack, WhoPlays,
    direction_of,
};
use crate::arena::Player;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, (read_keys, read_window).chain().in_set(ReadInput));
}

/// How far Ctrl with minus and with plus can go.
const TEXT_SIZES: (i8, i8) = (-3, 8);

const COMMAND: [KeyCode; 4] = [KeyCode::ControlLeft, KeyCode::ControlRight, KeyCode::SuperLeft, KeyCode::SuperRight];

/// The keys and what they do, for the screen.
pub(super) const HELP: [(&str, &str); 10] = [
    ("Space", "take over, or give the game to the AI"),
    ("P, Esc", "pause, or go on"),
    ("N", "one move on"),
    ("B", "one move back"),
    ("Y", "why did the last game end?"),
    ("R", "restart"),
    ("G", "next game"),
    ("F", "train at full speed"),
    ("I", "draw what the AI sees"),
    ("Ctrl +, Ctrl −", "larger or smaller text"),
];

/// The character on `key` in the user's layout or, in a layout with no Latin letters, in QWERTY.
fn character(key: &KeyboardInput) -> Option<char> {
    let Key::Character(text) = &key.logical_key else { return None };
    let by_place = || format!("{:?}", key.key_code).strip_prefix("Key")?.chars().next();
    text.chars().next().filter(char::is_ascii).or_else(by_place).map(|letter| letter.to_ascii_lowercase())
}

fn read_keys(
    mut keys: MessageReader<KeyboardInput>,
    down: Res<ButtonInput<KeyCode>>,
    claims: Res<InputClaims>,
    (phase, who): (Res<State<Phase>>, Res<WhoPlays>),
    (games, run): (Res<Games>, Single<&Run, With<OnStage>>),
    mut preferences: ResMut<Preferences>,
    mut commands: Commands,
) {
    let reviewing = *phase == Phase::Review;
    let is_still = reviewing || *phase == Phase::Paused;
    for key in keys.read().filter(|key| key.state.is_pressed() && !claims.keyboard) {
        let steers = who.0 == Player::Person && direction_of(key.key_code).is_some();
        match (&key.logical_key, character(key)) {
            (_, Some(sign)) if down.any_pressed(COMMAND) => resize_text(sign, &mut preferences.text_size),
            (Key::ArrowLeft, _) if reviewing => commands.trigger(StepBack),
            (Key::ArrowRight, _) if reviewing => commands.trigger(Step),
            _ if steers => {}
            (_, Some('b')) => commands.trigger(StepBack),
            (_, Some('n')) => commands.trigger(Step),
            _ if key.repeat => {}
            (Key::Space, _) => commands.trigger(HandOver),
            (Key::Escape, _) | (_, Some('p')) if is_still => commands.trigger(GoOn),
            (Key::Escape, _) | (_, Some('p')) => commands.trigger(Pause),
            (Key::Enter, _) if *phase == Phase::Over => commands.trigger(Restart),
            (_, Some('r')) => commands.trigger(Restart),
            (_, Some('y')) => commands.trigger(ReviewEnding),
            (_, Some('f')) => commands.trigger(SetPace(Pace::Full)),
            (_, Some('g')) => commands.trigger(OpenGame(games.after(run.game.name))),
            (_, Some('i')) => preferences.show_sensors ^= true,
            _ => {}
        }
    }
}

fn resize_text(sign: char, size: &mut i8) {
    *size = match sign {
        '+' | '=' => size.saturating_add(1),
        '-' => size.saturating_sub(1),
        '0' => 0,
        _ => *size,
    }
    .clamp(TEXT_SIZES.0, TEXT_SIZES.1);
}

/// A person's game pauses when their keys start going elsewhere.
fn read_window(
    mut focus: MessageReader<WindowFocused>,
    mut drops: MessageReader<FileDragAndDrop>,
    claims: Res<InputClaims>,
    (phase, who): (Res<State<Phase>>, Res<WhoPlays>),
    mut commands: Commands,
) {
    let away = focus.read().last().is_some_and(|window| !window.focused) || claims.keyboard;
    if away && who.0 == Player::Person && matches!(**phase, Phase::Playing | Phase::Countdown) {
        commands.trigger(Pause);
    }
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            commands.trigger(ShowModel(Some(path_buf.clone())));
        }
    }
}
