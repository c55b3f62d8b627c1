//! The neural network: dense ReLU layers, and a linear output with one value for each action.

use std::cell::RefCell;
use std::sync::Arc;

use candle_core::{CpuStorage, CustomOp2, Device, InplaceOp1, Layout, Module, Result, Shape, Storage, Tensor, bail};
use candle_nn::Linear;
use rand::RngExt;

use super::passes::Plan;
use super::random::Random;

/// A candle model whose layers are one fused op over one tensor of parameters.
///
/// A clone shares the parameters, as tensors do.
#[derive(Clone)]
pub struct Network {
    plan: Arc<Plan>,
    parameters: Tensor,
}

impl Network {
    /// A network with `widths` from inputs to outputs, drawn as PyTorch's `nn.Linear` draws them.
    pub(crate) fn random(widths: &[usize], random: &mut Random) -> Self {
        let plan = Plan::new(widths);
        let mut parameters = vec![0.0; plan.parameters()];
        for layer in plan.layers() {
            let bound = (layer.inputs as f32).powf(-0.5);
            for place in layer.weight_places().chain(layer.bias_places()) {
                parameters[place] = random.random_range(-bound..bound);
            }
        }
        Self::new(Arc::new(plan), parameters)
    }

    /// The network that computes `layers`, with a ReLU between each two.
    pub fn from_layers(layers: &[Linear]) -> Result<Self> {
        let [first, _, ..] = layers else { bail!("it has no hidden layer") };
        let mut widths = vec![first.weight().dims2()?.1];
        for layer in layers {
            let (outputs, inputs) = layer.weight().dims2()?;
            let fits = Some(&inputs) == widths.last() && layer.bias().is_none_or(|bias| bias.dims() == [outputs]);
            if !fits || inputs == 0 || outputs == 0 {
                bail!("its layers do not form one chain, each feeding the next");
            }
            widths.push(outputs);
        }

        let plan = Plan::new(&widths);
        let mut parameters = vec![0.0; plan.parameters()];
        for (layer, linear) in plan.layers().zip(layers) {
            let weights = linear.weight().flatten_all()?.to_vec1::<f32>()?;
            let bias = linear.bias().map(Tensor::to_vec1::<f32>).transpose()?.unwrap_or_default();
            for (place, value) in layer.weight_places().zip(weights).chain(layer.bias_places().zip(bias)) {
                parameters[place] = value;
            }
        }
        Ok(Self::new(Arc::new(plan), parameters))
    }

    /// A copy of the layers as stock candle ones, which are shaped as PyTorch's are.
    pub fn to_layers(&self) -> Result<Vec<Linear>> {
        self.read(|parameters| {
            let linear = |layer: &super::passes::Layer| {
                let weight = Tensor::from_iter(layer.weight_places().map(|place| parameters[place]), &Device::Cpu)?;
                let bias = Tensor::from_iter(layer.bias_places().map(|place| parameters[place]), &Device::Cpu)?;
                Ok(Linear::new(weight.reshape((layer.outputs, layer.inputs))?, Some(bias)))
            };
            self.plan.layers().map(linear).collect()
        })
    }

    /// The widths of the layers, from inputs to outputs.
    pub fn widths(&self) -> &[usize] {
        &self.plan.widths
    }

    pub(super) fn plan(&self) -> &Plan {
        &self.plan
    }

    /// A network of this shape with other parameters.
    pub(super) fn with(&self, parameters: Vec<f32>) -> Self {
        Self::new(self.plan.clone(), parameters)
    }

    pub(super) fn read<T>(&self, reader: impl FnOnce(&[f32]) -> T) -> T {
        read(&self.parameters, reader)
    }

    pub(super) fn edit(&self, editor: impl FnMut(&mut [f32])) {
        edit(&self.parameters, editor);
    }

    fn new(plan: Arc<Plan>, parameters: Vec<f32>) -> Self {
        let parameters = Tensor::from_vec(parameters, plan.parameters(), &Device::Cpu).expect("the plan's length");
        Self { plan, parameters }
    }
}

impl Module for Network {
    /// Maps rows of sensors to rows of action values.
    fn forward(&self, rows: &Tensor) -> Result<Tensor> {
        rows.contiguous()?.apply_op2_no_bwd(&self.parameters, &*self.plan)
    }
}

impl CustomOp2 for Plan {
    fn name(&self) -> &'static str {
        "dense-relu-network"
    }

    fn cpu_fwd(
        &self,
        rows: &CpuStorage,
        layout: &Layout,
        parameters: &CpuStorage,
        _: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (count, width) = layout.shape().dims2()?;
        if width != self.widths[0] {
            bail!("the network takes {} inputs, not {width}", self.widths[0]);
        }
        let rows = &rows.as_slice()?[layout.start_offset()..][..count * width];
        let values = self.values(parameters.as_slice()?, rows);
        Ok((CpuStorage::F32(values), (count, self.actions()).into()))
    }
}

/// Lends the numbers of a whole `f32` tensor.
pub(super) fn read<T>(tensor: &Tensor, reader: impl FnOnce(&[f32]) -> T) -> T {
    match &*tensor.storage_and_layout().0 {
        Storage::Cpu(CpuStorage::F32(numbers)) => reader(numbers),
        _ => unreachable!("values are f32 on the CPU"),
    }
}

/// Changes the numbers of a whole `f32` tensor in place.
pub(super) fn edit(tensor: &Tensor, editor: impl FnMut(&mut [f32])) {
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

    tensor.inplace_op1(&Edit(RefCell::new(editor))).expect("values are f32 on the CPU");
}
