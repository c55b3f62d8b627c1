//! Values in a table: one row for each combination of yes-or-no sensors.

use candle_core::{Result, Tensor};

use super::function::{QFunction, Slope, Tensors, numbers_of};
use super::parameters::Parameters;
use crate::random::Random;

/// The most sensors that a table takes: each one doubles its rows.
pub const MOST_SENSORS: usize = 16;

/// The name of its one tensor.
pub const NAME: &str = "table";

/// A table of action values. The first sensor is the highest bit of a row's number.
pub struct Table {
    pub sensors: usize,
    pub actions: usize,
}

impl Table {
    /// Q-learning: takes a share of each row's error off its entry. Returns whether all is finite.
    pub fn fit(&self, entries: &Parameters, rows: &[f32], error: &mut Slope, rate: f32) -> bool {
        let mut finite = true;
        entries.edit(|entries| {
            for (number, row) in rows.chunks(self.sensors).enumerate() {
                let values = &mut entries[self.entries_of(row)];
                let (action, error) = error(number, values);
                values[action] -= rate * error;
                finite &= values[action].is_finite();
            }
        });
        finite
    }

    fn entries_of(&self, row: &[f32]) -> std::ops::Range<usize> {
        let number = row.iter().fold(0, |number, &sensor| number << 1 | usize::from(sensor > 0.5));
        number * self.actions..(number + 1) * self.actions
    }
}

impl QFunction for Table {
    fn inputs(&self) -> usize {
        self.sensors
    }

    fn actions(&self) -> usize {
        self.actions
    }

    fn initial(&self, _: &mut Random) -> Vec<f32> {
        vec![0.0; self.actions << self.sensors]
    }

    fn values(&self, entries: &Parameters, rows: &[f32]) -> Vec<f32> {
        entries
            .read(|entries| rows.chunks(self.sensors).flat_map(|row| &entries[self.entries_of(row)]).copied().collect())
    }

    fn add_gradient(&self, entries: &Parameters, rows: &[f32], slope: &mut Slope, gradient: &mut [f32]) {
        for (number, row) in rows.chunks(self.sensors).enumerate() {
            let (action, slope) = slope(number, &self.values(entries, row));
            gradient[self.entries_of(row)][action] += slope;
        }
    }

    fn to_tensors(&self, entries: &Parameters) -> Result<Tensors> {
        let table: Tensor = entries.tensor().reshape((1 << self.sensors, self.actions))?;
        Ok(Tensors::from([(NAME.into(), table)]))
    }

    fn read_tensors(&self, tensors: &Tensors) -> Result<Vec<f32>> {
        numbers_of(tensors, NAME, &[1 << self.sensors, self.actions])
    }
}
