//! Layer normalisation as one candle op.

use candle_core::{CpuStorage, CustomOp3, Layout, Module, Result, Shape, Tensor, bail};
use candle_nn::{Init, VarBuilder};

use super::{numbers, shaped_as, with_numbers};

/// Added to the variance, as in PyTorch.
const EPSILON: f32 = 1e-5;

/// Brings the last dimension to a mean of 0 and a variance of 1, and then scales and shifts each place in it.
#[derive(Clone, Debug)]
pub struct LayerNorm {
    weight: Tensor,
    bias: Tensor,
}

impl LayerNorm {
    /// Takes `weight` and `bias` from `weights`, each `width` long.
    pub fn new(width: usize, weights: VarBuilder) -> Result<Self> {
        Ok(Self {
            weight: weights.get_with_hints(width, "weight", Init::Const(1.0))?,
            bias: weights.get_with_hints(width, "bias", Init::Const(0.0))?,
        })
    }
}

impl Module for LayerNorm {
    fn forward(&self, input: &Tensor) -> Result<Tensor> {
        input.contiguous()?.apply_op3(&self.weight, &self.bias, Normalise)
    }
}

struct Normalise;

impl CustomOp3 for Normalise {
    fn name(&self) -> &'static str {
        "layer-norm"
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
        let (weight, bias) = (numbers(weight, weight_layout)?, numbers(bias, bias_layout)?);
        if weight.is_empty() || input_layout.dims().last() != Some(&weight.len()) {
            bail!("a layer norm of width {} was given the shape {:?}", weight.len(), input_layout.dims());
        }
        let mut output = numbers(input, input_layout)?.to_vec();
        for row in output.chunks_exact_mut(weight.len()) {
            standardise(row);
            for ((entry, weight), bias) in row.iter_mut().zip(weight).zip(bias) {
                *entry = *entry * weight + bias;
            }
        }
        Ok((CpuStorage::F32(output), input_layout.shape().clone()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        weight: &Tensor,
        bias: &Tensor,
        _: &Tensor,
        slopes: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let width = weight.elem_count();
        with_numbers([input, weight, slopes], |[rows, weights, slopes]| {
            let (mut of_input, mut of_weight, mut of_bias) = (slopes.to_vec(), vec![0.0; width], vec![0.0; width]);
            let (mut standard, mut products) = (vec![0.0; width], vec![0.0; width]);
            for (row, slopes) in rows.chunks_exact(width).zip(of_input.chunks_exact_mut(width)) {
                standard.copy_from_slice(row);
                let factor = standardise(&mut standard);
                for place in 0..width {
                    of_weight[place] += slopes[place] * standard[place];
                    of_bias[place] += slopes[place];
                    slopes[place] *= weights[place];
                    products[place] = slopes[place] * standard[place];
                }
                // Shifting or stretching a whole row changes nothing, so those parts of its slopes drop out.
                let (shift, stretch) = (mean(slopes, |slope| slope), mean(&products, |product| product));
                for (slope, standard) in slopes.iter_mut().zip(&standard) {
                    *slope = factor * (*slope - shift - stretch * standard);
                }
            }
            Ok((shaped_as(input, of_input)?, shaped_as(weight, of_weight)?, shaped_as(bias, of_bias)?))
        })
    }
}

/// Gives `row` a mean of 0 and a variance of 1. Returns the factor that it took.
fn standardise(row: &mut [f32]) -> f32 {
    let centre = mean(row, |entry| entry);
    let factor = (mean(row, |entry| (entry - centre).powi(2)) + EPSILON).sqrt().recip();
    row.iter_mut().for_each(|entry| *entry = (*entry - centre) * factor);
    factor
}

/// Summed in several lanes, since the compiler may not reorder one long sum to fit its vectors.
fn mean(row: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let mut lanes = [0.0; 8];
    let (groups, rest) = row.as_chunks::<8>();
    for group in groups {
        lanes.iter_mut().zip(group).for_each(|(sum, &entry)| *sum += term(entry));
    }
    lanes.into_iter().chain(rest.iter().map(|&entry| term(entry))).sum::<f32>() / row.len() as f32
}
