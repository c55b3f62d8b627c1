//! The change of units between a game and a network, which works best with numbers of about 1.

use candle_core::{Device, Result, Tensor};
use serde::{Deserialize, Serialize};

use super::dense::Dense;
use super::function::Tensors;

/// A network sees `(input - centre) * factor`, and a value is `baseline + unit * output`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scaling {
    pub centres: Vec<f32>,
    /// 0 for an input that has never varied.
    pub factors: Vec<f32>,
    pub baseline: f32,
    pub unit: f32,
}

impl Scaling {
    /// Changes nothing.
    pub fn identity(inputs: usize) -> Self {
        Self { centres: vec![0.0; inputs], factors: vec![1.0; inputs], baseline: 0.0, unit: 1.0 }
    }

    pub fn is_sound(&self, inputs: usize) -> bool {
        let mut numbers = self.centres.iter().chain(&self.factors).chain([&self.baseline, &self.unit]);
        [self.centres.len(), self.factors.len()] == [inputs; 2] && self.unit > 0.0 && numbers.all(|x| x.is_finite())
    }

    pub(super) fn scale(&self, rows: &mut [f32]) {
        for row in rows.chunks_exact_mut(self.centres.len()) {
            for ((input, centre), factor) in row.iter_mut().zip(&self.centres).zip(&self.factors) {
                *input = (*input - centre) * factor;
            }
        }
    }

    /// The scaling that undoes this one.
    pub(super) fn inverse(&self) -> Self {
        let inputs = self.centres.iter().zip(&self.factors);
        Self {
            centres: inputs.map(|(centre, factor)| -centre * factor).collect(),
            factors: self.factors.iter().map(|&factor| if factor == 0.0 { 0.0 } else { factor.recip() }).collect(),
            baseline: -self.baseline / self.unit,
            unit: self.unit.recip(),
        }
    }

    /// Works it into the first and last of a dense network's `layers`, so that they alone do the same.
    pub(super) fn fold_into(&self, tensors: &mut Tensors, layers: usize) -> Result<()> {
        let [weight, bias] = Dense::names(0);
        let scaled = tensors[&weight].broadcast_mul(&Tensor::new(&self.factors[..], &Device::Cpu)?)?;
        let shift = scaled.broadcast_mul(&Tensor::new(&self.centres[..], &Device::Cpu)?)?.sum(1)?;
        let shifted = (&tensors[&bias] - shift)?;
        tensors.extend([(weight, scaled), (bias, shifted)]);

        for (name, baseline) in Dense::names(layers - 1).into_iter().zip([0.0, self.baseline]) {
            let widened = tensors[&name].affine(self.unit.into(), baseline.into())?;
            tensors.insert(name, widened);
        }
        Ok(())
    }
}
