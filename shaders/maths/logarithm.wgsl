// Logarithms, and the inverse hyperbolic functions that are made of them. WGSL promises only an
// absolute error near one, so these sum a series: ln(m) is 2 atanh(s), for s = (m - 1) / (m + 1).

// ln(m), for m from sqrt(1/2) to sqrt(2). 2 s is f - s f, whose larger term is exact.
fn ln_near_one_FLOAT(m: FLOAT) -> FLOAT {
    let f = settled_FLOAT(m - 1.0);
    let s = f / (m + 1.0);
    let t = s * s;
    return settled_FLOAT(f - settled_FLOAT(s * (f - t * (2.0 / 3.0 + t * atanh_tail_FLOAT(t)))));
}

// ln(|x|) as a pair, for a finite `x` that is not zero.
fn ln_pair_FLOAT(x: FLOAT) -> vec2<FLOAT> {
    let parts = decompose_FLOAT(x);
    let f = settled_FLOAT(parts.x - 1.0);
    let divisor = pair_FLOAT(2.0, f);
    let head = shortened_FLOAT(f / (parts.x + 1.0), 2u);
    let left = settled_FLOAT(f - head * divisor.x) - head * divisor.y;
    let s = vec2(head, settled_FLOAT(left / (parts.x + 1.0)));

    let square = pair_product_FLOAT(s, s);
    let t = square.x + square.y;
    // The two constants add up to 2 / 3.
    let series = pair_FLOAT(0x1.554p-1, settled_FLOAT(1.0 / 6144.0 + t * atanh_tail_FLOAT(t)));
    let factor = pair_sum_FLOAT(vec2(2.0, 0.0), pair_product_FLOAT(square, series));
    return pair_sum_FLOAT(parts.y * LN_2_PARTS, pair_product_FLOAT(s, factor));
}

// `logarithm` if `x` is positive and finite, and otherwise what every logarithm of it is.
fn logarithm_of_FLOAT(x: FLOAT, logarithm: FLOAT) -> FLOAT {
    let of_positive = select(x, logarithm, is_finite_FLOAT(x));
    let of_nonzero = nan_unless_FLOAT(!is_sign_negative_FLOAT(x), of_positive);
    return select(of_nonzero, -infinity_FLOAT(), magnitude_FLOAT(x) == BITS(0u));
}

fn ln_FLOAT(x: FLOAT) -> FLOAT {
    let parts = decompose_FLOAT(x);
    let small = settled_FLOAT(parts.y * LN_2_PARTS.y + ln_near_one_FLOAT(parts.x));
    return logarithm_of_FLOAT(x, parts.y * LN_2_PARTS.x + small);
}

fn log2_FLOAT(x: FLOAT) -> FLOAT {
    let parts = decompose_FLOAT(x);
    return logarithm_of_FLOAT(x, parts.y + ln_near_one_FLOAT(parts.x) * LOG2_E);
}

// In pairs, so that a power of ten gives a whole number. The constants add up to log10(e).
fn log10_FLOAT(x: FLOAT) -> FLOAT {
    let logarithm = pair_product_FLOAT(ln_pair_FLOAT(x), vec2(0x1.bcap-2, 9.038034075182765e-5));
    return logarithm_of_FLOAT(x, logarithm.x + logarithm.y);
}

// The second term makes up for the rounding of the sum.
fn ln_1p_FLOAT(x: FLOAT) -> FLOAT {
    let sum = settled_FLOAT(1.0 + x);
    let lost = settled_FLOAT(x - settled_FLOAT(sum - 1.0));
    let logarithm = settled_FLOAT(ln_FLOAT(sum)) + lost / sum;
    return logarithm_of_FLOAT(sum, with_sign_FLOAT(logarithm, x));
}

// ln(1 + excess), or for a large `x`, whose square might overflow, ln(2 x).
fn area_FLOAT(x: FLOAT, excess: FLOAT) -> FLOAT {
    let is_large = x > 0x1p28;
    let logarithm = ln_1p_FLOAT(select(excess, x - 1.0, is_large));
    return select(logarithm, logarithm + LN_2, is_large);
}

fn asinh_FLOAT(x: FLOAT) -> FLOAT {
    let size = area_FLOAT(abs(x), abs(x) + x * x / (1.0 + sqrt(1.0 + x * x)));
    return nan_unless_FLOAT(!is_nan_FLOAT(x), with_sign_FLOAT(size, x));
}

fn acosh_FLOAT(x: FLOAT) -> FLOAT {
    let t = settled_FLOAT(x - 1.0);
    let size = area_FLOAT(x, t + sqrt_FLOAT(t * (x + 1.0)));
    return nan_unless_FLOAT((x >= 1.0) & !is_nan_FLOAT(x), size);
}

fn atanh_FLOAT(x: FLOAT) -> FLOAT {
    let inside = 0.5 * ln_1p_FLOAT(2.0 * abs(x) / settled_FLOAT(1.0 - abs(x)));
    let size = select(inside, infinity_FLOAT(), abs(x) == 1.0);
    return nan_unless_FLOAT((abs(x) <= 1.0) & !is_nan_FLOAT(x), with_sign_FLOAT(size, x));
}
