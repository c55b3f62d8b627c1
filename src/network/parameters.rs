//! All of a function's parameters, as one flat candle tensor.

use std::cell::RefCell;

use candle_core::{CpuStorage, Device, InplaceOp1, Layout, Result, Storage, Tensor, bail};

/// Being flat is what lets one optimiser, one target copy and one mutation serve every function.
/// A clone shares the numbers, as tensors do.
#[derive(Clone)]
pub struct Parameters(Tensor);

impl Parameters {
    /// Takes over `numbers`.
    pub fn new(numbers: Vec<f32>) -> Self {
        let length = numbers.len();
        Self(Tensor::from_vec(numbers, length, &Device::Cpu).expect("the vector's own length"))
    }

    /// The one-dimensional tensor.
    pub fn tensor(&self) -> &Tensor {
        &self.0
    }

    /// Lends the numbers.
    pub fn read<T>(&self, reader: impl FnOnce(&[f32]) -> T) -> T {
        match &*self.0.storage_and_layout().0 {
            Storage::Cpu(CpuStorage::F32(numbers)) => reader(numbers),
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

    fn cpu_fwd(&self, storage: &mut CpuStorage, _: &Layout) -> Result<()> {
        let CpuStorage::F32(numbers) = storage else { bail!("not f32") };
        self.0.borrow_mut()(numbers);
        Ok(())
    }
}
