//! The Adam optimiser, in one pass over the parameters, with state that can be saved.

use super::kernels::vectorised;

/// PyTorch's defaults.
const MEAN_DECAY: f32 = 0.9;
const VARIANCE_DECAY: f32 = 0.999;
const EPSILON: f32 = 1e-8;

/// Averages that decay below this become zero: arithmetic on subnormal numbers is very slow.
const TINY: f32 = 1e-30;

/// Running averages of each parameter's gradient and of its square.
#[derive(Clone, Default)]
pub struct Adam {
    pub mean: Vec<f32>,
    pub variance: Vec<f32>,
    pub steps: u64,
    /// Where the next step's gradient is summed.
    pub gradient: Vec<f32>,
}

impl Adam {
    /// Moves `parameters` down the gradient, which it leaves zeroed. Returns whether all is finite.
    pub fn step(&mut self, parameters: &mut [f32], learning_rate: f32) -> bool {
        self.mean.resize(parameters.len(), 0.0);
        self.variance.resize(parameters.len(), 0.0);
        self.steps += 1;
        // Both averages start at zero, and are scaled up to make up for it.
        let warmed = |decay: f32| 1.0 - f64::from(decay).powf(self.steps as f64);
        let rate = learning_rate / warmed(MEAN_DECAY) as f32;
        let scale = warmed(VARIANCE_DECAY).powf(-0.5) as f32;
        vectorised(
            #[inline(always)]
            || descend(parameters, &mut self.gradient, &mut self.mean, &mut self.variance, rate, scale),
        )
    }
}

#[inline(always)]
fn descend(
    parameters: &mut [f32],
    gradient: &mut [f32],
    mean: &mut [f32],
    variance: &mut [f32],
    rate: f32,
    scale: f32,
) -> bool {
    let flush = |average: f32| if average.abs() < TINY { 0.0 } else { average };
    let mut broken = 0;
    for (((parameter, slope), mean), variance) in parameters.iter_mut().zip(gradient).zip(mean).zip(variance) {
        let slope = std::mem::take(slope);
        *mean = flush(MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * slope);
        *variance = flush(VARIANCE_DECAY * *variance + (1.0 - VARIANCE_DECAY) * slope * slope);
        *parameter -= rate * *mean / (variance.sqrt() * scale + EPSILON);
        broken |= u32::from(!(*parameter + *variance).is_finite());
    }
    broken == 0
}
