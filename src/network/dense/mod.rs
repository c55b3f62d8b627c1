//! The default network: dense ReLU layers and a linear output, with both passes fused by hand.

mod passes;

use candle_core::{Device, Result, Tensor, bail};
use rand::RngExt;

use self::passes::Plan;
use super::function::{QFunction, Slope, Tensors, numbers_of};
use super::parameters::Parameters;
use crate::random::Random;

/// In a file its layers are named and shaped as in a PyTorch `nn.Sequential` with ReLUs between them.
pub(crate) struct Dense(Plan);

impl Dense {
    /// A network with `widths` from inputs to outputs.
    pub fn new(widths: &[usize]) -> Self {
        Self(Plan::new(widths))
    }

    /// The widths, from inputs to outputs, of the network that `tensors` hold.
    pub fn widths_in(tensors: &Tensors) -> Result<Vec<usize>> {
        let weights = (0..).map_while(|layer| tensors.get(&Self::names(layer)[0]));
        let shapes: Vec<(usize, usize)> = weights.map(Tensor::dims2).collect::<Result<_>>()?;
        let [(_, inputs), _, ..] = shapes[..] else { bail!("it has no hidden layer") };
        if shapes.windows(2).any(|pair| pair[0].0 != pair[1].1) {
            bail!("its layers do not form one chain, each feeding the next");
        }
        Ok([inputs].into_iter().chain(shapes.iter().map(|&(outputs, _)| outputs)).collect())
    }

    pub fn widths(&self) -> &[usize] {
        &self.0.widths
    }

    /// The names of a layer's weight and bias.
    pub(super) fn names(layer: usize) -> [String; 2] {
        ["weight", "bias"].map(|part| format!("{}.{part}", 2 * layer))
    }
}

impl QFunction for Dense {
    fn inputs(&self) -> usize {
        self.0.widths[0]
    }

    fn actions(&self) -> usize {
        self.0.actions()
    }

    /// Drawn as PyTorch's `nn.Linear` draws them.
    fn initial(&self, random: &mut Random) -> Vec<f32> {
        let mut parameters = vec![0.0; self.0.parameters()];
        for layer in self.0.layers() {
            let bound = (layer.inputs as f32).powf(-0.5);
            for place in layer.weight_places().chain(layer.bias_places()) {
                parameters[place] = random.random_range(-bound..bound);
            }
        }
        parameters
    }

    fn values(&self, parameters: &Parameters, rows: &[f32]) -> Vec<f32> {
        parameters.read(|parameters| self.0.values(parameters, rows))
    }

    fn add_gradient(&self, parameters: &Parameters, rows: &[f32], slope: &mut Slope, gradient: &mut [f32]) {
        parameters.read(|parameters| self.0.add_gradient(parameters, rows, slope, gradient));
    }

    fn to_tensors(&self, parameters: &Parameters) -> Result<Tensors> {
        let (parameters, mut tensors) = (parameters.to_vec(), Tensors::new());
        for (number, layer) in self.0.layers().enumerate() {
            let weight = Tensor::from_iter(layer.weight_places().map(|place| parameters[place]), &Device::Cpu)?;
            let bias = Tensor::new(&parameters[layer.bias_places()], &Device::Cpu)?;
            tensors.extend(Self::names(number).into_iter().zip([weight.reshape((layer.outputs, layer.inputs))?, bias]));
        }
        Ok(tensors)
    }

    fn read_tensors(&self, tensors: &Tensors) -> Result<Vec<f32>> {
        let mut parameters = vec![0.0; self.0.parameters()];
        for (number, layer) in self.0.layers().enumerate() {
            let [weight, bias] = Self::names(number);
            let weights = numbers_of(tensors, &weight, &[layer.outputs, layer.inputs])?;
            layer.weight_places().zip(weights).for_each(|(place, weight)| parameters[place] = weight);
            if tensors.contains_key(&bias) {
                parameters[layer.bias_places()].copy_from_slice(&numbers_of(tensors, &bias, &[layer.outputs])?);
            }
        }
        Ok(parameters)
    }

    fn activations(&self, parameters: &Parameters, row: &[f32]) -> Vec<Vec<f32>> {
        parameters.read(|parameters| self.0.activations(parameters, row))
    }
}
