//! The tutorial's 11 yes-or-no inputs.

use bevy::prelude::*;

use super::position::Position;
use crate::prelude::*;

/// Each direction's name, its step, and its place in a picture of a cross.
const COMPASS: [(&str, IVec2, (usize, usize)); 4] = [
    ("left", IVec2::NEG_X, (0, 1)),
    ("right", IVec2::X, (2, 1)),
    ("up", IVec2::NEG_Y, (1, 0)),
    ("down", IVec2::Y, (1, 2)),
];

pub fn names() -> Vec<Sensor> {
    let flag = |group, way, (column, row)| Sensor::flag(format!("{group} {way}")).in_group(group).at(column, row);
    let dangers = [("straight", (1, 0)), ("right", (2, 1)), ("left", (0, 1))].map(|(way, at)| flag("danger", way, at));
    let [headings, foods] = ["heading", "food"].map(|group| COMPASS.map(|(way, _, at)| flag(group, way, at)));
    dangers.into_iter().chain(headings).chain(foods).collect()
}

pub fn describe(position: &Position, row: &mut Vec<f32>) {
    let dangers = [0, 1, 2].map(|action| position.is_fatal(action));
    let headings = COMPASS.map(|(_, step, _)| position.body.heading == step);
    let foods = COMPASS.map(|(_, step, _)| (position.food - position.head).dot(step) > 0);
    row.extend(dangers.into_iter().chain(headings).chain(foods).map(f32::from));
}
