//! How a person flaps.

use bevy::prelude::*;

use super::Course;
use crate::prelude::*;
use crate::window::{PersonInput, Steer};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Tick, steer.in_set(Steer));
}

/// Each press of Up, and each click, is one flap. Holding does nothing.
fn steer(mut control: Single<&mut Control, With<Course>>, mut input: ResMut<PersonInput>) {
    let pressed = input.taps.drain(..).any(|tap| tap == IVec2::NEG_Y);
    let clicked = std::mem::take(&mut input.clicked);
    control.action = usize::from(pressed || clicked);
}
