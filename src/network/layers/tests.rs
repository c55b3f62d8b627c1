//! Each layer gives the outputs and the gradients of candle's plain ops.

use candle_core::{DType, Device, Module, Result, Tensor, Var};
use candle_nn::{Conv2dConfig, VarBuilder, ops};
use rand::{RngExt, SeedableRng};

use super::{Convolution, LayerNorm, Linear};
use crate::random::Random;

/// Runs both layers on one input, weight and bias of the given `shapes`, a `density` of whose numbers are not zero.
fn assert_same(
    shapes: [&[usize]; 3],
    density: f64,
    ours: impl Fn(&Tensor, VarBuilder) -> Result<Tensor>,
    theirs: impl Fn(&Tensor, VarBuilder) -> Result<Tensor>,
) -> Result<()> {
    let mut random = Random::seed_from_u64(1);
    let mut draw = |dims: &[usize], density| {
        let number = |_| if random.random_bool(density) { random.random_range(-1f32..1.0) } else { 0.0 };
        Var::from_vec((0..dims.iter().product()).map(number).collect(), dims, &Device::Cpu).map(Var::into_inner)
    };
    let (input, weight, bias) = (draw(shapes[0], density)?, draw(shapes[1], 1.0)?, draw(shapes[2], 1.0)?);
    let named = [("weight".into(), weight.clone()), ("bias".into(), bias.clone())];
    let weights = VarBuilder::from_tensors(named.into(), DType::F32, &Device::Cpu);

    let (ours, theirs) = (ours(&input, weights.clone())?, theirs(&input, weights)?);
    assert_close(&ours, &theirs)?;
    let slopes = draw(ours.dims(), density)?;
    let (ours, theirs) = ((ours * &slopes)?.backward()?, (theirs * &slopes)?.backward()?);
    [input, weight, bias].iter().try_for_each(|of| assert_close(ours.get(of).unwrap(), theirs.get(of).unwrap()))
}

fn assert_close(ours: &Tensor, theirs: &Tensor) -> Result<()> {
    let total = |tensor: &Tensor| tensor.abs()?.sum_all()?.to_scalar::<f32>();
    let (difference, size) = (total(&(ours - theirs)?)?, total(theirs)?);
    assert!(size > 0.0 && difference < 1e-5 * size, "{:?} is off by {difference} of {size}", ours.dims());
    Ok(())
}

#[test]
fn a_linear_layer_is_candles_on_any_shape_dense_or_sparse() -> Result<()> {
    for (rows, inputs, outputs, density) in [(1, 5, 3, 1.0), (7, 1, 17, 1.0), (300, 150, 70, 1.0), (140, 270, 130, 0.1)]
    {
        let shapes: [&[usize]; 3] = [&[rows, inputs], &[outputs, inputs], &[outputs]];
        let ours = |weights: VarBuilder| Linear::new(inputs, outputs, weights);
        let theirs = |x: &Tensor, weights: VarBuilder| candle_nn::linear(inputs, outputs, weights)?.forward(x);
        assert_same(shapes, density, |x, weights| ours(weights)?.forward(x), theirs)?;
        assert_same(shapes, density, |x, weights| ours(weights)?.relu().forward(x), |x, w| theirs(x, w)?.relu())?;
    }
    Ok(())
}

#[test]
fn a_convolution_is_candles_with_the_channels_last() -> Result<()> {
    assert_same(
        [&[4, 2, 7, 7], &[5, 2, 3, 3], &[5]],
        1.0,
        |x, weights| Convolution::new(2, 5, 3, weights)?.forward(&x.permute((0, 2, 3, 1))?),
        |x, weights| candle_nn::conv2d(2, 5, 3, Conv2dConfig::default(), weights)?.forward(x)?.permute((0, 2, 3, 1)),
    )
}

#[test]
fn a_layer_norm_is_candles_unfused_one() -> Result<()> {
    assert_same(
        [&[6, 3, 21], &[21], &[21]],
        1.0,
        |x, weights| LayerNorm::new(21, weights)?.forward(x),
        |x, weights| ops::layer_norm_slow(x, &weights.get(21, "weight")?, &weights.get(21, "bias")?, 1e-5),
    )
}

#[test]
fn an_input_of_the_wrong_shape_is_an_error_that_names_it() -> Result<()> {
    let (weights, input) =
        (VarBuilder::zeros(DType::F32, &Device::Cpu), Tensor::zeros((1, 2, 2, 3), DType::F32, &Device::Cpu)?);
    let refusal = |layer: &dyn Module| layer.forward(&input).unwrap_err().to_string();
    assert!(refusal(&Linear::new(4, 2, weights.clone())?).contains("4 inputs was given the shape [1, 2, 2, 3]"));
    assert!(refusal(&LayerNorm::new(4, weights.clone())?).contains("width 4 was given the shape [1, 2, 2, 3]"));
    assert!(refusal(&Convolution::new(3, 2, 3, weights)?).contains("3 x 3 does not fit a picture of 2 x 2"));
    Ok(())
}
