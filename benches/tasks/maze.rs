//! Walk a maze to its coin: short games, one tiny and distant reward, and places in pixels.

use std::collections::{HashSet, VecDeque};

use bevy::prelude::*;
use qcade::prelude::*;
use rand::RngExt;

use super::baselines::Scripted;
use super::task::Task;

const PLAN: [&[u8; 11]; 11] = [
    b"###########",
    b"#..#......#",
    b"#..#.##.#.#",
    b"#.....#.#.#",
    b"###.#...###",
    b"#...#.#...#",
    b"#.###.###.#",
    b"#...#.....#",
    b"###.#.#.###",
    b"#.....#...#",
    b"###########",
];
const CORNERS: [IVec2; 4] = [ivec2(1, 1), ivec2(9, 1), ivec2(1, 9), ivec2(9, 9)];
const MOVES: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];
const PIXELS_A_CELL: f32 = 48.0;
const COIN: f32 = 0.001;
/// A game starts at least this many cells from the coin, walls aside.
const NEAREST_START: u32 = 6;

/// The cells of the walker and of the coin, which lies in one of the corners.
#[derive(Component)]
pub struct Maze {
    walker: IVec2,
    coin: IVec2,
}

fn is_open(cell: IVec2) -> bool {
    PLAN[cell.y as usize][cell.x as usize] == b'.'
}

impl Task for Maze {
    const NAME: &str = "maze";
    const ACTIONS: &[&str] = &["left", "right", "up", "down"];
    const TIME_LIMIT: u64 = 60;

    fn sensors() -> Vec<Sensor> {
        let walls = Self::ACTIONS.iter().map(|side| format!("wall {side}"));
        ["x", "y", "coin x", "coin y"].map(String::from).into_iter().chain(walls).map(Sensor::number).collect()
    }

    fn start(random: &mut Random) -> Self {
        let coin = CORNERS[random.random_range(0..CORNERS.len())];
        loop {
            let walker = IVec2::from([(); 2].map(|()| random.random_range(0..PLAN.len() as i32)));
            if is_open(walker) && walker.manhattan_distance(coin) >= NEAREST_START {
                return Self { walker, coin };
            }
        }
    }

    fn tick(&mut self, action: usize, _: &mut Random) -> (f32, Option<Ending>) {
        if is_open(self.walker + MOVES[action]) {
            self.walker += MOVES[action];
        }
        if self.walker == self.coin { (COIN, Some(Ending::Won("found the coin"))) } else { (0.0, None) }
    }

    fn sense(&self) -> impl IntoIterator<Item = f32> {
        let [walker, coin] = [self.walker, self.coin].map(|cell| (cell.as_vec2() + 0.5) * PIXELS_A_CELL);
        let walls = MOVES.map(|step| f32::from(!is_open(self.walker + step)));
        [walker.x, walker.y, coin.x, coin.y].into_iter().chain(walls)
    }
}

impl Scripted for Maze {
    /// Takes a shortest way, found by searching outward from the coin.
    fn script(&self) -> usize {
        let mut seen = HashSet::from([self.coin]);
        let mut frontier = VecDeque::from([self.coin]);
        while let Some(cell) = frontier.pop_front() {
            if let Some(action) = MOVES.iter().position(|&step| self.walker + step == cell) {
                return action;
            }
            frontier
                .extend(MOVES.map(|step| cell + step).into_iter().filter(|&next| is_open(next) && seen.insert(next)));
        }
        unreachable!("every open cell of the plan leads to every other")
    }
}
