//! What the agent sees of Snake. Every sensor describes the position; none ranks the moves.

use bevy::prelude::*;

use super::grid::{Cells, DIRECTIONS, Grid};
use super::{Body, Cell, Snake, SnakeSettings};
use crate::games::SensorSet;
use crate::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Observe, observe);
}

const TUTORIAL: [&str; 11] = [
    "danger straight",
    "danger right",
    "danger left",
    "heading left",
    "heading right",
    "heading up",
    "heading down",
    "food left",
    "food right",
    "food up",
    "food down",
];

/// How many cells the view reaches from the head.
const REACH: i32 = 2;

const WHOLE_POSITION: [&str; 14] = [
    "food ahead or behind",
    "food right or left",
    "food distance ahead",
    "food distance right",
    "tail ahead or behind",
    "tail right or left",
    "tail distance ahead",
    "tail distance right",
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

pub(super) fn names(set: SensorSet) -> Vec<Sensor> {
    match set {
        SensorSet::Tutorial => TUTORIAL.map(Sensor::flag).into(),
        SensorSet::Full => {
            let side = |offset: i32, plus: &str, minus: &str| match offset {
                0 => String::new(),
                _ => format!(" {} {}", offset.abs(), if offset > 0 { plus } else { minus }),
            };
            let view = view()
                .map(|offset| format!("view{}{}", side(offset.x, "ahead", "behind"), side(offset.y, "right", "left")));
            let moves = Snake::ACTIONS.iter().flat_map(|action| EACH_MOVE.map(|sensor| format!("{action}: {sensor}")));
            view.chain(WHOLE_POSITION.map(String::from)).chain(moves).map(Sensor::number).collect()
        }
    }
}

/// The cells of the view as (ahead, right) of the head. The head and the neck never change.
pub(super) fn view() -> impl Iterator<Item = IVec2> {
    let square = (-REACH..=REACH).rev().flat_map(|ahead| (-REACH..=REACH).map(move |right| IVec2::new(ahead, right)));
    square.filter(|&offset| offset != IVec2::ZERO && offset != IVec2::NEG_X)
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
        let (head, food) = (cells.get(body.head())?.0, cells.get(body.food)?.0);
        let fatal = [0, 1, 2].map(|action| !grid.is_free(head + body.turned(action)));
        row.clear();
        match settings.sensors {
            SensorSet::Tutorial => {
                let heading =
                    [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y].map(|direction| body.heading == direction);
                let food = [food.x < head.x, food.x > head.x, food.y < head.y, food.y > head.y];
                row.extend(fatal.into_iter().chain(heading).chain(food).map(f32::from));
            }
            SensorSet::Full => {
                let (tail, next_tail) =
                    (cells.get(body.tail())?.0, cells.get(body.segments[body.segments.len() - 2])?.0);
                Position { body, grid, head, tail, next_tail, food }.describe(&mut row);
            }
        }
        observations.set(arena.index, &row);
        for action in (0..3).filter(|&action| fatal[action]) {
            observations.mark_fatal(arena.index, action);
        }
    }
    Ok(())
}

struct Position<'a> {
    body: &'a Body,
    grid: &'a Grid,
    head: IVec2,
    tail: IVec2,
    /// Where the tail will be after a move that does not eat.
    next_tail: IVec2,
    food: IVec2,
}

impl Position<'_> {
    fn describe(&self, row: &mut Vec<f32>) {
        view().for_each(|offset| row.push(self.blockage(self.head + self.body.heading.rotate(offset))));
        row.extend(self.whole());
        for action in 0..3 {
            row.extend(self.after(self.body.turned(action)));
        }
    }

    /// 0 for a free cell and 1 for a wall. The body falls from 1 at the head to 0.5 at the tail.
    fn blockage(&self, cell: IVec2) -> f32 {
        if !self.grid.contains(cell) {
            return 1.0;
        }
        let age = self.body.moves - self.body.entered(self.grid, cell);
        f32::from(!self.grid.is_free(cell)) * (1.0 - 0.5 * age as f32 / self.body.segments.len() as f32)
    }

    fn whole(&self) -> [f32; WHOLE_POSITION.len()] {
        let Self { body, grid, .. } = self;
        let [food, tail] = [self.food, self.tail].map(|cell| {
            let offset = cell - self.head;
            IVec2::new(offset.dot(body.heading), offset.dot(body.heading.perp()))
        });
        // Near distances differ much and far ones little, on a board of any size.
        let squash = |distance: i32| distance as f32 / (distance.abs() + 4) as f32;
        let (area, length) = (grid.area() as f32, body.segments.len() as f32);
        [
            food.x.signum() as f32,
            food.y.signum() as f32,
            squash(food.x),
            squash(food.y),
            tail.x.signum() as f32,
            tail.y.signum() as f32,
            squash(tail.x),
            squash(tail.y),
            length / area,
            4.0 / (grid.free_count() + 3) as f32,
            area / (area + 200.0),
            (body.hunger as f32 / (2.0 * area)).min(1.0),
            grid.corner(self.head).dot(body.heading) as f32,
            (body.left_lane_count as f32 / length).sqrt(),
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
