//! Times one update of a candle module, which autograd trains, on one core.

use anyhow::Result;
use qcade::agent::workloads;
use qcade::candle_core::{self, Module, Tensor};
use qcade::candle_nn::{Activation, Conv2dConfig, VarBuilder, conv2d, linear, seq};
use qcade::network::layers::Linear;
use qcade::prelude::*;

use crate::print_headings;
use crate::updates::{geometric_mean, joined, microseconds, peer_times};

const ACTIONS: usize = 3;

/// As in the built-in convolutional network.
const FILTERS: usize = 16;
const SIDE: usize = 3;

const SHAPES: [Shape; 9] = [
    Shape { inputs: &[11], hidden: &[256], batch: 1 },
    Shape { inputs: &[20], hidden: &[64, 64], batch: 32 },
    Shape { inputs: &[64], hidden: &[64, 64], batch: 128 },
    Shape { inputs: &[11], hidden: &[256], batch: 1000 },
    Shape { inputs: &[128], hidden: &[256, 256], batch: 256 },
    Shape { inputs: &[64], hidden: &[512, 512], batch: 8 },
    Shape { inputs: &[4, 10, 10], hidden: &[128], batch: 32 },
    Shape { inputs: &[4, 10, 10], hidden: &[128], batch: 128 },
    Shape { inputs: &[3, 20, 20], hidden: &[128], batch: 128 },
];

#[derive(Clone, Copy)]
struct Shape {
    /// One width, or a grid's channels, height and width.
    inputs: &'static [usize],
    hidden: &'static [usize],
    batch: usize,
}

pub fn print() -> Result<()> {
    let names = SHAPES.map(Shape::name);
    let [jax, torch] = peer_times(&names)?;
    let (mut stock, mut ours) = (Vec::new(), Vec::new());
    for shape in SHAPES {
        let (interface, batch) = (shape.interface(), shape.batch);
        let module = workloads::module(&interface, move |weights| shape.in_stock_layers(weights), batch)?;
        stock.push(microseconds(workloads::update(module)));
        let module = match shape.inputs {
            [_] => workloads::module(&interface, move |weights| shape.in_our_layers(weights), batch)?,
            _ => workloads::convolutional(&interface, shape.hidden, batch)?,
        };
        ours.push(microseconds(workloads::update(module)));
    }

    print_headings(&["layers, batch", "in qcade's layers, µs", "in candle-nn's, µs", "JAX, µs", "PyTorch, µs"]);
    for (row, name) in names.iter().enumerate() {
        println!("| {name} | {:.0} | {:.0} | {:.0} | {:.0} |", ours[row], stock[row], jax[row], torch[row]);
    }
    let [ours, stock, jax, torch] = [ours, stock, jax, torch].map(|times| geometric_mean(&times));
    println!("| geometric mean | {ours:.0} | {stock:.0} | {jax:.0} | {torch:.0} |");
    Ok(())
}

impl Shape {
    fn name(self) -> String {
        format!("{}-{}-{ACTIONS}, {}", joined(self.inputs, "x"), joined(self.hidden, "-"), self.batch)
    }

    fn interface(self) -> Interface {
        let sensors = match *self.inputs {
            [channels, height, width] => vec![Sensor::grid("", vec![""; channels], height, width)],
            _ => vec![Sensor::number(""); self.inputs[0]],
        };
        Interface { sensors, actions: vec![String::new(); ACTIONS], judged_by: Measure::Score }
    }

    fn in_stock_layers(self, weights: VarBuilder) -> candle_core::Result<Box<dyn Module>> {
        let (mut network, mut inputs) = (seq(), self.inputs[0]);
        if let [channels, height, width] = *self.inputs {
            let filters = conv2d(channels, FILTERS, SIDE, Conv2dConfig::default(), weights.pp("conv"))?;
            let features = move |rows: &Tensor| {
                rows.reshape(((), channels, height, width))?.apply(&filters)?.relu()?.flatten_from(1)
            };
            network = network.add(features);
            inputs = FILTERS * (height + 1 - SIDE) * (width + 1 - SIDE);
        }
        for (number, &outputs) in self.hidden.iter().enumerate() {
            network = network.add(linear(inputs, outputs, weights.pp(number))?).add(Activation::Relu);
            inputs = outputs;
        }
        Ok(Box::new(network.add(linear(inputs, ACTIONS, weights.pp("output"))?)))
    }

    fn in_our_layers(self, weights: VarBuilder) -> candle_core::Result<Box<dyn Module>> {
        let (mut network, mut inputs) = (seq(), self.inputs[0]);
        for (number, &outputs) in self.hidden.iter().enumerate() {
            network = network.add(Linear::new(inputs, outputs, weights.pp(number))?.relu());
            inputs = outputs;
        }
        Ok(Box::new(network.add(Linear::new(inputs, ACTIONS, weights.pp("output"))?)))
    }
}
