//! A convolution, as what it is: one linear layer applied to every patch of a picture.

use candle_core::{CpuStorage, CustomOp1, Layout, Module, Result, Shape, Tensor, bail};
use candle_nn::{Conv2dConfig, VarBuilder};

use super::{Linear, shaped_as, with_numbers};

/// Square filters, moved one cell at a time and never over the edge.
///
/// Pictures come and go with their channels last, as `(rows, height, width, channels)`. A grid's
/// channels come first, so give it `permute((0, 2, 3, 1))`, which copies nothing.
#[derive(Clone, Debug)]
pub struct Convolution {
    patches: Patches,
    filters: Linear,
}

impl Convolution {
    /// Takes `weight` and `bias` from `weights`, as `candle_nn::conv2d` does.
    pub fn new(channels: usize, filters: usize, side: usize, weights: VarBuilder) -> Result<Self> {
        let layer = candle_nn::conv2d(channels, filters, side, Conv2dConfig::default(), weights)?;
        Ok(Self { patches: Patches { side }, filters: Linear::of(layer.weight(), layer.bias())? })
    }

    /// Adds a ReLU, which costs much less here than as an op of its own.
    #[must_use]
    pub fn relu(self) -> Self {
        Self { filters: self.filters.relu(), ..self }
    }
}

impl Module for Convolution {
    fn forward(&self, pictures: &Tensor) -> Result<Tensor> {
        self.filters.forward(&pictures.apply_op1(self.patches)?)
    }
}

/// Gives each place in a picture the cells that a filter covers there.
#[derive(Clone, Copy, Debug)]
struct Patches {
    side: usize,
}

/// Where in memory the patches of some pictures lie.
struct Places {
    /// Each patch's first cell.
    corners: Vec<usize>,
    /// Each cell's distance from that, in the order of a filter's weights.
    cells: Vec<usize>,
    shape: Shape,
}

impl Patches {
    fn places(self, pictures: &Layout) -> Result<Places> {
        let side = self.side;
        let (count, height, width, channels) = pictures.shape().dims4()?;
        if side == 0 || side > height.min(width) {
            bail!("a filter of {side} x {side} does not fit a picture of {height} x {width}");
        }
        let [per_picture, per_line, per_cell, per_channel] = std::array::from_fn(|dim| pictures.stride()[dim]);
        let (height, width) = (height + 1 - side, width + 1 - side);
        Ok(Places {
            corners: lattice(pictures.start_offset(), [(count, per_picture), (height, per_line), (width, per_cell)]),
            cells: lattice(0, [(channels, per_channel), (side, per_line), (side, per_cell)]),
            shape: (count, height, width, channels * side * side).into(),
        })
    }
}

/// Every place that is reached from `start` along three axes, each with its length and its stride.
fn lattice(start: usize, axes: [(usize, usize); 3]) -> Vec<usize> {
    let mut places = vec![start];
    for (length, stride) in axes {
        places = places.into_iter().flat_map(|place| (0..length).map(move |step| place + step * stride)).collect();
    }
    places
}

impl CustomOp1 for Patches {
    fn name(&self) -> &'static str {
        "patches"
    }

    fn cpu_fwd(&self, pictures: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let Places { corners, cells, shape } = self.places(layout)?;
        let pictures: &[f32] = pictures.as_slice()?;
        let mut patches = Vec::with_capacity(shape.elem_count());
        for corner in corners {
            let picture = &pictures[corner..];
            patches.extend(cells.iter().map(|&cell| picture[cell]));
        }
        Ok((CpuStorage::F32(patches), shape))
    }

    /// A cell's slope is the sum of its slopes in the patches that cover it.
    fn bwd(&self, pictures: &Tensor, _: &Tensor, slopes: &Tensor) -> Result<Option<Tensor>> {
        let Places { corners, cells, .. } = self.places(&Layout::contiguous(pictures.shape()))?;
        let mut sums = vec![0.0; pictures.elem_count()];
        with_numbers([slopes], |[slopes]| {
            for (corner, slopes) in corners.iter().zip(slopes.chunks_exact(cells.len())) {
                cells.iter().zip(slopes).for_each(|(cell, slope)| sums[corner + cell] += slope);
            }
            shaped_as(pictures, sums)
        })
    }
}
