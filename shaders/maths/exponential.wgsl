// Exponentials, and the hyperbolic functions that are made of them.

const LN_2 = 0.6931471805599453;

// ln 2 as a part so short that its product with any exponent is exact, and the rest.
const LN_2_PARTS = vec2(0x1.62e4p-1, 1.4286068203094173e-6);

const LOG2_E = 1.4426950408889634;

// e^(large + small) as (1 + f) 2^n. Returns f and n. The sum must be within BIAS of zero.
fn exp_parts_FLOAT(large: FLOAT, small: FLOAT) -> vec2<FLOAT> {
    let n = floor((large + small) * LOG2_E + 0.5);
    let exact = settled_FLOAT(large - n * LN_2_PARTS.x);
    let rest = settled_FLOAT(small - n * LN_2_PARTS.y);
    let r = exact + rest;
    return vec2(settled_FLOAT(exact + settled_FLOAT(rest + r * r * exp_tail_FLOAT(r))), n);
}

// e^(large + small) 2^n. Past the clamp, every result has overflowed or underflowed.
fn scaled_exp_FLOAT(large: FLOAT, small: FLOAT, n: i32) -> FLOAT {
    let within = clamp(large, FLOAT(-BIAS), FLOAT(BIAS));
    let parts = exp_parts_FLOAT(within, select(0.0, small, within == large));
    return scaled_FLOAT(settled_FLOAT(1.0 + parts.x), i32(parts.y) + n);
}

// The driver's own is the fastest, at the price of an error that grows with `x`.
fn exp_f32(x: f32) -> f32 {
    return select(exp(x), x, is_nan_f32(x));
}

fn exp_f64(x: f64) -> f64 {
    return nan_unless_f64(!is_nan_f64(x), scaled_exp_f64(x, 0.0, 0));
}

fn exp2_FLOAT(x: FLOAT) -> FLOAT {
    let within = clamp(x, FLOAT(-BIAS) * 1.5, FLOAT(BIAS) * 1.5);
    let n = floor(within + 0.5);
    let r = settled_FLOAT(within - n) * LN_2;
    let fraction = 1.0 + settled_FLOAT(r + r * r * exp_tail_FLOAT(r));
    return nan_unless_FLOAT(!is_nan_FLOAT(x), scaled_FLOAT(settled_FLOAT(fraction), i32(n)));
}

// (1 + f) 2^n - 1 is (f + (1 - 2^-n)) 2^n.
fn exp_m1_FLOAT(x: FLOAT) -> FLOAT {
    let parts = exp_parts_FLOAT(clamp(x, -40.0, FLOAT(BIAS)), 0.0);
    let n = i32(parts.y);
    let fraction = settled_FLOAT(parts.x + settled_FLOAT(1.0 - two_to_FLOAT(-min(n, 64))));
    return nan_unless_FLOAT(!is_nan_FLOAT(x), with_sign_FLOAT(scaled_FLOAT(fraction, n), x));
}

fn sinh_FLOAT(x: FLOAT) -> FLOAT {
    let grown = exp_m1_FLOAT(abs(x));
    let near = 0.5 * settled_FLOAT(grown + grown / (grown + 1.0));
    let size = select(scaled_exp_FLOAT(abs(x), 0.0, -1), near, abs(x) < 20.0);
    return nan_unless_FLOAT(!is_nan_FLOAT(x), with_sign_FLOAT(size, x));
}

fn cosh_FLOAT(x: FLOAT) -> FLOAT {
    let half = scaled_exp_FLOAT(abs(x), 0.0, -1);
    return nan_unless_FLOAT(!is_nan_FLOAT(x), half + 0.25 / min(half, 1e30));
}

// The second form never passes one, however the division rounds.
fn tanh_FLOAT(x: FLOAT) -> FLOAT {
    let grown = exp_m1_FLOAT(2.0 * min(abs(x), 20.0));
    let ratio = min(grown, 2.0) / (grown + 2.0);
    let size = select(ratio, 1.0 - ratio, grown > 2.0);
    return nan_unless_FLOAT(!is_nan_FLOAT(x), with_sign_FLOAT(size, x));
}
