// Powers and roots. A function whose name ends in NUMBER is made for u32, u64, f32 and f64.

// By squaring. Most exponents are small, and skip the branch.
fn pow_NUMBER(x: NUMBER, n: u32) -> NUMBER {
    var square = x;
    var power = NUMBER(1u);
    for (var k = 0u; k < 5u; k++) { // unrolled
        power = select(power, power * square, (n & (1u << k)) != 0u);
        square *= square;
    }
    if n >= 32u {
        for (var k = 0u; k < 27u; k++) { // unrolled
            power = select(power, power * square, (n & (32u << k)) != 0u);
            square *= square;
        }
    }
    return power;
}

// `n` is a whole number.
fn powi_FLOAT(x: FLOAT, n: FLOAT) -> FLOAT {
    let power = pow_FLOAT(x, u32(abs(n)));
    return select(power, 1.0 / power, n < 0.0);
}

// WGSL's is for positive bases only, and loses a bit for each doubling of the result's exponent.
fn powf_FLOAT(x: FLOAT, y: FLOAT) -> FLOAT {
    // Past the clamp, every base but one has overflowed or underflowed.
    let exponent = pair_FLOAT(clamp(y, -0x1p64, 0x1p64), 0.0);
    let logarithm = pair_product_FLOAT(exponent, ln_pair_FLOAT(x));
    let extreme = select(0.0, infinity_FLOAT(), is_finite_FLOAT(x) == is_sign_negative_FLOAT(y));
    let size = select(extreme, scaled_exp_FLOAT(logarithm.x, logarithm.y, 0), is_ordinary_FLOAT(x));

    let is_whole = magnitude_FLOAT(trunc_FLOAT(y)) == magnitude_FLOAT(y);
    let is_odd = is_whole & !is_even_FLOAT(y);
    let is_complex = is_sign_negative_FLOAT(x) & is_ordinary_FLOAT(x) & !is_whole;
    let is_real = ordered_FLOAT(x, y) & !is_complex;
    let power = nan_unless_FLOAT(is_real, select(size, with_sign_FLOAT(size, x), is_odd));
    return select(power, 1.0, (magnitude_FLOAT(y) == BITS(0u)) | ((x == 1.0) & !is_nan_FLOAT(x)));
}

// WGSL's is for positive, finite numbers only.
fn sqrt_FLOAT(x: FLOAT) -> FLOAT {
    let root = select(x, sqrt(x), is_ordinary_FLOAT(x));
    return select(root, nan_FLOAT(), x < 0.0);
}

// From a guess so short that its cube is exact, by the binomial series of (1 + d)^(1/3).
fn cbrt_FLOAT(x: FLOAT) -> FLOAT {
    let parts = decompose_FLOAT(x);
    let n = i32(floor(f32(parts.y) / 3.0 + 0.1));
    let m = settled_FLOAT(parts.x * two_to_FLOAT(i32(parts.y) - 3 * n));
    let guess = shortened_FLOAT(FLOAT(exp2(log2(f32(m)) / 3.0)), 3u);
    let cube = settled_FLOAT(guess * guess * guess);
    let d = settled_FLOAT(m - cube) / cube;
    let series = d * (1.0 / 3.0 + d * (-1.0 / 9.0 + d * (5.0 / 81.0 - d * (10.0 / 243.0))));
    let root = settled_FLOAT(guess + settled_FLOAT(guess * series)) * two_to_FLOAT(n);
    return select(x, with_sign_FLOAT(root, x), is_ordinary_FLOAT(x));
}

fn hypot_FLOAT(a: FLOAT, b: FLOAT) -> FLOAT {
    let n = common_exponent_FLOAT(a, b);
    let x = settled_FLOAT(a * two_to_FLOAT(-n));
    let y = settled_FLOAT(b * two_to_FLOAT(-n));
    let size = nan_unless_FLOAT(ordered_FLOAT(a, b), sqrt_FLOAT(x * x + y * y) * two_to_FLOAT(n));
    return select(size, infinity_FLOAT(), is_infinite_FLOAT(a) | is_infinite_FLOAT(b));
}
