//! How a person steers the snake.

use bevy::prelude::*;

use super::{Body, Cell};
use crate::prelude::*;
use crate::window::{PersonInput, Steer};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Tick, steer.in_set(Steer));
}

/// Each tick takes the oldest tap that is a turn. Otherwise the snake turns toward the pointer.
fn steer(snake: Single<(&Body, &mut Control)>, cells: Query<&Cell>, mut input: ResMut<PersonInput>) -> Result {
    let (body, mut control) = snake.into_inner();
    let turn = |direction: IVec2| [1, 2].into_iter().find(|&action| body.turned(action) == direction);
    let tapped = std::iter::from_fn(|| input.taps.pop_front()).find_map(turn);

    let head = cells.get(body.head())?.0;
    let offset = input.pointer.map_or(IVec2::ZERO, |pointer| pointer.floor().as_ivec2() - head);
    // Going on until level with the pointer takes one turn, where a diagonal would take many.
    let (ahead, right) = (offset.dot(body.heading), offset.dot(body.heading.perp()));
    let pointed = match (ahead, right) {
        (1.., _) | (0, 0) => 0,
        (_, 0..) => 1,
        (_, ..0) => 2,
    };
    control.action = tapped.unwrap_or(pointed);
    Ok(())
}
