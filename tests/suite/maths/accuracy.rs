//! The float methods that approximate, held to the errors in `docs/maths.md`.

use std::f64::consts::{FRAC_PI_2, LN_2};

use fastrand::Rng;
use sprag::half::f16;
use sprag::{Device, Expr, Float, Type};

use super::{pairs, run};
use crate::support::{Outcome, random};

tests![of_f16, of_f32, of_f64, answers_that_depend_on_the_device];

trait Real: Float + Into<f64> {
    const EPSILON: f64;
    const LEAST: f64;
    const MOST: f64;
}

macro_rules! reals {
    ($($t:ident $(by $widen:ident)?),*) => {$(
        impl Real for $t {
            const EPSILON: f64 = $t::EPSILON $(.$widen())? as f64;
            const LEAST: f64 = $t::MIN_POSITIVE $(.$widen())? as f64;
            const MOST: f64 = $t::MAX $(.$widen())? as f64;
        }
    )*};
}

reals!(f16 by to_f64_const, f32, f64);

struct Method<T> {
    name: &'static str,
    kernel: fn(Expr<T>, Expr<T>) -> Expr<T>,
    plain: fn(f64, f64) -> f64,
    /// The error allowed in `f32` and `f64`, in units in the last place.
    limit: fn(f64, f64) -> f64,
}

/// Each entry is an expression in `a` and `b` and its limit. The expression is also the plain Rust,
/// unless that follows an arrow.
macro_rules! methods {
    (|$a:ident, $b:ident| $($kernel:expr $(=> $plain:expr)?, $limit:expr;)*) => {
        [$(Method {
            name: stringify!($kernel),
            kernel: |$a, $b| $kernel,
            plain: |$a, $b| last!($kernel $(, $plain)?),
            limit: |$a, $b| $limit,
        }),*]
    };
}

#[expect(unused_variables, reason = "every method has two arguments")]
fn methods<T: Real>() -> [Method<T>; 33] {
    methods! { |a, b|
        a * b, 0.5;
        a / b, if b.is_finite() && b.abs() > 1.0 / T::LEAST { f64::INFINITY } else { 2.5 };
        a.recip(), 2.5;
        a.midpoint(b), 0.5;
        a.to_degrees(), 2.0;
        a.to_radians(), 2.0;
        a.sqrt(), 3.0;
        a.cbrt(), 1.0;
        a.hypot(b), 4.0;
        a.powi(b.cast::<i32>()) => a.powi(b as i32), powi_limit::<T>(a, b as i32);
        a.powf(b), 2.0;
        a.exp(), if T::TYPE == Type::F64 { 2.0 } else { 3.0 + 2.0 * a.abs().min(100.0) };
        a.exp2(), 2.0;
        a.exp_m1(), 3.0;
        a.ln(), 2.0;
        a.ln_1p(), 3.0;
        a.log2(), 3.0;
        a.log10(), 2.0;
        a.log(b), 6.0;
        a.sin_cos().0, 3.0;
        a.sin_cos().1, 3.0;
        a.tan(), 7.0;
        a.asin(), 6.0;
        a.acos(), 6.0;
        a.atan(), 5.0;
        a.atan2(b), 5.0;
        a.sinh(), 4.0;
        a.cosh(), 3.0;
        a.tanh(), 5.0;
        // `std`'s inverses overflow, and cancel near one.
        a.asinh() => if a.abs() > 1e300 { (a / 2.0).asinh() + LN_2.copysign(a) } else { a.asinh() }, 5.0;
        a.acosh() => 2.0 * ((a - 1.0) / 2.0).sqrt().asinh(), 5.0;
        a.atanh() => a.abs().atanh().copysign(a), 5.0;
        a.abs().mul_add(b.abs(), T::ONE) => a.abs().mul_add(b.abs(), 1.0), 2.0;
    }
}

/// A negative power is the reciprocal of a positive one, which a GPU may have flushed.
fn powi_limit<T: Real>(x: f64, n: i32) -> f64 {
    let limit = 3.0 + f64::from(n).abs();
    let is_lost = limit > 1e5 || (n < 0 && x.powi(n).abs() > 1.0 / T::LEAST);
    if is_lost { f64::INFINITY } else { limit }
}

fn edges<T: Real>() -> Vec<f64> {
    let (overflow, underflow) = (T::MOST.ln(), T::LEAST.ln());
    let mut edges = vec![0.0, 0.5, 1.0, 2.0, 3.0, 10.0, 27.0, 1e3, 1e10, FRAC_PI_2];
    edges.extend([1.0 - T::EPSILON / 2.0, 1.0 + T::EPSILON, T::EPSILON, 1.0 / T::EPSILON + 1.0]);
    edges.extend([T::LEAST / 8.0, T::LEAST, 1.3 * T::LEAST, T::MOST / 1.5, T::MOST]);
    edges.extend([overflow - 0.1, overflow + 0.6, overflow + 0.8, underflow + 0.1]);
    // The first is very near to a multiple of a quarter turn.
    edges.extend([16_367_173.0 * 2f64.powi(72), f64::INFINITY, f64::NAN]);
    edges.into_iter().flat_map(|edge| [edge, -edge]).collect()
}

fn sample<T: Real>(rng: &mut Rng) -> f64 {
    let (unit, sign) = (rng.f64(), [1.0, -1.0][rng.usize(..2)]);
    sign * match rng.u32(..7) {
        0 => unit,
        1 => 4.0 * unit,
        2 => 40.0 * unit,
        3 => T::MOST.log2() * unit,
        4 => T::MOST.powf(2.0 * unit - 1.0),
        5 => 1.0 + (rng.f64() - 0.5) * T::EPSILON.powf(unit),
        _ => (100.0 * unit).round() * FRAC_PI_2,
    }
}

fn inputs<T: Real>() -> Vec<(T, T)> {
    let mut inputs = pairs(&edges::<T>());
    inputs.extend(random(1, 4000, |rng| (sample::<T>(rng), sample::<T>(rng))));
    // Powers that are far from one, and yet in range.
    inputs.extend(random(2, 500, |rng| {
        let base = sample::<T>(rng).abs();
        (base, (2.0 * rng.f64() - 1.0) * T::MOST.ln() / base.ln())
    }));
    inputs.into_iter().map(|(a, b)| (T::from_f64(a), T::from_f64(b))).collect()
}

/// How far `found` is from `exact`, in units in the last place. A GPU may flush a subnormal result.
fn error<T: Real>(found: f64, exact: f64) -> f64 {
    let rounded: f64 = T::from_f64(exact).into();
    let is_flushed = T::TYPE != Type::F16 && found == 0.0 && exact.abs() <= T::LEAST;
    if found.is_nan() || exact.is_nan() {
        if found.is_nan() == exact.is_nan() { 0.0 } else { f64::INFINITY }
    } else if found.is_sign_negative() != exact.is_sign_negative() {
        f64::INFINITY
    } else if is_flushed || (found.is_infinite() && found == rounded) {
        0.0
    } else {
        let binade = f64::from_bits(exact.abs().clamp(T::LEAST, T::MOST).to_bits() >> 52 << 52);
        (found - exact).abs() / binade / T::EPSILON
    }
}

fn check<T: Real>(device: &Device) -> Outcome {
    if !device.supports(T::TYPE) {
        return Ok(());
    }
    let (methods, inputs) = (methods::<T>(), inputs::<T>());
    let kernel = |(a, b)| methods.each_ref().map(|method| (method.kernel)(a, b));
    let results = run(device, &inputs, kernel)?;

    // A GPU may read a subnormal operand as zero.
    let is_subnormal = |x: f64| T::TYPE != Type::F16 && x != 0.0 && x.abs() < T::LEAST;
    let readings = |x: f64| [x, if is_subnormal(x) { 0f64.copysign(x) } else { x }];
    for (k, Method { name, plain, limit, .. }) in methods.iter().enumerate() {
        for (&(a, b), result) in inputs.iter().zip(&results) {
            let (a, b, found) = (a.into(), b.into(), result[k].into());
            let exacts = readings(a).into_iter().flat_map(|a| readings(b).map(|b| plain(a, b)));
            let error = exacts.map(|exact| error::<T>(found, exact)).fold(f64::INFINITY, f64::min);
            // An `f16` is an `f32`'s answer, which has 13 more bits, rounded.
            let limit = if T::TYPE == Type::F16 { 0.5 + limit(a, b) / 8192.0 } else { limit(a, b) };
            assert!(error <= limit, "{name} is {found:?} at {a:?}, {b:?}: {error:.2} ulp off");
        }
    }
    Ok(())
}

fn of_f16(device: &Device) -> Outcome {
    check::<f16>(device)
}

fn of_f32(device: &Device) -> Outcome {
    check::<f32>(device)
}

fn of_f64(device: &Device) -> Outcome {
    check::<f64>(device)
}

/// These magnify an error without limit, or show the bits of a NaN. The checked backend must allow it.
fn answers_that_depend_on_the_device(device: &Device) -> Outcome {
    run(device, &random(3, 20_000, |rng| 20.0 * rng.f32()), |x| {
        let (noise, nan) = (x.exp().ln() - x, (-x).sqrt());
        [
            x.exp().sin(),
            x.exp().tan(),
            (noise + 1e-9).recip(),
            x.copysign(nan),
            nan.to_bits().cast(),
        ]
    })?;
    Ok(())
}
