// Converts between f32 and the bits of an f16. WGSL's own conversions need a feature, may round
// either way, and leave overflow open.

// To the nearest, and of two, the even one.
fn pack_half(x: f32) -> u32 {
    let bits = bitcast<u32>(x);
    let magnitude = bits & 0x7fffffffu;
    let normal = min((magnitude - 0x38000000u + 0xfffu + ((magnitude >> 13u) & 1u)) >> 13u, 0x7c00u);
    let subnormal = u32(round(bitcast<f32>(min(magnitude, 0x38800000u)) * 0x1p24f));
    let number = select(normal, subnormal, magnitude < 0x38800000u);
    let nan = 0x7e00u | ((magnitude >> 13u) & 0x3ffu);
    return select(number, nan, magnitude > 0x7f800000u) | ((bits >> 16u) & 0x8000u);
}

// From the low half of a word.
fn unpack_half(word: u32) -> f32 {
    let magnitude = word & 0x7fffu;
    let normal = (magnitude << 13u) + select(0x38000000u, 0x70000000u, magnitude >= 0x7c00u);
    let subnormal = bitcast<u32>(f32(magnitude) * 0x1p-24f);
    return bitcast<f32>(select(normal, subnormal, magnitude < 0x400u) | ((word & 0x8000u) << 16u));
}
