//! The inverse hyperbolic functions. `std`'s overflow for huge arguments, and cancel near the ends
//! of their domains.

use std::f64::consts::LN_2;

/// Above this, `x + sqrt(x^2 ± 1)` rounds to `2 x`.
const LARGE: f64 = (1 << 28) as f64;

pub(super) fn asinh(x: f64) -> f64 {
    if x.abs() > LARGE { (x.abs().ln() + LN_2).copysign(x) } else { x.asinh() }
}

pub(super) fn acosh(x: f64) -> f64 {
    match x {
        LARGE.. => x.ln() + LN_2,
        1.0..2.0 => ((x - 1.0) * (x + 1.0)).sqrt().asinh(),
        _ => x.acosh(),
    }
}

pub(super) fn atanh(x: f64) -> f64 {
    x.abs().atanh().copysign(x)
}
