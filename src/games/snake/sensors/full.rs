//! The sensors that master the game: the cells near the head, and the room that each move leaves.

use bevy::prelude::*;

use super::position::{Position, bearing_names, square};
use crate::games::snake::Snake;
use crate::games::snake::grid::{Cells, DIRECTIONS, Grid};
use crate::prelude::*;

/// How many cells the view reaches from the head.
const REACH: i32 = 2;

const WHOLE_POSITION: [&str; 6] = [
    "share of board filled",
    "few cells left",
    "board size",
    "hunger",
    "front of its block",
    "share of body in left lanes",
];

const EACH_MOVE: [&str; 10] = [
    "safe",
    "eats",
    "room left",
    "all in one room",
    "splits a room",
    "tail reachable",
    "room to wait",
    "food reachable",
    "right-hand lane",
    "been there since food",
];

pub fn names() -> Vec<Sensor> {
    let side = |offset: i32, plus: &str, minus: &str| match offset {
        0 => String::new(),
        _ => format!(" {} {}", offset.abs(), if offset > 0 { plus } else { minus }),
    };
    let cell = |IVec2 { x: ahead, y: right }| {
        let name = format!("view{}{}", side(ahead, "ahead", "behind"), side(right, "right", "left"));
        Sensor::number(name).in_group("view").at((REACH + right) as usize, (REACH - ahead) as usize)
    };
    let mut sensors: Vec<Sensor> = view().map(cell).collect();
    sensors.extend(bearing_names("food"));
    sensors.extend(bearing_names("tail"));
    sensors.extend(WHOLE_POSITION.map(|name| Sensor::number(name).in_group("snake")));
    for &action in Snake::ACTIONS {
        sensors.extend(EACH_MOVE.map(|name| Sensor::number(format!("{action}: {name}")).in_group(action)));
    }
    sensors
}

/// The cells of the view as (ahead, right) of the head. The head and the neck never change.
pub fn view() -> impl Iterator<Item = IVec2> {
    square(REACH).filter(|&offset| offset != IVec2::ZERO && offset != IVec2::NEG_X)
}

pub fn describe(position: &Position, row: &mut Vec<f32>) {
    view().for_each(|offset| row.push(position.blockage(position.cell_at(offset))));
    row.extend(position.bearing(position.food));
    row.extend(position.bearing(position.tail));
    row.extend(position.whole());
    for action in 0..3 {
        row.extend(position.after(position.body.turned(action)));
    }
}

impl Position<'_> {
    /// A wall counts as much as the head.
    fn blockage(&self, cell: IVec2) -> f32 {
        if self.grid.contains(cell) { self.body_at(cell) } else { 1.0 }
    }

    fn whole(&self) -> [f32; WHOLE_POSITION.len()] {
        let Self { body, grid, .. } = self;
        let area = grid.area() as f32;
        [
            self.share_filled(),
            4.0 / (grid.free_count() + 3) as f32,
            area / (area + 200.0),
            self.hunger(),
            grid.corner(self.head).dot(body.heading) as f32,
            (body.left_lane_count as f32 / self.length()).sqrt(),
        ]
    }

    /// The position one move along `heading`; all zeros if that move crashes.
    fn after(&self, heading: IVec2) -> [f32; EACH_MOVE.len()] {
        let head = self.head + heading;
        if !self.grid.is_free(head) {
            return [0.0; EACH_MOVE.len()];
        }
        let eats = head == self.food;
        let mut grid = self.grid.clone();
        grid.flip(head);
        if !eats {
            grid.flip(self.tail);
        }
        let reach = self.reach(&grid, head, if eats { self.tail } else { self.next_tail });
        [
            1.0,
            eats.into(),
            if grid.free_count() == 0 { 1.0 } else { reach.largest_room as f32 / grid.free_count() as f32 },
            (reach.largest_room == grid.free_count()).into(),
            (grid.rooms() > self.grid.rooms()).into(),
            reach.tail.into(),
            reach.slack.map_or(-1.0, |slack| slack as f32 / (slack.abs() + 6) as f32),
            (eats || reach.food).into(),
            grid.is_right_lane(head, heading).into(),
            (self.body.entered(self.grid, head) > self.body.last_meal).into(),
        ]
    }

    /// Looks into the rooms of `grid` that lie next to `head`, when the tail is at `tail`.
    fn reach(&self, grid: &Grid, head: IVec2, tail: IVec2) -> Reach {
        let mut reach = Reach::default();
        let mut look = |room: &Cells, size: i32| {
            let touches_tail = room.touches(tail);
            let laid = |cell| if cell == head { self.body.moves + 1 } else { self.body.entered(grid, cell) };
            let oldest = if touches_tail { None } else { room.border(grid.size()).map(laid).min() };
            let wait = oldest.map_or(0, |oldest| (oldest - laid(tail)) as i32);
            reach.largest_room = reach.largest_room.max(size);
            reach.tail |= touches_tail;
            reach.food |= room.contains(self.food);
            reach.slack = reach.slack.max(Some(size - wait));
        };
        let mut doors = DIRECTIONS.map(|direction| Some(head + direction).filter(|&door| grid.is_free(door)));
        while let Some(&door) = doors.iter().flatten().next() {
            if grid.rooms() == 1 {
                look(grid.free(), grid.free_count());
                break;
            }
            let (room, size) = grid.room(door);
            look(&room, size);
            doors = doors.map(|door| door.filter(|&door| !room.contains(door)));
        }
        reach
    }
}

/// What lies in the rooms next to the head.
#[derive(Default)]
struct Reach {
    largest_room: i32,
    tail: bool,
    food: bool,
    /// The most by which a room's cells outnumber the ticks until the tail comes to its edge.
    slack: Option<i32>,
}
