//! A linear layer, with its ReLU if it has one, as one candle op.

use std::cell::RefCell;

use candle_core::{CpuStorage, CustomOp3, Layout, Module, Result, Shape, Tensor, bail};
use candle_nn::VarBuilder;

use super::{numbers, shaped_as, with_numbers};
use crate::network::kernels::{Buffer, Finish, LINE, Product, Strided, stride};

/// Terms of a product that are summed in one go: few enough that their rows stay in cache.
const BLOCK: usize = 128;

thread_local! {
    /// A block of the right matrix of each product on this thread.
    static PACKED: RefCell<Buffer> = RefCell::default();
}

/// Computes what `candle_nn::Linear` does, over the last dimension of its input.
#[derive(Clone, Debug)]
pub struct Linear {
    weight: Tensor,
    bias: Tensor,
    op: Affine,
}

impl Linear {
    /// Takes `weight` and `bias` from `weights`, as `candle_nn::linear` does.
    pub fn new(inputs: usize, outputs: usize, weights: VarBuilder) -> Result<Self> {
        let layer = candle_nn::linear(inputs, outputs, weights)?;
        Self::of(layer.weight(), layer.bias())
    }

    /// Adds a ReLU, which costs much less here than as an op of its own.
    #[must_use]
    pub fn relu(self) -> Self {
        Self { op: Affine { floor: 0.0 }, ..self }
    }

    pub(super) fn of(weight: &Tensor, bias: Option<&Tensor>) -> Result<Self> {
        let Some(bias) = bias else { bail!("the layer has no bias") };
        Ok(Self { weight: weight.clone(), bias: bias.clone(), op: Affine { floor: f32::NEG_INFINITY } })
    }
}

impl Module for Linear {
    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        input.contiguous()?.apply_op3(&self.weight, &self.bias, self.op)
    }
}

/// `input` times `weight` transposed, plus `bias`. The weight has a row for each output.
#[derive(Clone, Copy, Debug)]
struct Affine {
    /// The least that an output can be: 0 makes a ReLU.
    floor: f32,
}

impl CustomOp3 for Affine {
    fn name(&self) -> &'static str {
        "linear"
    }

    fn cpu_fwd(
        &self,
        input: &CpuStorage,
        input_layout: &Layout,
        weight: &CpuStorage,
        weight_layout: &Layout,
        bias: &CpuStorage,
        bias_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (input, weight, bias) =
            (numbers(input, input_layout)?, numbers(weight, weight_layout)?, numbers(bias, bias_layout)?);
        let (inputs, outputs) = (weight.len() / bias.len().max(1), bias.len());
        let mut dims = input_layout.dims().to_vec();
        if input.is_empty() || dims.pop() != Some(inputs) {
            bail!("a layer with {inputs} inputs was given the shape {:?}", input_layout.dims());
        }
        dims.push(outputs);

        let weight = Strided::rows(weight, inputs).transposed();
        let mut output = multiply(Strided::rows(input, inputs), weight, [input.len() / inputs, inputs, outputs]);
        let floor = self.floor;
        for row in output.chunks_exact_mut(outputs) {
            for (sum, bias) in row.iter_mut().zip(bias) {
                *sum = if *sum + bias < floor { floor } else { *sum + bias };
            }
        }
        Ok((CpuStorage::F32(output), dims.into()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        weight: &Tensor,
        bias: &Tensor,
        output: &Tensor,
        slopes: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let outputs = bias.elem_count();
        let (rows, inputs) = (output.elem_count() / outputs, weight.elem_count() / outputs);
        with_numbers([input, weight, output, slopes], |[input_numbers, weight_numbers, output, slopes]| {
            let (mut slopes, mut of_bias) = (slopes.to_vec(), vec![0.0; outputs]);
            let floor = self.floor;
            for (slopes, output) in slopes.chunks_exact_mut(outputs).zip(output.chunks_exact(outputs)) {
                for ((slope, &output), sum) in slopes.iter_mut().zip(output).zip(&mut of_bias) {
                    *slope = if output > floor { *slope } else { 0.0 };
                    *sum += *slope;
                }
            }
            let slopes = Strided::rows(&slopes, outputs);
            let of_weight =
                multiply(slopes.transposed(), Strided::rows(input_numbers, inputs), [outputs, rows, inputs]);
            // The sensors need no gradient.
            let of_input = match input.track_op() {
                true => {
                    shaped_as(input, multiply(slopes, Strided::rows(weight_numbers, inputs), [rows, outputs, inputs]))?
                }
                false => None,
            };
            Ok((of_input, shaped_as(weight, of_weight)?, shaped_as(bias, of_bias)?))
        })
    }
}

/// `left` (`rows` by `depth`) times `right` (`depth` by `width`), row after row.
fn multiply(left: Strided, right: Strided, [rows, depth, width]: [usize; 3]) -> Vec<f32> {
    let columns = width.next_multiple_of(LINE);
    let mut out = vec![0.0; rows * columns];
    PACKED.with_borrow_mut(|packed| {
        for start in (0..depth).step_by(BLOCK) {
            let depth = BLOCK.min(depth - start);
            packed.pack(Strided { data: &right.data[start * right.row..], ..right }, [depth, width]);
            let left = Strided { data: &left.data[start * left.column..], ..left };
            let strides = [stride(width), columns];
            Product { left, right: packed, out: &mut out, strides, rows, depth, columns, finish: Finish::Add }.run();
        }
    });
    if columns > width {
        (1..rows).for_each(|row| out.copy_within(row * columns..row * columns + width, row * width));
        out.truncate(rows * width);
    }
    out
}
