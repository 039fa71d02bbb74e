// The exact float operations, with Rust's answers where WGSL's differ or are left open.
//
// A kernel gets the items of this folder that it names. One whose name ends in FLOAT is made for
// both f32 and f64. There, BITS is the unsigned type of the same width, WIDTH that width, MANTISSA
// the number of stored fraction bits, and BIAS the exponent's bias.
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

fn is_infinite_FLOAT(x: FLOAT) -> bool {
    return magnitude_FLOAT(x) == (~BITS(0u) >> 1u >> MANTISSA << MANTISSA);
}

// Finite, and not zero.
fn is_ordinary_FLOAT(x: FLOAT) -> bool {
    return is_finite_FLOAT(x) & (magnitude_FLOAT(x) != BITS(0u));
}

fn is_sign_negative_FLOAT(x: FLOAT) -> bool {
    return bitcast<BITS>(x) != magnitude_FLOAT(x);
}

fn nan_unless_FLOAT(is_defined: bool, x: FLOAT) -> FLOAT {
    return select(nan_FLOAT(), x, is_defined);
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

// Unlike `-x`, it is sure to turn the sign of a zero.
fn negated_if_FLOAT(is_negated: bool, x: FLOAT) -> FLOAT {
    return bitcast<FLOAT>(bitcast<BITS>(x) ^ (BITS(u32(is_negated)) << (WIDTH - 1u)));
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

// Halving first would lose the last bit of a tiny number, and halving last would overflow.
fn midpoint_FLOAT(a: FLOAT, b: FLOAT) -> FLOAT {
    let of_halves = settled_FLOAT(0.5 * a) + settled_FLOAT(0.5 * b);
    return select(0.5 * settled_FLOAT(a + b), of_halves, abs(a) > 1.0);
}
