//! The built-in network for grids, written as any user's candle module would be.

use candle_core::{Module, Result, Tensor, bail};
use candle_nn::{Conv2d, Linear, VarBuilder, conv2d, linear};

use super::interface::{Grid, Interface};

const FILTERS: usize = 16;
const KERNEL: usize = 3;

/// A 3 x 3 convolution over each grid. Its outputs and the plain sensors then feed dense layers.
pub struct Convolutional {
    /// Each sensor's place in a row and, for a grid, its convolution.
    sensors: Vec<(usize, Option<(Grid, Conv2d)>)>,
    layers: Vec<Linear>,
}

impl Convolutional {
    pub fn new(interface: &Interface, hidden: &[usize], weights: VarBuilder) -> Result<Self> {
        let (mut sensors, mut width) = (Vec::new(), 0);
        for (sensor, span) in interface.spans() {
            let Some(grid) = sensor.grid.clone() else {
                sensors.push((span.start, None));
                width += 1;
                continue;
            };
            if grid.height.min(grid.width) < KERNEL {
                bail!("the grid `{}` is smaller than {KERNEL} x {KERNEL}", sensor.name);
            }
            let weights = weights.pp("conv").pp(sensors.len());
            let filters = conv2d(grid.channels.len(), FILTERS, KERNEL, Default::default(), weights)?;
            width += FILTERS * (grid.height + 1 - KERNEL) * (grid.width + 1 - KERNEL);
            sensors.push((span.start, Some((grid, filters))));
        }
        let widths = [&[width], hidden, &[interface.actions.len()]].concat();
        let layer = |(number, pair): (usize, &[usize])| linear(pair[0], pair[1], weights.pp("dense").pp(number));
        Ok(Self { sensors, layers: widths.windows(2).enumerate().map(layer).collect::<Result<_>>()? })
    }
}

impl Module for Convolutional {
    fn forward(&self, rows: &Tensor) -> Result<Tensor> {
        let features = self.sensors.iter().map(|(start, grid)| match grid {
            None => rows.narrow(1, *start, 1),
            Some((Grid { channels, height, width, .. }, filters)) => {
                let cells = rows.narrow(1, *start, channels.len() * height * width)?;
                filters.forward(&cells.reshape(((), channels.len(), *height, *width))?)?.relu()?.flatten_from(1)
            }
        });
        let mut signal = Tensor::cat(&features.collect::<Result<Vec<_>>>()?, 1)?;
        for (number, layer) in self.layers.iter().enumerate() {
            signal = layer.forward(&if number == 0 { signal } else { signal.relu()? })?;
        }
        Ok(signal)
    }
}
