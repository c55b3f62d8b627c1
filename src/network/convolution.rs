//! The built-in network for grids, written as any user's candle module would be.

use std::ops::Range;

use candle_core::{Module, Result, Tensor, bail};
use candle_nn::VarBuilder;

use super::interface::{Grid, Interface};
use super::layers::{Convolution, Linear};

const FILTERS: usize = 16;
const SIDE: usize = 3;

/// A 3 x 3 convolution over each grid. Its outputs and the plain sensors then feed dense layers.
pub struct Convolutional {
    parts: Vec<Part>,
    layers: Vec<Linear>,
}

/// A stretch of a row: one grid, or plain sensors that follow each other.
struct Part {
    span: Range<usize>,
    grid: Option<(Grid, Convolution)>,
}

impl Convolutional {
    pub fn new(interface: &Interface, hidden: &[usize], weights: VarBuilder) -> Result<Self> {
        let mut parts = Vec::<Part>::new();
        let mut width = 0;
        for (sensor, span) in interface.spans() {
            let Some(grid) = sensor.grid.clone() else {
                match parts.last_mut() {
                    Some(Part { span: plain, grid: None }) => plain.end = span.end,
                    _ => parts.push(Part { span, grid: None }),
                }
                width += 1;
                continue;
            };
            if grid.height.min(grid.width) < SIDE {
                bail!("the grid `{}` is smaller than {SIDE} x {SIDE}", sensor.name);
            }
            let filters = Convolution::new(grid.channels.len(), FILTERS, SIDE, weights.pp("conv").pp(parts.len()))?;
            width += FILTERS * (grid.height + 1 - SIDE) * (grid.width + 1 - SIDE);
            parts.push(Part { span, grid: Some((grid, filters.relu())) });
        }

        let mut layers = Vec::new();
        for &outputs in hidden {
            layers.push(Linear::new(width, outputs, weights.pp("dense").pp(layers.len()))?.relu());
            width = outputs;
        }
        layers.push(Linear::new(width, interface.actions.len(), weights.pp("dense").pp(layers.len()))?);
        Ok(Self { parts, layers })
    }
}

impl Part {
    fn features(&self, rows: &Tensor) -> Result<Tensor> {
        let numbers = rows.narrow(1, self.span.start, self.span.len())?;
        let Some((grid, filters)) = &self.grid else { return numbers.contiguous() };
        let pictures = numbers.reshape(((), grid.channels.len(), grid.height, grid.width))?;
        filters.forward(&pictures.permute((0, 2, 3, 1))?)?.flatten_from(1)
    }
}

impl Module for Convolutional {
    fn forward(&self, rows: &Tensor) -> Result<Tensor> {
        let features = self.parts.iter().map(|part| part.features(rows)).collect::<Result<Vec<_>>>()?;
        self.layers.iter().try_fold(Tensor::cat(&features, 1)?, |signal, layer| layer.forward(&signal))
    }
}
