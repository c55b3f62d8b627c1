//! Times one update of the fused dense network on one core.

use std::time::Instant;

use anyhow::Result;
use pulp::{Arch, Simd, WithSimd};
use qcade::agent::workloads;

use crate::{peer, print_headings, seconds};

const SHAPES: [(&[usize], usize); 9] = [
    (&[11, 256, 3], 1),
    (&[11, 256, 3], 1000),
    (&[5, 10, 3], 256),
    (&[64, 64, 64, 3], 128),
    (&[64, 128, 128, 3], 128),
    (&[128, 256, 256, 3], 256),
    (&[20, 100, 50, 100, 50, 4], 32),
    (&[64, 512, 512, 3], 8),
    (&[8, 32, 32, 2], 4096),
];

pub fn print() -> Result<()> {
    let peak = Arch::new().dispatch(Peak);
    let names = SHAPES.map(|(widths, batch)| format!("{}, {batch}", joined(widths, "-")));
    let [jax, torch] = peer_times(&names)?;
    let ours = SHAPES.map(|(widths, batch)| microseconds(workloads::update(workloads::network(widths, batch))));

    print_headings(&[
        "layers, batch",
        "qcade, µs",
        "JAX, µs",
        "PyTorch, µs",
        "against JAX",
        "against PyTorch",
        "of peak",
    ]);
    for (row, (widths, batch)) in SHAPES.into_iter().enumerate() {
        let (name, ours, jax, torch) = (&names[row], ours[row], jax[row], torch[row]);
        let share = 100.0 * operations(widths, batch) / (ours * 1e-6) / peak;
        println!(
            "| {name} | {ours:.1} | {jax:.1} | {torch:.0} | {:.1}x | {:.1}x | {share:.0}% |",
            jax / ours,
            torch / ours
        );
    }
    let [jax, torch] = [jax, torch].map(|theirs| geometric_mean(&theirs) / geometric_mean(&ours));
    println!("| geometric mean | | | | {jax:.1}x | {torch:.1}x | |\n\nThe core's peak is {:.0} GFLOP/s.", peak / 1e9);
    Ok(())
}

/// JAX's microseconds for each of `shapes`, and PyTorch's.
pub fn peer_times(shapes: &[String]) -> Result<[Vec<f64>; 2]> {
    let times = |library| {
        let args: Vec<&str> = [library].into_iter().chain(shapes.iter().map(String::as_str)).collect();
        anyhow::Ok(serde_json::from_value(peer("0", "update.py", &args)?)?)
    };
    Ok([times("jax")?, times("torch")?])
}

/// An update's time in the quickest of a second's bursts, as the peers' is taken.
pub fn microseconds(mut update: impl FnMut()) -> f64 {
    const BURST: u32 = 2;
    let (start, mut quickest) = (Instant::now(), f64::MAX);
    while start.elapsed().as_secs() < 1 {
        quickest = quickest.min(seconds(|| (0..BURST).for_each(|_| update())));
    }
    quickest * 1e6 / f64::from(BURST)
}

pub fn geometric_mean(numbers: &[f64]) -> f64 {
    numbers.iter().product::<f64>().powf((numbers.len() as f64).recip())
}

pub fn joined(numbers: &[usize], separator: &str) -> String {
    numbers.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

/// The multiplications and additions that an update needs: two passes forward, the weights'
/// gradients, and the inputs' gradients but the first layer's. Backward, only one output counts.
fn operations(widths: &[usize], batch: usize) -> f64 {
    let sizes: Vec<usize> = widths.windows(2).map(|pair| pair[0] * pair[1]).collect();
    let (all, hidden) = (sizes.iter().sum::<usize>(), sizes[..sizes.len() - 1].iter().sum::<usize>());
    2.0 * batch as f64 * (2 * all + 2 * hidden - sizes[0] + 2 * widths[widths.len() - 2]) as f64
}

/// Measures the core's operations a second on multiply-adds that never touch memory.
struct Peak;

impl WithSimd for Peak {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        const ROUNDS: usize = 100_000_000;
        let half = simd.splat_f32s(std::hint::black_box(0.5));
        let mut sums = std::hint::black_box([half; 12]);
        let start = Instant::now();
        for _ in 0..ROUNDS {
            for sum in &mut sums {
                *sum = simd.mul_add_e_f32s(*sum, half, half);
            }
        }
        let sums = std::hint::black_box(sums);
        (2 * ROUNDS * sums.len() * S::F32_LANES) as f64 / start.elapsed().as_secs_f64()
    }
}
