//! The fused dense network against candle's autograd, and against itself on any batch.

use std::sync::Arc;

use candle_nn::{Activation, linear, seq};
use rand::{RngExt, SeedableRng};

use super::autograd::Autograd;
use super::*;
use crate::random::Random;

const WIDTHS: [usize; 4] = [90, 80, 70, 3];

fn rows(count: usize, density: f64, random: &mut Random) -> Vec<f32> {
    let number = |_| if random.random_bool(density) { random.random_range(-1.0..1.0) } else { 0.0 };
    (0..count * WIDTHS[0]).map(number).collect()
}

/// The network of [`WIDTHS`] in candle-nn's own layers, under the fused one's names.
fn stock_network() -> Autograd {
    let network = Autograd::new(&Interface::numbered(WIDTHS[0], WIDTHS[3]), |weights| {
        let layer = |number: usize| linear(WIDTHS[number], WIDTHS[number + 1], weights.pp(2 * number));
        Ok(Box::new(seq().add(layer(0)?).add(Activation::Relu).add(layer(1)?).add(Activation::Relu).add(layer(2)?)))
    });
    network.unwrap()
}

fn weights(values: &Values) -> Vec<f32> {
    values.to_tensors().unwrap().values().flat_map(|tensor| tensor.flatten_all().unwrap().to_vec1().unwrap()).collect()
}

fn distance(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(one, other)| (one - other).abs()).sum()
}

#[test]
fn the_fused_path_and_autograd_train_a_dense_network_to_the_same_weights() {
    for density in [1.0, 0.1] {
        let mut random = Random::seed_from_u64(1);
        let fused = Values::untrained(Arc::new(Dense::new(&WIDTHS)), &mut random);
        let stock = Values::read(Arc::new(stock_network()), &fused.to_tensors().unwrap(), None).unwrap();
        let start = weights(&fused);

        let mut adams = [Adam::default(), Adam::default()];
        for _ in 0..20 {
            let rows = rows(150, density, &mut random);
            let error = |row: usize, values: &[f32]| (row % 3, values[row % 3] - rows[row * WIDTHS[0]] - 1.0);
            for (values, adam) in [&fused, &stock].into_iter().zip(&mut adams) {
                assert!(values.fit(&rows, error, adam, 0.001));
            }
        }
        let (moved, apart) = (distance(&start, &weights(&fused)), distance(&weights(&stock), &weights(&fused)));
        assert!(moved > 10.0 && apart < 1e-4 * moved, "they moved by {moved}, and are {apart} apart");
    }
}

/// A batch's first rows decide whether zeros are skipped in all of it.
#[test]
fn a_row_has_exactly_the_same_values_whether_or_not_zeros_are_skipped() {
    let mut random = Random::seed_from_u64(2);
    let values = Values::untrained(Arc::new(Dense::new(&WIDTHS)), &mut random);
    let (sparse, full) = (rows(9, 0.05, &mut random), rows(9, 1.0, &mut random));
    let mut skipped = values.of(&[&sparse[..], &full].concat());
    skipped.rotate_left(9 * WIDTHS[3]);
    assert_eq!(skipped, values.of(&[&full[..], &sparse].concat()));
}
