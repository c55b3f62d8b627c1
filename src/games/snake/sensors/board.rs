//! Only what is on the screen: the cells around the head, turned with it, the food, the tail, length and hunger.

use bevy::prelude::*;

use super::position::{Position, bearing_names, square};
use crate::prelude::*;

/// How many cells the view reaches from the head.
pub const REACH: i32 = 5;
const SIDE: usize = 2 * REACH as usize + 1;

pub fn names() -> Vec<Sensor> {
    let mut sensors = vec![Sensor::grid("view", ["wall", "body", "food"], SIDE, SIDE)];
    sensors.extend(bearing_names("food"));
    sensors.extend(bearing_names("tail"));
    sensors.extend(["share of board filled", "hunger"].map(|name| Sensor::number(name).in_group("snake")));
    sensors
}

pub fn describe(position: &Position, row: &mut Vec<f32>) {
    let mut channels = [[0.0; SIDE * SIDE]; 3];
    let [wall, body, food] = &mut channels;
    // The wall is one cell thick, so that a picture is mostly zeros.
    let walled = IRect::from_corners(IVec2::NEG_ONE, position.grid.size());
    square(REACH).map(|offset| position.cell_at(offset)).enumerate().for_each(|(pixel, cell)| {
        if position.grid.contains(cell) {
            body[pixel] = position.body_at(cell);
            food[pixel] = f32::from(cell == position.food);
        } else {
            wall[pixel] = f32::from(walled.contains(cell));
        }
    });
    row.extend(channels.as_flattened());
    row.extend(position.bearing(position.food));
    row.extend(position.bearing(position.tail));
    row.extend([position.share_filled(), position.hunger()]);
}
