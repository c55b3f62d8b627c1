//! Layers for your own candle modules, each a single op with a backward pass of its own.
//!
//! They mix freely with candle's, and name and shape their weights as PyTorch does. On a CPU they
//! train several times faster than candle-nn's, whose own `LayerNorm` cannot be trained at all.

mod convolution;
mod linear;
mod norm;
#[cfg(test)]
mod tests;

use candle_core::{CpuStorage, Layout, Result, Storage, Tensor, bail};
pub use convolution::Convolution;
pub use linear::Linear;
pub use norm::LayerNorm;

/// The numbers of a contiguous tensor, as an op's forward pass gets it.
fn numbers<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    let Some((start, end)) = layout.contiguous_offsets() else { bail!("a layer's tensors must be contiguous") };
    Ok(&storage.as_slice()?[start..end])
}

/// Lends the numbers of `tensors`, as an op's backward pass gets them.
fn with_numbers<const N: usize, T>(tensors: [&Tensor; N], work: impl FnOnce([&[f32]; N]) -> Result<T>) -> Result<T> {
    let tensors = tensors.into_iter().map(Tensor::contiguous).collect::<Result<Vec<_>>>()?;
    let borrowed: Vec<_> = tensors.iter().map(Tensor::storage_and_layout).collect();
    let mut slices: [&[f32]; N] = [&[]; N];
    for (slice, (storage, layout)) in slices.iter_mut().zip(&borrowed) {
        let Storage::Cpu(storage) = &**storage else { bail!("these layers run on the CPU") };
        *slice = numbers(storage, layout)?;
    }
    work(slices)
}

/// The gradient of `tensor`.
fn shaped_as(tensor: &Tensor, gradient: Vec<f32>) -> Result<Option<Tensor>> {
    Tensor::from_vec(gradient, tensor.shape(), tensor.device()).map(Some)
}
