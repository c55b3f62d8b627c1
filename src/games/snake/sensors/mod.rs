//! What the agent sees of Snake. Every sensor describes the position; none ranks the moves.

mod board;
mod full;
mod position;
mod tutorial;

use bevy::prelude::*;

use self::position::Position;
use super::{Body, Cell, Grid, SnakeSettings};
use crate::games::SensorSet;
use crate::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Observe, observe);
}

pub(super) fn names(set: SensorSet) -> Vec<Sensor> {
    match set {
        SensorSet::Full => full::names(),
        SensorSet::Tutorial => tutorial::names(),
        SensorSet::Board => board::names(),
    }
}

/// The cells that the agent sees, as (ahead, right) of the head.
#[cfg(feature = "window")]
pub(super) fn view(set: SensorSet) -> Vec<IVec2> {
    match set {
        SensorSet::Full => full::view().collect(),
        SensorSet::Tutorial => vec![IVec2::X, IVec2::Y, IVec2::NEG_Y],
        SensorSet::Board => position::square(board::REACH).collect(),
    }
}

fn observe(
    snakes: Query<(&Arena, &Body, &Grid)>,
    cells: Query<&Cell>,
    settings: Res<SnakeSettings>,
    mut observations: ResMut<Observations>,
    mut row: Local<Vec<f32>>,
) -> Result {
    for (arena, body, grid) in &snakes {
        if !observations.wants(arena.index) {
            continue;
        }
        let position = Position::of(body, grid, &cells)?;
        row.clear();
        match settings.sensors {
            SensorSet::Full => full::describe(&position, &mut row),
            SensorSet::Tutorial => tutorial::describe(&position, &mut row),
            SensorSet::Board => board::describe(&position, &mut row),
        }
        observations.set(arena.index, &row);
        for action in (0..3).filter(|&action| position.is_fatal(action)) {
            observations.mark_fatal(arena.index, action);
        }
    }
    Ok(())
}
