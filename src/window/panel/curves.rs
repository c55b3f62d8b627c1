//! A run's rows, thinned to as many points as a plot can show.

use std::collections::HashSet;

use crate::files::metrics_file::Row;
use crate::network::Measure;
use crate::settings::Counter;

/// A line keeps at most one point in each of so many columns.
const COLUMNS: f64 = 400.0;

/// Dots are kept one to a cell, in a grid of about so many columns and rows.
const CELLS: [f64; 2] = [120.0, 60.0];

/// The most marks that are kept of changed settings.
const MARKS: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    Strength,
    Loss,
    Exploration,
}

/// A run's rows, seen along one axis.
#[derive(Clone, Copy)]
pub struct Curves<'a> {
    pub rows: &'a [Row],
    pub against: Counter,
}

impl<'a> Curves<'a> {
    /// The line of `quantity`. A loss is given as its logarithm.
    pub fn line(self, quantity: Quantity) -> Vec<[f64; 2]> {
        let points = self.points(|row| match quantity {
            // Older runs measured only the mean of finished games.
            Quantity::Strength => row.strength.or(row.mean),
            Quantity::Loss => row.loss.map(|loss| loss.max(1e-9).log10()),
            Quantity::Exploration => Some(row.exploration),
        });
        let width = cell_size(points.last().map_or(0.0, |point| point[0]), COLUMNS);
        let columns = points.chunk_by(|a, b| (a[0] / width).floor() == (b[0] / width).floor());
        columns.map(|column| column[column.len() - 1]).collect()
    }

    /// Single games. They are thinned by their place and not by their number, so that a burst of
    /// short games takes no earlier dot away.
    pub fn games(self, measure: Measure) -> Vec<[f64; 2]> {
        let mut points = self.points(|row| measure.of(row.score.map(|score| score as f32), row.total_reward));
        let sizes =
            [0, 1].map(|axis| cell_size(points.iter().map(|point| point[axis].abs()).fold(0.0, f64::max), CELLS[axis]));
        let mut taken = HashSet::new();
        points.retain(|point| taken.insert([0, 1].map(|axis| (point[axis] / sizes[axis]).floor() as i64)));
        points
    }

    pub fn tests(self) -> Vec<[f64; 2]> {
        self.points(|row| row.evaluation)
    }

    /// Where settings were changed, and their names, the latest first.
    pub fn changes(self) -> impl Iterator<Item = (f64, &'a str)> {
        let changed = self.rows.iter().rev().filter(|row| !row.changed.is_empty());
        changed.take(MARKS).map(move |row| (self.x(row), row.changed.as_str()))
    }

    fn x(self, row: &Row) -> f64 {
        (if self.against == Counter::Steps { row.steps } else { row.games }) as f64
    }

    fn points(self, value: impl Fn(&Row) -> Option<f32>) -> Vec<[f64; 2]> {
        let point = |row| Some([self.x(row), value(row).filter(|value| value.is_finite())?.into()]);
        self.rows.iter().filter_map(point).collect()
    }
}

/// A power of two, so that the same points are kept from frame to frame and a curve does not shimmer.
fn cell_size(extent: f64, cells: f64) -> f64 {
    (extent.max(1e-6) / cells).log2().ceil().exp2()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_of_short_games_takes_no_earlier_dot_away() {
        let game = |steps, score| Row { steps, score: Some(score), ..Row::default() };
        let mut rows: Vec<Row> = (1..=50).map(|number| game(number * 100_000, number as u32 * 15)).collect();
        let dots = |rows: &[Row]| Curves { rows, against: Counter::Steps }.games(Measure::Score);
        let before = dots(&rows);
        rows.extend((1..=20_000).map(|number| game(5_000_000 + number * 10, 0)));
        let after = dots(&rows);
        assert_eq!((before.len(), &after[..50]), (50, &before[..]));
        assert!(after.len() < 60, "{}", after.len());
    }
}
