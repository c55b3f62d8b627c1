//! The arithmetic under the networks, in the widest vector instructions that the processor has.
//!
//! Each result is summed in one fixed order, so it does not depend on how rows are batched or on
//! which thread computes them.

mod buffer;
mod dots;
mod nonzeros;
mod product;

pub use buffer::{Buffer, first_line, stride};
pub use dots::Dots;
pub use product::{Finish, Product};

/// Rows are padded with zeros to a multiple of this: a cache line, and the widest vector.
pub const LINE: usize = 16;

/// A matrix whose entry `(i, j)` is `data[i * row + j * column]`.
#[derive(Clone, Copy)]
pub struct Strided<'a> {
    pub data: &'a [f32],
    pub row: usize,
    pub column: usize,
}

impl<'a> Strided<'a> {
    /// The matrix whose rows of `width` follow each other in `data`.
    pub fn rows(data: &'a [f32], width: usize) -> Self {
        Self { data, row: width, column: 1 }
    }

    pub fn transposed(self) -> Self {
        Self { row: self.column, column: self.row, ..self }
    }
}

/// Runs a plain loop, compiled for each instruction set. Mark the closure `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
