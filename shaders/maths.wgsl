// Rust's answers where WGSL's differ or are left open. A kernel gets the functions that it calls.
//
// A function whose name ends in FLOAT is made for both f32 and f64. There, BITS is the unsigned
// type of the same width, MANTISSA the number of stored fraction bits, and WIDTH the width.
// Compilers assume that there are no NaNs, so these are told by their bits.

fn infinity_FLOAT() -> FLOAT {
    return FLOAT(bitcast<f32>(0x7f800000u | params.zero));
}

fn nan_FLOAT() -> FLOAT {
    return FLOAT(bitcast<f32>(0x7fc00000u | params.zero));
}

fn magnitude_FLOAT(x: FLOAT) -> BITS {
    return bitcast<BITS>(x) & (~BITS(0u) >> 1u);
}

fn is_finite_FLOAT(x: FLOAT) -> bool {
    return magnitude_FLOAT(x) < (~BITS(0u) >> 1u >> MANTISSA << MANTISSA);
}

fn is_nan_FLOAT(x: FLOAT) -> bool {
    return magnitude_FLOAT(x) > (~BITS(0u) >> 1u >> MANTISSA << MANTISSA);
}

fn ordered_FLOAT(a: FLOAT, b: FLOAT) -> bool {
    return !(is_nan_FLOAT(a) | is_nan_FLOAT(b));
}

fn min_FLOAT(a: FLOAT, b: FLOAT) -> FLOAT {
    let first = ((a < b) & !is_nan_FLOAT(b)) | is_nan_FLOAT(a);
    return bitcast<FLOAT>(select(bitcast<BITS>(b), bitcast<BITS>(a), first));
}

fn max_FLOAT(a: FLOAT, b: FLOAT) -> FLOAT {
    let first = ((a > b) & !is_nan_FLOAT(b)) | is_nan_FLOAT(a);
    return bitcast<FLOAT>(select(bitcast<BITS>(b), bitcast<BITS>(a), first));
}

fn with_sign_FLOAT(magnitude: FLOAT, signed: FLOAT) -> FLOAT {
    let sign = bitcast<BITS>(signed) ^ magnitude_FLOAT(signed);
    return bitcast<FLOAT>(magnitude_FLOAT(magnitude) | sign);
}

// WGSL rounds halves to even, and Rust away from zero.
fn round_FLOAT(x: FLOAT) -> FLOAT {
    let whole = trunc(abs(x));
    return with_sign_FLOAT(select(whole, whole + 1.0, abs(x) - whole >= 0.5), x);
}

// Exact, by long division of the mantissas. WGSL's `%` rounds the quotient.
fn rem_FLOAT(a: FLOAT, b: FLOAT) -> FLOAT {
    let bits = vec2(magnitude_FLOAT(a), magnitude_FLOAT(b));
    if !is_finite_FLOAT(a) | is_nan_FLOAT(b) | (bits.y == BITS(0u)) {
        return nan_FLOAT();
    }
    if bits.x < bits.y {
        return a;
    }
    let exponents = max(bits >> vec2(MANTISSA), vec2(BITS(1u))) - BITS(1u);
    let mantissas = bits - (exponents << vec2(MANTISSA));
    var rest = mantissas.x % mantissas.y;
    for (var left = u32(exponents.x - exponents.y); left > 0u;) {
        let step = min(left, WIDTH - MANTISSA - 1u);
        rest = (rest << step) % mantissas.y;
        left -= step;
    }
    // The conversion normalises the rest. A denormal result keeps the divisor's scale instead.
    let whole = bitcast<BITS>(FLOAT(rest));
    let lost = (bitcast<BITS>(FLOAT(BITS(1u) << MANTISSA)) >> MANTISSA) - (whole >> MANTISSA);
    let shift = min(lost, exponents.y);
    let result = (rest << (u32(shift) & (WIDTH - 1u))) + ((exponents.y - shift) << MANTISSA);
    return with_sign_FLOAT(bitcast<FLOAT>(select(result, BITS(0u), rest == BITS(0u))), a);
}

fn exp_f32(x: f32) -> f32 {
    return select(exp(x), x, is_nan_f32(x));
}

// WGSL promises only an absolute error near one, so there this sums the series of 2 atanh.
fn ln_f32(x: f32) -> f32 {
    let s = (x - 1.0) / (x + 1.0);
    let t = s * s;
    let series = 2.0 * s * (1.0 + t * (1.0 / 3.0 + t * (1.0 / 5.0 + t * (1.0 / 7.0))));
    let finite = select(log(x), series, abs(x - 1.0) < 0.25);
    let positive = select(x, select(finite, -infinity_f32(), x == 0.0), is_finite_f32(x));
    return select(positive, nan_f32(), (x < 0.0) | is_nan_f32(x));
}

// The sine of |x| plus some quarter turns. WGSL's is accurate only on [-pi, pi], and there only
// to 2^-11, so this finds the fraction of a turn in integers, and sums the series itself.
fn turned_sine(x: f32, quarters: u32) -> f32 {
    // The bits of 1 / (2 pi), after a word of zeros.
    var inverse = array(0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u);
    let bits = magnitude_f32(max(abs(x), 0.5));
    let mantissa = (bits & 0x7fffffu) | 0x800000u;
    let skip = min(bits >> 23u, 254u) - 118u;
    let words = vec3(inverse[skip / 32u], inverse[skip / 32u + 1u], inverse[skip / 32u + 2u]);
    let window = (words.xy << vec2(skip % 32u)) | (words.yz >> vec2(1u) >> vec2(31u - skip % 32u));
    let turn = mantissa * window.x + u32(f32(mantissa) * f32(window.y) * 0x1p-32f);
    let nearest = (turn + 0x20000000u) >> 30u;
    let small = abs(x) < 0.75;
    let r = select(f32(bitcast<i32>(turn - (nearest << 30u))) * (6.2831853 * 0x1p-32f), abs(x), small);
    let quadrant = select(nearest, 0u, small) + quarters;
    let t = r * r;
    let sine = r + r * t * (-1.0 / 6.0 + t * (1.0 / 120.0 + t * (-1.0 / 5040.0 + t / 362880.0)));
    let cosine = 1.0 + t * (-0.5 + t * (1.0 / 24.0 + t * (-1.0 / 720.0 + t / 40320.0)));
    let value = select(sine, cosine, (quadrant & 1u) != 0u);
    return select(nan_f32(), select(value, -value, (quadrant & 2u) != 0u), is_finite_f32(x));
}

fn sin_f32(x: f32) -> f32 {
    return turned_sine(x, 2u * (bitcast<u32>(x) >> 31u));
}

fn cos_f32(x: f32) -> f32 {
    return turned_sine(x, 1u);
}

// Drivers overflow for large arguments, and cancel for small ones.
fn tanh_f32(x: f32) -> f32 {
    let t = x * x;
    let series = x + x * t * (-1.0 / 3.0 + t * (2.0 / 15.0 + t * (-17.0 / 315.0)));
    let large = with_sign_f32(1.0 - 2.0 / (exp(2.0 * min(abs(x), 20.0)) + 1.0), x);
    return select(select(large, series, abs(x) < 0.2), x, is_nan_f32(x));
}

// WGSL's is for positive bases only.
fn powf_f32(x: f32, y: f32) -> f32 {
    let is_whole = trunc(y) == y;
    let is_odd = is_whole & (trunc(0.5 * y) != 0.5 * y);
    let is_one = (magnitude_f32(x) == 0x3f800000u) & !is_nan_f32(y);
    let magnitude = select(exp_f32(y * ln_f32(abs(x))), 1.0, is_one);
    let is_real = ordered_f32(x, y) & (is_whole | !(x < 0.0) | !is_finite_f32(x));
    let power = select(nan_f32(), select(magnitude, with_sign_f32(magnitude, x), is_odd), is_real);
    return select(power, 1.0, (magnitude_f32(y) == 0u) | (bitcast<u32>(x) == 0x3f800000u));
}
