//! The arithmetic under the network, in the widest vector instructions that the processor has.
//!
//! This is the crate's only `unsafe`. Each result is summed in one fixed order, so it does not
//! depend on how rows are batched or on which thread computes them.
#![allow(unsafe_code)]

use pulp::{Arch, Simd, WithSimd};

/// Rows are padded with zeros to a multiple of this: a cache line, and the widest vector.
pub const LINE: usize = 16;

/// A matrix whose entry `(i, j)` is `data[i * row + j * column]`.
#[derive(Clone, Copy)]
pub struct Strided<'a> {
    pub data: &'a [f32],
    pub row: usize,
    pub column: usize,
}

/// What becomes of a product.
#[derive(Clone, Copy)]
pub enum Finish<'a> {
    /// `out = max(product + bias, 0)`: a dense layer.
    Relu { bias: &'a [f32] },
    /// `out = product` where `out` was positive, else 0: a gradient through the ReLU that made `out`.
    Gate,
    /// `out += product`.
    Add,
}

/// `left` (`rows` by `depth`) times `right` (`depth` by `columns`), into `out`.
pub struct Product<'a> {
    pub left: Strided<'a>,
    pub right: &'a [f32],
    pub out: &'a mut [f32],
    /// The distance between rows of both `right` and `out`.
    pub stride: usize,
    pub rows: usize,
    pub depth: usize,
    /// A multiple of [`LINE`].
    pub columns: usize,
    pub finish: Finish<'a>,
}

impl Product<'_> {
    pub fn run(self) {
        let Self { left, rows, depth, columns, stride, .. } = self;
        // Everything that `tile` relies on.
        assert!(rows > 0 && depth > 0 && columns.is_multiple_of(LINE) && columns <= stride);
        assert!((rows - 1) * left.row + (depth - 1) * left.column < left.data.len());
        assert!(depth * stride <= self.right.len() && rows * stride <= self.out.len());
        Arch::new().dispatch(self);
    }

    /// A strip of `VECTORS` vectors from `column`, in the tallest tiles that fit.
    #[inline(always)]
    fn strip<S: Simd, const VECTORS: usize>(&mut self, simd: S, column: usize) {
        let mut row = 0;
        while row < self.rows {
            row += match self.rows - row {
                1 => self.tile::<S, 1, VECTORS>(simd, row, column),
                2 | 3 => self.tile::<S, 2, VECTORS>(simd, row, column),
                4 | 5 | 8 => self.tile::<S, 4, VECTORS>(simd, row, column),
                _ => self.tile::<S, 6, VECTORS>(simd, row, column),
            };
        }
    }

    /// A block of the product, summed in registers. Returns its height.
    #[inline(always)]
    fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(&mut self, simd: S, row: usize, column: usize) -> usize {
        assert!(row + ROWS <= self.rows && column + VECTORS * S::F32_LANES <= self.columns);
        let zero = simd.splat_f32s(0.0);
        let mut sums = [[zero; VECTORS]; ROWS];
        for k in 0..self.depth {
            // SAFETY: `k < depth` and the vectors end within `columns`; `run` checked the length.
            let right: [S::f32s; VECTORS] = unsafe {
                self.right.as_ptr().add(k * self.stride + column).cast::<[S::f32s; VECTORS]>().read_unaligned()
            };
            for (i, sums) in sums.iter_mut().enumerate() {
                // SAFETY: `row + i < rows` and `k < depth`; `run` checked the last such entry.
                let left = unsafe { *self.left.data.get_unchecked((row + i) * self.left.row + k * self.left.column) };
                for (sum, &right) in sums.iter_mut().zip(&right) {
                    *sum = simd.mul_add_e_f32s(simd.splat_f32s(left), right, *sum);
                }
            }
        }
        let width = VECTORS * S::F32_LANES;
        for (i, sums) in sums.iter().enumerate() {
            let out = S::as_mut_simd_f32s(&mut self.out[(row + i) * self.stride + column..][..width]).0;
            for (v, (out, &sum)) in out.iter_mut().zip(sums).enumerate() {
                *out = match self.finish {
                    Finish::Relu { bias } => {
                        let bias = S::as_simd_f32s(&bias[column..][..width]).0;
                        simd.max_f32s(zero, simd.add_f32s(sum, bias[v]))
                    }
                    Finish::Gate => simd.select_f32s(simd.greater_than_f32s(*out, zero), sum, zero),
                    Finish::Add => simd.add_f32s(*out, sum),
                };
            }
        }
        ROWS
    }
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let mut column = 0;
        while column < self.columns {
            let vectors = (self.columns - column) / S::F32_LANES;
            // A single row needs more sums side by side to keep the multipliers busy.
            let done = if self.rows == 1 && vectors >= 8 {
                self.tile::<S, 1, 8>(simd, 0, column);
                8
            } else if vectors >= 2 {
                self.strip::<S, 2>(simd, column);
                2
            } else {
                self.strip::<S, 1>(simd, column);
                1
            };
            column += done * S::F32_LANES;
        }
    }
}

/// The output layer, which is too narrow for [`Product`]: each row of `inputs` dotted with each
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

/// Runs a plain loop, compiled for each instruction set. Mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}
