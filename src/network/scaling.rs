//! The change of units between a game and a network, which works best with numbers of about 1.

use std::borrow::Cow;

use candle_core::{Device, Result, Tensor};
use serde::{Deserialize, Serialize};

use super::dense::Dense;
use super::function::Tensors;
use super::kernels::vectorised;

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

    /// `rows` as the network sees them. Grids alone are usually right as they are.
    pub(super) fn scale<'a>(&self, rows: Cow<'a, [f32]>) -> Cow<'a, [f32]> {
        let inputs = || self.centres.iter().zip(&self.factors);
        if inputs().all(|input| input == (&0.0, &1.0)) {
            return rows;
        }
        let mut scaled = Vec::with_capacity(rows.len());
        vectorised(
            #[inline(always)]
            || {
                for row in rows.chunks_exact(self.centres.len()) {
                    scaled.extend(row.iter().zip(inputs()).map(|(input, (centre, factor))| (input - centre) * factor));
                }
            },
        );
        scaled.into()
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
