//! What the benchmarks share: timing, and numbers that look random.

use std::time::{Duration, Instant};

use sprag::{Device, Expr, lit};

pub type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The median seconds for a call, from samples of enough calls to hide the wait at their end.
pub fn time<T>(device: &Device, work: &dyn Fn() -> sprag::Result<T>) -> Outcome<f64> {
    let sample = |calls: u32| -> Outcome<Duration> {
        let start = Instant::now();
        (0..calls).try_for_each(|_| work().map(drop))?;
        device.finish().wait()?;
        Ok(start.elapsed() / calls)
    };
    let calls = Duration::from_millis(20).div_duration_f64(sample(1)?).ceil() as u32;
    // A card's clock takes a while to rise.
    sample(4 * calls)?;
    let mut samples = (0..7).map(|_| sample(calls)).collect::<Outcome<Vec<_>>>()?;
    samples.sort();
    Ok(samples[3].as_secs_f64())
}

pub fn hash(i: Expr<u32>, seed: u32) -> Expr<u32> {
    (0..3).fold(i + seed.wrapping_mul(0x9e37_79b9), |h, _| (h ^ (h >> lit(15))) * lit(0x2c1b_3c6d))
}

pub fn uniform(i: Expr<u32>, seed: u32) -> Expr<f32> {
    (hash(i, seed) >> lit(8)).cast::<f32>() / 16_777_216.0
}
