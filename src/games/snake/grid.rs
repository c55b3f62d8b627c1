//! The board's free cells as one bit each, and the rooms that they form.

use bevy::prelude::*;

/// The longest side of a board: a row is one `u64`.
const LONGEST_SIDE: usize = 64;

/// The four directions, clockwise from right. y grows downward.
pub const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// A set of cells. Row `y` is at index `y + 1`, between two rows that stay empty.
#[derive(Clone)]
pub struct Cells([u64; LONGEST_SIDE + 2]);

impl Cells {
    const NONE: Self = Self([0; LONGEST_SIDE + 2]);

    pub fn contains(&self, cell: IVec2) -> bool {
        let row = self.0.get((cell.y + 1) as usize).copied().unwrap_or(0);
        (cell.x as u32) < u64::BITS && row >> cell.x & 1 == 1
    }

    pub fn touches(&self, cell: IVec2) -> bool {
        DIRECTIONS.iter().any(|&direction| self.contains(cell + direction))
    }

    /// The cells of a board of `size` that lie beside these.
    pub fn border(&self, size: IVec2) -> impl Iterator<Item = IVec2> {
        self.0.windows(3).zip(0..size.y).flat_map(move |(rows, y)| {
            let beside = (rows[0] | rows[2] | rows[1] << 1 | rows[1] >> 1) & !rows[1] & u64::MAX >> (64 - size.x);
            let rest = std::iter::successors(Some(beside), |bits| Some(bits & bits.wrapping_sub(1)));
            rest.take_while(|&bits| bits != 0).map(move |bits| IVec2::new(bits.trailing_zeros() as i32, y))
        })
    }

    fn flip(&mut self, cell: IVec2) {
        self.0[cell.y as usize + 1] ^= 1 << cell.x;
    }
}

/// Which cells of a board the snake leaves free.
#[derive(Component, Clone)]
pub struct Grid {
    size: IVec2,
    free: Cells,
    count: i32,
    /// Free cells, less the free pairs side by side, plus the free 2 x 2 squares. By Euler's
    /// formula that is the number of rooms, less the number of islands in them.
    euler: i32,
    /// Taken cells at the edge of the board. With none, the snake is the one island.
    taken_at_edge: i32,
}

impl Grid {
    pub(super) fn new(size: IVec2) -> Self {
        let mut free = Cells::NONE;
        free.0[1..=size.y as usize].fill(u64::MAX >> (64 - size.x));
        Self { size, free, count: size.x * size.y, euler: 1, taken_at_edge: 0 }
    }

    /// The board's width and height.
    pub fn size(&self) -> IVec2 {
        self.size
    }

    /// How many cells the board has.
    pub fn area(&self) -> i32 {
        self.size.x * self.size.y
    }

    /// Whether `cell` is on the board.
    pub fn contains(&self, cell: IVec2) -> bool {
        cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size).all()
    }

    /// Whether `cell` is on the board and the snake is not on it.
    pub fn is_free(&self, cell: IVec2) -> bool {
        self.free.contains(cell)
    }

    /// How many cells are free.
    pub fn free_count(&self) -> i32 {
        self.count
    }

    /// Into how many separate rooms the snake divides the free cells.
    pub fn rooms(&self) -> i32 {
        self.euler + i32::from(self.taken_at_edge == 0)
    }

    pub(super) fn free(&self) -> &Cells {
        &self.free
    }

    /// Takes a free cell, or frees a taken one.
    pub(super) fn flip(&mut self, cell: IVec2) {
        let change = if self.is_free(cell) { -1 } else { 1 };
        // Bits 0 to 2 are the cells at x - 1, x and x + 1.
        let [above, level, below] =
            [0, 1, 2].map(|row| ((u128::from(self.free.0[(cell.y + row) as usize]) << 1) >> cell.x) as i32);
        let pairs = (above >> 1 & 1) + (below >> 1 & 1) + (level & 1) + (level >> 2 & 1);
        let squares = |row: i32| {
            let corners = row & level & -(row >> 1 & 1);
            (corners & 1) + (corners >> 2 & 1)
        };
        self.euler += change * (1 - pairs + squares(above) + squares(below));
        self.taken_at_edge -= change * i32::from(cell.min_element() == 0 || (self.size - cell).min_element() == 1);
        self.count += change;
        self.free.flip(cell);
    }

    /// The `n`th free cell, in reading order.
    pub(super) fn nth_free(&self, mut n: u32) -> Option<IVec2> {
        for (y, &row) in self.free.0[1..].iter().enumerate() {
            if n < row.count_ones() {
                let rest = (0..n).fold(row, |row, _| row & (row - 1));
                return Some(IVec2::new(rest.trailing_zeros() as i32, y as i32));
            }
            n -= row.count_ones();
        }
        None
    }

    /// The room that the free cell `start` lies in, and its size: a flood fill, a row at a time.
    pub(super) fn room(&self, start: IVec2) -> (Cells, i32) {
        let (free, mut room) = (&self.free.0, Cells::NONE);
        let first = start.y as usize + 1;
        room.0[first] = spread(1 << start.x, free[first]);
        // Bit `y` is set while board row `y` may gain cells from the rows next to it.
        let neighbours = |row: usize| (0b101u128 << row >> 2) as u64;
        let mut pending = neighbours(first);
        while pending != 0 {
            let row = pending.trailing_zeros() as usize + 1;
            pending &= pending - 1;
            let gained = (room.0[row - 1] | room.0[row + 1]) & free[row] & !room.0[row];
            if gained != 0 {
                room.0[row] |= spread(gained, free[row]);
                pending |= neighbours(row);
            }
        }
        let size = room.0[1..=self.size.y as usize].iter().map(|row| row.count_ones() as i32).sum();
        (room, size)
    }

    /// Seen as streets two cells wide, whether a snake that enters `cell` along `heading` is in the
    /// lane on its right. On a board with an odd side, the last street also has a middle lane.
    pub fn is_right_lane(&self, cell: IVec2, heading: IVec2) -> bool {
        self.corner(cell).dot(heading.perp()) > 0
    }

    /// Where in its 2 x 2 block `cell` is, as -1 or 1 along each axis. The last block of an odd
    /// side is three cells long, and its middle is 0.
    pub(super) fn corner(&self, cell: IVec2) -> IVec2 {
        let in_long_block = ((self.size & 1) * (cell - self.size + 4)).cmpgt(IVec2::ZERO);
        IVec2::select(in_long_block, cell - self.size + 2, (cell & 1) * 2 - 1)
    }
}

/// Grows each bit of `seeds` both ways along its run of `free` bits.
fn spread(seeds: u64, free: u64) -> u64 {
    // A carry runs toward the high bits by itself; the other way takes six doublings.
    let mut reached = seeds | (free.wrapping_add(seeds) ^ free) & free;
    let mut open = free;
    for shift in [1, 2, 4, 8, 16, 32] {
        reached |= reached >> shift & open;
        open &= open >> shift;
    }
    reached
}
