//! What an agent has learned: a function and its parameters, speaking the game's units and order.

use std::any::Any;
use std::borrow::Cow;
use std::sync::Arc;

use anyhow::Result;
use candle_core::{Module, Tensor};

use super::adam::Adam;
use super::blueprint::plain;
use super::dense::Dense;
use super::function::{QFunction, Slope, Tensors};
use super::order::Order;
use super::parameters::Parameters;
use super::scaling::Scaling;
use super::table::Table;
use crate::random::Random;

/// How much reward the agent expects from each action in a position. A clone shares the numbers.
#[derive(Clone)]
pub struct Values {
    function: Arc<dyn QFunction>,
    pub(crate) parameters: Parameters,
    /// Set for a model that has the game's names in another order.
    pub(crate) order: Option<Arc<Order>>,
    /// In the function's order.
    pub(crate) scaling: Option<Arc<Scaling>>,
}

impl Values {
    pub(crate) fn untrained(function: Arc<dyn QFunction>, random: &mut Random) -> Self {
        Self { parameters: Parameters::new(function.initial(random)), function, order: None, scaling: None }
    }

    /// The values that [`to_tensors`](Self::to_tensors) wrote.
    pub(crate) fn read(function: Arc<dyn QFunction>, tensors: &Tensors, scaling: Option<Scaling>) -> Result<Self> {
        let parameters = Parameters::new(function.read_tensors(tensors).map_err(plain)?);
        let values = Self { function, parameters, order: None, scaling: None };
        let Some(scaling) = scaling else { return Ok(values) };
        let unfolded = Self { scaling: Some(scaling.inverse().into()), ..values.clone() }.to_tensors()?;
        Ok(Self {
            scaling: Some(scaling.into()),
            ..values.with(values.function.read_tensors(&unfolded).map_err(plain)?)
        })
    }

    /// The tensors of a model file. A dense network's include the scaling, so that they need no more.
    pub(crate) fn to_tensors(&self) -> Result<Tensors> {
        let mut tensors = self.function.to_tensors(&self.parameters)?;
        if let (Some(scaling), Some(dense)) = (&self.scaling, self.function_as::<Dense>()) {
            scaling.fold_into(&mut tensors, dense.widths().len() - 1)?;
        }
        Ok(tensors)
    }

    /// The value of every action for each row of sensors in `rows`, row after row.
    ///
    /// # Panics
    /// Unless `rows` is whole rows.
    pub fn of(&self, rows: &[f32]) -> Vec<f32> {
        assert!(rows.len().is_multiple_of(self.sensors()), "a row needs one value for each sensor");
        if rows.is_empty() {
            return Vec::new();
        }
        let mut values = self.function.values(&self.parameters, &self.inputs(rows));
        self.to_game(&mut values);
        values
    }

    /// How many numbers a row has.
    pub fn sensors(&self) -> usize {
        self.function.inputs()
    }

    /// How many actions there are.
    pub fn actions(&self) -> usize {
        self.function.actions()
    }

    /// What each hidden layer makes of one `row`. Empty for a table, and for a module's closed insides.
    pub fn activations(&self, row: &[f32]) -> Vec<Vec<f32>> {
        self.function.activations(&self.parameters, &self.inputs(row))
    }

    /// A dense network's weights: for each layer, a line of inputs for each unit. Empty for any other
    /// function, and for a model whose sensors are in another order.
    #[cfg(feature = "window")]
    pub(crate) fn dense_weights(&self) -> Vec<Vec<f32>> {
        let is_plain = self.function_as::<Dense>().is_some() && self.order.is_none();
        let tensors = is_plain.then(|| self.to_tensors().ok()).flatten().unwrap_or_default();
        let layer = |number| tensors.get(&Dense::names(number)[0])?.flatten_all().ok()?.to_vec1().ok();
        (0..).map_while(layer).collect()
    }

    /// A table's entries, row after row. The first sensor is the highest bit of a row's number.
    pub fn table(&self) -> Option<Vec<f32>> {
        self.function_as::<Table>().map(|_| self.parameters.to_vec())
    }

    pub(crate) fn function(&self) -> &dyn QFunction {
        &*self.function
    }

    /// The size of a value that is 1 to the function.
    pub(crate) fn unit(&self) -> f32 {
        self.scaling.as_ref().map_or(1.0, |scaling| scaling.unit)
    }

    /// The same function with other parameters.
    pub(crate) fn with(&self, parameters: Vec<f32>) -> Self {
        Self { parameters: Parameters::new(parameters), ..self.clone() }
    }

    /// A copy that later updates leave alone.
    pub(crate) fn snapshot(&self) -> Self {
        self.with(self.parameters.to_vec())
    }

    /// Moves the values so as to shrink the square of each row's `error`, which is in one action's
    /// value. Returns whether they are still finite.
    pub(crate) fn fit(
        &self,
        rows: &[f32],
        mut error: impl FnMut(usize, &[f32]) -> (usize, f32),
        adam: &mut Adam,
        rate: f32,
    ) -> bool {
        let table = self.function_as::<Table>();
        // The slope of the mean squared error in one row's output. A table takes the error as it is.
        let scale = if table.is_some() { 1.0 } else { 2.0 / (rows.len() / self.sensors()) as f32 / self.unit() };
        let mut values = Vec::new();
        let slope: &mut Slope = &mut |row, outputs| {
            let (action, error) = if self.order.is_none() && self.scaling.is_none() {
                error(row, outputs)
            } else {
                outputs.clone_into(&mut values);
                self.to_game(&mut values);
                error(row, &values)
            };
            (self.order.as_ref().map_or(action, |order| order.outputs[action]), scale * error)
        };
        let inputs = self.inputs(rows);
        if let Some(table) = table {
            return table.fit(&self.parameters, &inputs, slope, rate);
        }
        adam.gradient.resize(self.parameters.tensor().elem_count(), 0.0);
        self.function.add_gradient(&self.parameters, &inputs, slope, &mut adam.gradient);
        let mut finite = true;
        self.parameters.edit(|parameters| finite = adam.step(parameters, rate));
        finite
    }

    /// The game's `rows` in the function's order.
    pub(crate) fn reordered<'a>(&self, rows: &'a [f32]) -> Cow<'a, [f32]> {
        let Some(order) = &self.order else { return rows.into() };
        rows.chunks(self.sensors()).flat_map(|row| order.inputs.iter().map(|&place| row[place])).collect()
    }

    fn inputs<'a>(&self, rows: &'a [f32]) -> Cow<'a, [f32]> {
        match &self.scaling {
            Some(scaling) => scaling.scale(self.reordered(rows)),
            None => self.reordered(rows),
        }
    }

    fn to_game(&self, outputs: &mut [f32]) {
        if let Some(scaling) = &self.scaling {
            outputs.iter_mut().for_each(|output| *output = scaling.baseline + scaling.unit * *output);
        }
        if let Some(order) = &self.order {
            for row in outputs.chunks_mut(self.actions()) {
                let values: Vec<f32> = order.outputs.iter().map(|&output| row[output]).collect();
                row.copy_from_slice(&values);
            }
        }
    }

    fn function_as<T: QFunction>(&self) -> Option<&T> {
        (&*self.function as &dyn Any).downcast_ref()
    }
}

impl Module for Values {
    /// Maps rows of sensors to rows of action values.
    fn forward(&self, rows: &Tensor) -> candle_core::Result<Tensor> {
        let (count, width) = rows.dims2()?;
        if width != self.sensors() {
            candle_core::bail!("the model takes {} inputs, not {width}", self.sensors());
        }
        Tensor::from_vec(self.of(&rows.flatten_all()?.to_vec1()?), (count, self.actions()), rows.device())
    }
}

/// The action with the highest value, leaving out those whose bit in `forbidden` is set. Of equals,
/// the first.
#[inline]
pub(crate) fn best_action(values: &[f32], forbidden: u64) -> usize {
    let (mut best, mut highest) = ((forbidden.trailing_ones() as usize).min(values.len() - 1), f32::NEG_INFINITY);
    for (action, &value) in values.iter().enumerate() {
        let value = if forbidden >> action & 1 == 0 { value } else { f32::NEG_INFINITY };
        // A branch here would be guessed wrong on most rows of a batch.
        best = std::hint::select_unpredictable(value > highest, action, best);
        highest = if value > highest { value } else { highest };
    }
    best
}
