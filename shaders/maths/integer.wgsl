// Integer operations that WGSL lacks. A function whose name ends in BITS is made for u32 and u64.
// Vulkan counts and reverses only 32 bits at a time, so 64 go in halves.

fn count_ones_u64(x: u64) -> u64 {
    return u64(countOneBits(u32(x)) + countOneBits(u32(x >> 32u)));
}

fn leading_zeros_u64(x: u64) -> u64 {
    let high = u32(x >> 32u);
    return u64(select(countLeadingZeros(high), 32u + countLeadingZeros(u32(x)), high == 0u));
}

fn reverse_bits_u64(x: u64) -> u64 {
    return (u64(reverseBits(u32(x))) << 32u) | u64(reverseBits(u32(x >> 32u)));
}

// Long multiplication, in half words.
fn mul_high_BITS(a: BITS, b: BITS) -> BITS {
    let half = WIDTH / 2u;
    let mask = ~BITS(0u) >> half;
    let first = (a >> half) * (b & mask) + (((a & mask) * (b & mask)) >> half);
    let second = (a & mask) * (b >> half) + (first & mask);
    return (a >> half) * (b >> half) + (first >> half) + (second >> half);
}

// One step of Newton's method from a float's root gives the answer, or one more.
fn isqrt_BITS(x: BITS) -> BITS {
    let guess = BITS(sqrt(f32(x | BITS(1u))) + 0.5);
    let root = min((guess + x / guess) >> 1u, ~BITS(0u) >> (WIDTH / 2u));
    return root - BITS(u32(root * root > x));
}
