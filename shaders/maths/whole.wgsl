// Rounding to whole numbers. Mesa 22 leaves an f64 above 2^24 as it is, and its `round` truncates,
// so those of f64 are all made from its bits.

fn trunc_f32(x: f32) -> f32 {
    return with_sign_f32(trunc(x), x);
}

fn floor_f32(x: f32) -> f32 {
    return with_sign_f32(floor(x), x);
}

fn ceil_f32(x: f32) -> f32 {
    return with_sign_f32(ceil(x), x);
}

fn trunc_f64(x: f64) -> f64 {
    let exponent = u32(magnitude_f64(x) >> 52u);
    let dropped = select(1075u - min(exponent, 1075u), 63u, exponent < 1023u);
    return bitcast<f64>(bitcast<u64>(x) >> dropped << dropped);
}

fn floor_f64(x: f64) -> f64 {
    let whole = trunc_f64(x);
    return select(whole, whole - 1.0, x < whole);
}

fn ceil_f64(x: f64) -> f64 {
    let whole = trunc_f64(x);
    return select(whole, whole + 1.0, x > whole);
}

fn is_even_FLOAT(x: FLOAT) -> bool {
    return trunc_FLOAT(0.5 * x) == 0.5 * x;
}

fn round_FLOAT(x: FLOAT) -> FLOAT {
    let whole = trunc_FLOAT(abs(x));
    return with_sign_FLOAT(select(whole, whole + 1.0, abs(x) - whole >= 0.5), x);
}

fn round_ties_even_FLOAT(x: FLOAT) -> FLOAT {
    let whole = trunc_FLOAT(x);
    return select(round_FLOAT(x), whole, (abs(x - whole) == 0.5) & is_even_FLOAT(whole));
}
