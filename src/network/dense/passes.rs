//! The network's forward and backward passes over a flat slice of parameters.

use std::cell::RefCell;

use crate::network::function::Slope;
use crate::network::kernels::{Buffer, Dots, Finish, LINE, Product, Strided, stride, vectorised};

/// Rows taken through all layers at once: few enough that their activations stay in cache.
const CHUNK: usize = 128;

thread_local! {
    /// Each hidden layer's activations for one chunk, reused by every pass on this thread.
    static ACTIVATIONS: RefCell<Vec<Buffer>> = const { RefCell::new(Vec::new()) };
    /// The weights turned for the backward pass, likewise.
    static TRANSPOSED: RefCell<Vec<Buffer>> = const { RefCell::new(Vec::new()) };
}

/// Where each layer's parameters lie. Padding is zero, gets no gradient, and so stays zero.
pub struct Plan {
    pub widths: Vec<usize>,
    hidden: Vec<Layer>,
    output: Layer,
}

/// The weight from input `i` to output `o` lies at `weights + i * per_input + o * per_output`.
pub struct Layer {
    pub inputs: usize,
    pub outputs: usize,
    per_input: usize,
    per_output: usize,
    weights: usize,
    bias: usize,
}

impl Layer {
    /// The places of the weights, output by output.
    pub fn weight_places(&self) -> impl Iterator<Item = usize> {
        (0..self.outputs)
            .flat_map(move |o| (0..self.inputs).map(move |i| self.weights + i * self.per_input + o * self.per_output))
    }

    pub fn bias_places(&self) -> std::ops::Range<usize> {
        self.bias..self.bias + self.outputs
    }

    /// `left` times `right`, with a column for each output of this hidden layer.
    fn product(&self, left: Strided, [rows, depth]: [usize; 2], right: &[f32], out: &mut [f32], finish: Finish) {
        let columns = self.outputs.next_multiple_of(LINE);
        Product { left, right, out, strides: [self.per_input; 2], rows, depth, columns, finish }.run();
    }
}

impl Plan {
    /// The plan for `widths` from inputs to outputs, with at least one hidden layer.
    pub fn new(widths: &[usize]) -> Self {
        let (mut hidden, mut weights) = (Vec::new(), 0);
        for pair in widths[..widths.len() - 1].windows(2) {
            let (inputs, outputs, per_input) = (pair[0], pair[1], stride(pair[1]));
            let bias = weights + inputs * per_input;
            hidden.push(Layer { inputs, outputs, per_input, per_output: 1, weights, bias });
            weights = bias + per_input;
        }
        let (inputs, outputs) = (widths[widths.len() - 2], widths[widths.len() - 1]);
        let bias = weights + outputs * stride(inputs);
        let output = Layer { inputs, outputs, per_input: 1, per_output: stride(inputs), weights, bias };
        Self { widths: widths.to_vec(), hidden, output }
    }

    pub fn layers(&self) -> impl Iterator<Item = &Layer> {
        self.hidden.iter().chain([&self.output])
    }

    pub fn parameters(&self) -> usize {
        self.output.bias_places().end
    }

    pub fn actions(&self) -> usize {
        self.output.outputs
    }

    /// The values of every action for each of `rows`.
    pub fn values(&self, parameters: &[f32], rows: &[f32]) -> Vec<f32> {
        let mut values = vec![0.0; rows.len() / self.widths[0] * self.actions()];
        ACTIVATIONS.with_borrow_mut(|activations| {
            for (rows, values) in rows.chunks(CHUNK * self.widths[0]).zip(values.chunks_mut(CHUNK * self.actions())) {
                self.forward(parameters, rows, activations, values);
            }
        });
        values
    }

    /// Each hidden layer's outputs for one `row`.
    pub fn activations(&self, parameters: &[f32], row: &[f32]) -> Vec<Vec<f32>> {
        let mut activations = Vec::new();
        self.forward(parameters, row, &mut activations, &mut vec![0.0; self.actions()]);
        activations.iter().zip(&self.hidden).map(|(padded, layer)| padded[..layer.outputs].to_vec()).collect()
    }

    /// Adds to `gradient` that of a loss which depends on the value of one action in each row.
    pub fn add_gradient(&self, parameters: &[f32], rows: &[f32], slope: &mut Slope, gradient: &mut [f32]) {
        let mut values = vec![0.0; CHUNK.min(rows.len() / self.widths[0]) * self.actions()];
        let mut slopes = [(0, 0.0); CHUNK];
        let mut transposed = TRANSPOSED.take();
        self.transpose_hidden(parameters, &mut transposed);
        ACTIVATIONS.with_borrow_mut(|activations| {
            for (chunk, rows) in rows.chunks(CHUNK * self.widths[0]).enumerate() {
                let count = rows.len() / self.widths[0];
                let values = &mut values[..count * self.actions()];
                self.forward(parameters, rows, activations, values);
                for (row, values) in values.chunks(self.actions()).enumerate() {
                    slopes[row] = slope(chunk * CHUNK + row, values);
                }
                let last = &mut activations[self.hidden.len() - 1];
                self.back_through_output(parameters, &slopes[..count], last, gradient);
                self.back_through_hidden(&transposed, rows, activations, gradient);
            }
        });
        TRANSPOSED.set(transposed);
    }

    fn forward(&self, parameters: &[f32], rows: &[f32], activations: &mut Vec<Buffer>, values: &mut [f32]) {
        let count = rows.len() / self.widths[0];
        activations.resize_with(activations.len().max(self.hidden.len()), Buffer::default);
        let mut input = Strided { data: rows, row: self.widths[0], column: 1 };
        for (layer, out) in self.hidden.iter().zip(activations) {
            out.make_room(count * layer.per_input);
            let finish = Finish::Relu { bias: &parameters[layer.bias..] };
            layer.product(input, [count, layer.inputs], &parameters[layer.weights..], out, finish);
            input = Strided { data: out, row: layer.per_input, column: 1 };
        }
        let (weights, bias) = (&parameters[self.output.weights..], &parameters[self.output.bias_places()]);
        let width = self.output.inputs.next_multiple_of(LINE);
        Dots { inputs: input.data, weights, bias, stride: input.row, width, out: values }.run();
    }

    /// Only one output of each row has a slope. Turns the last hidden layer's activations into
    /// the slopes of its sums.
    fn back_through_output(&self, parameters: &[f32], slopes: &[(usize, f32)], last: &mut [f32], gradient: &mut [f32]) {
        let layer = &self.output;
        let width = layer.inputs.next_multiple_of(LINE);
        vectorised(
            #[inline(always)]
            || {
                for (row, &(action, slope)) in last.chunks_mut(layer.per_output).zip(slopes) {
                    gradient[layer.bias + action] += slope;
                    let start = layer.weights + action * layer.per_output;
                    let (weights, gradient) = (&parameters[start..][..width], &mut gradient[start..][..width]);
                    back_through_row(slope, &mut row[..width], weights, gradient);
                }
            },
        );
    }

    /// Each layer's activations, once used for the weights above, become the slopes of its sums.
    fn back_through_hidden(
        &self,
        transposed: &[Buffer],
        rows: &[f32],
        activations: &mut [Buffer],
        gradient: &mut [f32],
    ) {
        let count = rows.len() / self.widths[0];
        for (index, layer) in self.hidden.iter().enumerate().rev() {
            let (earlier, later) = activations.split_at_mut(index);
            let slopes = &later[0];
            let below = index.checked_sub(1).map(|below| &self.hidden[below]);
            let inputs = match below {
                Some(below) => Strided { data: &earlier[index - 1], row: 1, column: below.per_input },
                None => Strided { data: rows, row: 1, column: layer.inputs },
            };
            let ones = Strided { data: &[1.0], row: 0, column: 0 };
            layer.product(inputs, [layer.inputs, count], slopes, &mut gradient[layer.weights..], Finish::Add);
            layer.product(ones, [1, count], slopes, &mut gradient[layer.bias..], Finish::Add);
            if let Some(below) = below {
                let slopes = Strided { data: slopes, row: layer.per_input, column: 1 };
                below.product(
                    slopes,
                    [count, layer.outputs],
                    &transposed[index - 1],
                    &mut earlier[index - 1],
                    Finish::Gate,
                );
            }
        }
    }

    /// The weights of each hidden layer but the first, with a row for each output.
    fn transpose_hidden(&self, parameters: &[f32], buffers: &mut Vec<Buffer>) {
        buffers.resize_with(self.hidden.len() - 1, Buffer::default);
        for (layer, buffer) in self.hidden[1..].iter().zip(buffers) {
            let weights = Strided { data: &parameters[layer.weights..], row: 1, column: layer.per_input };
            buffer.pack(weights, [layer.outputs, layer.inputs]);
        }
    }
}

#[inline(always)]
fn back_through_row(slope: f32, activations: &mut [f32], weights: &[f32], gradient: &mut [f32]) {
    let lines = activations.as_chunks_mut::<LINE>().0.iter_mut();
    for ((activations, weights), gradient) in
        lines.zip(weights.as_chunks::<LINE>().0).zip(gradient.as_chunks_mut::<LINE>().0)
    {
        let (before, weights, sums) = (*activations, *weights, *gradient);
        *gradient = std::array::from_fn(|i| sums[i] + slope * before[i]);
        *activations = std::array::from_fn(|i| if before[i] > 0.0 { slope * weights[i] } else { 0.0 });
    }
}
