// Tools for keeping every bit, whether or not the compiler fuses and regroups float operations.

// `x`, by way of its bits, so that the compiler cannot merge what made it with what uses it.
fn settled_FLOAT(x: FLOAT) -> FLOAT {
    return bitcast<FLOAT>(bitcast<BITS>(x) | BITS(params.zero));
}

// `x` cut to a share of its significant bits, so that a product of `parts` such numbers is exact.
fn shortened_FLOAT(x: FLOAT, parts: u32) -> FLOAT {
    let dropped = MANTISSA + 1u - (MANTISSA + 1u) / parts;
    return bitcast<FLOAT>(bitcast<BITS>(x) & (~BITS(0u) << dropped));
}

// 2^n, which must be a normal number.
fn two_to_FLOAT(n: i32) -> FLOAT {
    return bitcast<FLOAT>(BITS(u32(n + BIAS)) << MANTISSA);
}

// x 2^n. The power comes in two factors, since it may be out of range when the result is not.
fn scaled_FLOAT(x: FLOAT, n: i32) -> FLOAT {
    return settled_FLOAT(x * two_to_FLOAT(n >> 1u)) * two_to_FLOAT(n - (n >> 1u));
}

// The exponent of the larger of `a` and `b`, kept to where 2^n and 2^-n are both normal.
fn common_exponent_FLOAT(a: FLOAT, b: FLOAT) -> i32 {
    let larger = max(magnitude_FLOAT(a), magnitude_FLOAT(b));
    return clamp(i32(u32(larger >> MANTISSA)) - BIAS, 1 - BIAS, BIAS - 1);
}

// A positive `x` as m 2^n, with m from sqrt(1/2) to sqrt(2). Returns m and n.
fn decompose_FLOAT(x: FLOAT) -> vec2<FLOAT> {
    // A GPU may read a subnormal as zero, but it can convert its bits as an integer.
    let magnitude = magnitude_FLOAT(x);
    let is_subnormal = (magnitude >> MANTISSA) == BITS(0u);
    let bits = select(magnitude, bitcast<BITS>(FLOAT(magnitude)), is_subnormal);
    let least = bitcast<BITS>(FLOAT(0.7071067811865476));
    let exponent = (bits + (bitcast<BITS>(FLOAT(1.0)) - least)) >> MANTISSA;
    let m = bitcast<FLOAT>(bits - (exponent << MANTISSA) + bitcast<BITS>(FLOAT(1.0)));
    let n = i32(u32(exponent)) - select(BIAS, 2 * BIAS + i32(MANTISSA) - 1, is_subnormal);
    return vec2(m, FLOAT(n));
}

// A pair is the sum of a number with half of the bits and a small rest, and so has half as many
// bits again as a float. This makes one from a term and a smaller one.
fn pair_FLOAT(large: FLOAT, small: FLOAT) -> vec2<FLOAT> {
    let head = shortened_FLOAT(large + small, 2u);
    return vec2(head, settled_FLOAT(settled_FLOAT(large - head) + small));
}

// `a` must be zero, or no smaller than `b`.
fn pair_sum_FLOAT(a: vec2<FLOAT>, b: vec2<FLOAT>) -> vec2<FLOAT> {
    let rests = settled_FLOAT(a.y + b.y);
    let head = shortened_FLOAT(a.x + b.x + rests, 2u);
    return vec2(head, settled_FLOAT(settled_FLOAT(settled_FLOAT(a.x - head) + b.x) + rests));
}

fn pair_product_FLOAT(a: vec2<FLOAT>, b: vec2<FLOAT>) -> vec2<FLOAT> {
    let rest = settled_FLOAT(a.x * b.y) + a.y * (b.x + b.y);
    return pair_FLOAT(settled_FLOAT(a.x * b.x), settled_FLOAT(rest));
}
