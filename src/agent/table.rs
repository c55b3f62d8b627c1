//! Values in a table: one row for each combination of yes-or-no sensors.

use candle_core::{DType, Device, Module, Result, Tensor, bail};

use super::network::edit;

/// The most sensors that a table takes: each one doubles its rows.
pub const MOST_SENSORS: usize = 16;

/// A table of action values. The first sensor is the highest bit of a row's number.
#[derive(Clone)]
pub struct Table {
    entries: Tensor,
    sensors: usize,
    actions: usize,
}

impl Table {
    pub(crate) fn zeros(sensors: usize, actions: usize) -> Self {
        let entries = Tensor::zeros((1 << sensors, actions), DType::F32, &Device::Cpu).expect("a small CPU tensor");
        Self { entries, sensors, actions }
    }

    /// A copy of `entries`, which has a column for each action.
    pub(crate) fn from_entries(entries: &Tensor) -> Result<Self> {
        let (rows, actions) = entries.dims2()?;
        if !rows.is_power_of_two() {
            bail!("its table has {rows} rows, which is not a power of two");
        }
        let entries = entries.to_dtype(DType::F32)?.force_contiguous()?;
        Ok(Self { entries, sensors: rows.ilog2() as usize, actions })
    }

    pub(crate) fn entries(&self) -> &Tensor {
        &self.entries
    }

    /// The numbers of sensors and of actions.
    pub(super) fn shape(&self) -> (usize, usize) {
        (self.sensors, self.actions)
    }

    /// Q-learning: takes a share of each step's error off its entry. Returns whether all is finite.
    pub(super) fn fit(
        &self,
        rows: &[f32],
        actions: &[usize],
        rate: f32,
        mut error: impl FnMut(usize, &[f32]) -> f32,
    ) -> bool {
        let mut finite = true;
        edit(&self.entries, |entries| {
            for (step, (row, &action)) in rows.chunks(self.sensors).zip(actions).enumerate() {
                let values = &mut entries[row_number(row) as usize * self.actions..][..self.actions];
                values[action] -= rate * error(step, values);
                finite &= values[action].is_finite();
            }
        });
        finite
    }
}

impl Module for Table {
    fn forward(&self, rows: &Tensor) -> Result<Tensor> {
        let rows = rows.flatten_all()?.to_vec1::<f32>()?;
        self.entries.index_select(&Tensor::from_iter(rows.chunks(self.sensors).map(row_number), &Device::Cpu)?, 0)
    }
}

fn row_number(sensors: &[f32]) -> u32 {
    sensors.iter().fold(0, |number, &sensor| number << 1 | u32::from(sensor > 0.5))
}
