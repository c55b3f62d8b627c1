//! Lists where a matrix is not zero, so that a product can skip the rest.
//!
//! A grid is mostly empty cells, and most of a trained ReLU layer is silent at any moment.

use super::{Strided, vectorised};

/// Entries tested at once.
const GROUP: usize = 8;

/// For each pattern of [`GROUP`] bits, the places of its ones.
static ONES: [[u32; GROUP]; 1 << GROUP] = {
    let mut table = [[0; GROUP]; 1 << GROUP];
    let mut pattern = 0;
    while pattern < table.len() {
        let (mut rest, mut count) = (pattern, 0);
        while rest != 0 {
            table[pattern][count] = rest.trailing_zeros();
            rest &= rest - 1;
            count += 1;
        }
        pattern += 1;
    }
    table
};

/// For each row of a matrix, the columns that are not zero, in order.
#[derive(Default)]
pub struct Nonzeros {
    /// Each row's list starts `room` after the one before.
    columns: Vec<u32>,
    room: usize,
    counts: Vec<usize>,
    scratch: Vec<u32>,
}

impl Nonzeros {
    /// Lists those of `matrix`, whose rows or whose columns lie unbroken in memory.
    #[inline(always)]
    pub fn list(&mut self, matrix: Strided, [height, width]: [usize; 2]) {
        self.room = width + GROUP;
        self.columns.resize(self.columns.len().max(height * self.room), 0);
        self.counts.clear();
        self.counts.resize(height, 0);
        if matrix.column == 1 {
            for (row, (count, columns)) in self.counts.iter_mut().zip(self.columns.chunks_mut(self.room)).enumerate() {
                *count = list_line(&matrix.data[row * matrix.row..][..width], columns);
            }
            return;
        }
        assert_eq!(matrix.row, 1);
        self.scratch.resize(height + GROUP, 0);
        let (columns, counts, room) = (&mut self.columns[..], &mut self.counts[..], self.room);
        for column in 0..width {
            let count = list_line(&matrix.data[column * matrix.column..][..height], &mut self.scratch);
            for &row in &self.scratch[..count] {
                let count = &mut counts[row as usize];
                columns[row as usize * room + *count] = column as u32;
                *count += 1;
            }
        }
    }

    #[inline(always)]
    pub fn in_row(&self, row: usize) -> &[u32] {
        &self.columns[row * self.room..][..self.counts[row]]
    }
}

/// Whether so little of `matrix` is not zero that listing it pays, judged by a few of its unbroken lines.
pub fn are_few(matrix: Strided, [height, width]: [usize; 2]) -> bool {
    const SAMPLE: usize = 4;
    // Columns are dearer to list than rows.
    let (lines, length, apart, most_percent) = match (matrix.row, matrix.column) {
        (apart, 1) => (height.min(SAMPLE), width, apart, 33),
        (1, apart) => (width.min(SAMPLE), height, apart, 22),
        _ => return false,
    };
    let count_in = |line: usize| {
        let entries = &matrix.data[line * apart..][..length];
        vectorised(
            #[inline(always)]
            || entries.iter().map(|&entry| u32::from(entry != 0.0)).sum::<u32>(),
        )
    };
    100 * (0..lines).map(count_in).sum::<u32>() as usize <= most_percent * lines * length
}

/// Writes the places in `line` that are not zero, and returns how many. It never branches on an entry,
/// since no processor could predict that, and so it writes up to a group too far.
#[inline(always)]
fn list_line(line: &[f32], places: &mut [u32]) -> usize {
    let (groups, rest) = line.as_chunks::<GROUP>();
    let mut count = 0;
    let mut start = 0;
    for group in groups {
        let mut pattern = 0u8;
        for (bit, &entry) in group.iter().enumerate() {
            pattern |= u8::from(entry != 0.0) << bit;
        }
        let ones = ONES[usize::from(pattern)];
        for (place, one) in places[count..][..GROUP].iter_mut().zip(ones) {
            *place = start + one;
        }
        count += pattern.count_ones() as usize;
        start += GROUP as u32;
    }
    for (place, &entry) in (start..).zip(rest) {
        places[count] = place;
        count += usize::from(entry != 0.0);
    }
    count
}
