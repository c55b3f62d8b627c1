//! The kernel of a narrow output layer.

use pulp::{Arch, Simd, WithSimd};

/// The output layer, which is too narrow for [`Product`](super::Product): each row of `inputs` dotted with each
/// row of `weights`, plus a bias. Rows of both lie `stride` apart, and are `width` long with their padding.
pub struct Dots<'a> {
    pub inputs: &'a [f32],
    pub weights: &'a [f32],
    pub bias: &'a [f32],
    pub stride: usize,
    pub width: usize,
    pub out: &'a mut [f32],
}

impl Dots<'_> {
    pub fn run(self) {
        Arch::new().dispatch(self);
    }
}

impl WithSimd for Dots<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let actions = self.bias.len();
        let vectors = self.stride / S::F32_LANES;
        let (inputs, weights) = (S::as_simd_f32s(self.inputs).0, S::as_simd_f32s(self.weights).0);
        // Three outputs at a time share each load of the input; a short last group repeats one.
        for first in (0..actions).step_by(3) {
            let group = [first, (first + 1).min(actions - 1), (first + 2).min(actions - 1)];
            let [a, b, c] = group.map(|action| &weights[action * vectors..][..self.width / S::F32_LANES]);
            for (input, out) in inputs.chunks_exact(vectors).zip(self.out.chunks_exact_mut(actions)) {
                let mut sums = [simd.splat_f32s(0.0); 3];
                for (((&input, &a), &b), &c) in input.iter().zip(a).zip(b).zip(c) {
                    for (sum, weight) in sums.iter_mut().zip([a, b, c]) {
                        *sum = simd.mul_add_e_f32s(input, weight, *sum);
                    }
                }
                for (action, sum) in group.into_iter().zip(sums) {
                    out[action] = simd.reduce_sum_f32s(sum) + self.bias[action];
                }
            }
        }
    }
}
