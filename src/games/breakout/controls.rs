//! How a person moves the bat.

use bevy::prelude::*;

use super::pieces::{BAT_SIZE, BAT_SPEED};
use super::{Bounds, Court, FIELD};
use crate::prelude::*;
use crate::window::{PersonInput, Steer};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Tick, steer.in_set(Steer));
}

/// The mouse places the bat. A held key moves it, and so, for one tick, does the shortest tap.
fn steer(court: Single<(&Court, &mut Control)>, bats: Query<&Bounds>, mut input: ResMut<PersonInput>) -> Result {
    let (court, mut control) = court.into_inner();
    let tapped = input.taps.drain(..).map(|tap| tap.x).rfind(|&x| x != 0);
    // With the mouse, the action only says which move is nearest, for an agent that is learning from it.
    let bat = bats.get(court.bat)?.center().x;
    let within_reach = |pointer: Vec2| pointer.x.clamp(BAT_SIZE.x / 2.0, FIELD.x - BAT_SIZE.x / 2.0);
    let pointed = input.pointer.map(|pointer| ((within_reach(pointer) - bat) / BAT_SPEED).round() as i32);
    let action = match pointed.or(tapped).unwrap_or(input.held.x) {
        0 => 0,
        ..0 => 1,
        1.. => 2,
    };
    *control = Control { action, pointer: input.pointer };
    Ok(())
}
