//! The product of two matrices, which skips the zeros of the left one where that pays.
//!
//! Its inner loop reads without bounds checks, which are made once, before it.
#![allow(unsafe_code)]

use std::cell::RefCell;

use pulp::{Arch, Simd, WithSimd};

use super::nonzeros::{self, Nonzeros};
use super::{LINE, Strided};

/// Skipping zeros pays only if each would have met at least this many columns.
const SPARSE_FROM_COLUMNS: usize = 64;

thread_local! {
    /// Reused by every sparse product on this thread.
    static NONZEROS: RefCell<Nonzeros> = RefCell::default();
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
    /// The distance between rows of `right`, and between those of `out`.
    pub strides: [usize; 2],
    pub rows: usize,
    pub depth: usize,
    /// A multiple of [`LINE`].
    pub columns: usize,
    pub finish: Finish<'a>,
}

impl Product<'_> {
    pub fn run(self) {
        let Self { left, rows, depth, columns, strides: [stride, out_stride], .. } = self;
        // Everything that `add_term` relies on.
        assert!(rows > 0 && depth > 0 && columns.is_multiple_of(LINE) && columns <= stride.min(out_stride));
        assert!((rows - 1) * left.row + (depth - 1) * left.column < left.data.len());
        assert!(depth * stride <= self.right.len() && rows * out_stride <= self.out.len());
        if self.is_sparse() {
            NONZEROS.with_borrow_mut(|nonzeros| Arch::new().dispatch(Sparse { product: self, nonzeros }));
        } else {
            Arch::new().dispatch(self);
        }
    }

    /// Only speed hangs on this: a zero that is not skipped adds nothing to a sum.
    fn is_sparse(&self) -> bool {
        self.columns >= SPARSE_FROM_COLUMNS && nonzeros::are_few(self.left, [self.rows, self.depth])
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
        let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
        for k in 0..self.depth {
            // SAFETY: `k < depth`, and the block was checked above.
            unsafe { self.add_term(simd, row, column, k, &mut sums) };
        }
        for (i, sums) in sums.iter().enumerate() {
            self.finish_row(simd, row + i, column, sums);
        }
        ROWS
    }

    /// Adds term `k` to the `sums` of the block at `row` and `column`.
    ///
    /// # Safety
    /// `k < depth`, and the block lies within `rows` and `columns`.
    #[inline(always)]
    unsafe fn add_term<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        row: usize,
        column: usize,
        k: usize,
        sums: &mut [[S::f32s; VECTORS]; ROWS],
    ) {
        // SAFETY: `k < depth` and the vectors end within `columns`; `run` checked the length.
        let right: [S::f32s; VECTORS] = unsafe {
            self.right.as_ptr().add(k * self.strides[0] + column).cast::<[S::f32s; VECTORS]>().read_unaligned()
        };
        for (i, sums) in sums.iter_mut().enumerate() {
            // SAFETY: `row + i < rows` and `k < depth`; `run` checked the last such entry.
            let left = unsafe { *self.left.data.get_unchecked((row + i) * self.left.row + k * self.left.column) };
            for (sum, &right) in sums.iter_mut().zip(&right) {
                *sum = simd.mul_add_e_f32s(simd.splat_f32s(left), right, *sum);
            }
        }
    }

    #[inline(always)]
    fn finish_row<S: Simd, const VECTORS: usize>(
        &mut self,
        simd: S,
        row: usize,
        column: usize,
        sums: &[S::f32s; VECTORS],
    ) {
        let (zero, width) = (simd.splat_f32s(0.0), VECTORS * S::F32_LANES);
        let out = S::as_mut_simd_f32s(&mut self.out[row * self.strides[1] + column..][..width]).0;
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

/// A product that leaves out the terms in which `left` is zero.
struct Sparse<'a> {
    product: Product<'a>,
    nonzeros: &'a mut Nonzeros,
}

impl Sparse<'_> {
    /// A strip of `VECTORS` vectors from `column`, row by row. Returns its width.
    #[inline(always)]
    fn strip<S: Simd, const VECTORS: usize>(&mut self, simd: S, column: usize) -> usize {
        assert!(column + VECTORS * S::F32_LANES <= self.product.columns);
        for row in 0..self.product.rows {
            let mut sums = [[simd.splat_f32s(0.0); VECTORS]];
            for &k in self.nonzeros.in_row(row) {
                // SAFETY: the list was made from `depth` columns, and the strip was checked above.
                unsafe { self.product.add_term(simd, row, column, k as usize, &mut sums) };
            }
            self.product.finish_row(simd, row, column, &sums[0]);
        }
        VECTORS * S::F32_LANES
    }
}

impl WithSimd for Sparse<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let Product { left, rows, depth, columns, .. } = self.product;
        self.nonzeros.list(left, [rows, depth]);
        let mut column = 0;
        while column < columns {
            column += match (columns - column) / S::F32_LANES {
                1 => self.strip::<S, 1>(simd, column),
                2 | 3 => self.strip::<S, 2>(simd, column),
                4..8 => self.strip::<S, 4>(simd, column),
                _ => self.strip::<S, 8>(simd, column),
            };
        }
    }
}
