//! What the agent sees of Flappy: the bird's speed, and where the next gap is from it.

use bevy::prelude::*;

use super::pieces::{FLAP_SPEED, GAP_SIZE};
use super::{Bird, Course, FIELD, Gate};
use crate::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Observe, observe);
}

pub(super) fn names() -> Vec<Sensor> {
    let mut sensors = vec![Sensor::number("fall speed").in_group("bird")];
    sensors
        .extend(["room above", "room below", "distance to gate"].map(|name| Sensor::number(name).in_group("next gap")));
    sensors
}

fn observe(
    courses: Query<(&Arena, &Course)>,
    birds: Query<&Bird>,
    gates: Query<&Gate>,
    mut observations: ResMut<Observations>,
) -> Result {
    for (arena, course) in &courses {
        if !observations.wants(arena.index) {
            continue;
        }
        let bird = birds.get(course.bird)?;
        let bounds = bird.bounds();
        let gap = gates.get(course.next_gate())?.gap;
        let row = [
            bird.fall / FLAP_SPEED,
            (bounds.min.y - gap.min.y) / GAP_SIZE.y,
            (gap.max.y - bounds.max.y) / GAP_SIZE.y,
            (gap.min.x - bounds.max.x) / (FIELD.x / 2.0),
        ];
        observations.set(arena.index, &row);
    }
    Ok(())
}
