//! All of a function's parameters, as one flat candle tensor.

use std::cell::RefCell;

use candle_core::{CpuStorage, Device, InplaceOp1, Layout, Result, Storage, Tensor, bail};

use super::kernels::{LINE, first_line};

/// Being flat is what lets one optimiser, one target copy and one mutation serve every function.
/// A clone shares the numbers, as tensors do.
#[derive(Clone)]
pub struct Parameters(Tensor);

impl Parameters {
    /// Takes over `numbers`.
    pub fn new(mut numbers: Vec<f32>) -> Self {
        let length = numbers.len();
        numbers.reserve_exact(LINE);
        let start = first_line(&numbers);
        numbers.splice(..0, std::iter::repeat_n(0.0, start));
        let tensor = Tensor::from_vec(numbers, start + length, &Device::Cpu);
        Self(tensor.and_then(|tensor| tensor.narrow(0, start, length)).expect("the vector's own length"))
    }

    /// The one-dimensional tensor.
    pub fn tensor(&self) -> &Tensor {
        &self.0
    }

    /// Lends the numbers.
    pub fn read<T>(&self, reader: impl FnOnce(&[f32]) -> T) -> T {
        let (storage, layout) = self.0.storage_and_layout();
        match &*storage {
            Storage::Cpu(CpuStorage::F32(numbers)) => reader(&numbers[layout.start_offset()..]),
            _ => unreachable!("parameters are f32 on the CPU"),
        }
    }

    /// A copy of the numbers.
    pub fn to_vec(&self) -> Vec<f32> {
        self.read(<[f32]>::to_vec)
    }

    /// Changes the numbers in place, for every clone.
    pub(crate) fn edit(&self, editor: impl FnMut(&mut [f32])) {
        self.0.inplace_op1(&Edit(RefCell::new(editor))).expect("parameters are f32 on the CPU");
    }
}

struct Edit<F>(RefCell<F>);

impl<F: FnMut(&mut [f32])> InplaceOp1 for Edit<F> {
    fn name(&self) -> &'static str {
        "edit"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
        let CpuStorage::F32(numbers) = storage else { bail!("not f32") };
        self.0.borrow_mut()(&mut numbers[layout.start_offset()..]);
        Ok(())
    }
}
