//! How a person moves the bat.

use bevy::prelude::*;

use super::Court;
use crate::prelude::*;
use crate::window::{PersonInput, Steer};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Tick, steer.in_set(Steer));
}

/// The mouse places the bat. A held key moves it, and so, for one tick, does the shortest tap.
fn steer(mut control: Single<&mut Control, With<Court>>, mut input: ResMut<PersonInput>) {
    let tapped = input.taps.drain(..).map(|tap| tap.x).rfind(|&x| x != 0);
    let action = match tapped.unwrap_or(input.held.x) {
        0 => 0,
        ..0 => 1,
        1.. => 2,
    };
    **control = Control { action, pointer: input.pointer };
}
