// Circular functions and their inverses. WGSL's are accurate only on [-pi, pi], and there only to
// 2^-11, so these find an angle's fraction of a turn in integers, and sum the series themselves.

const PI = 3.141592653589793;

// pi / 4 as a part so short that its small multiples are exact, and the rest.
const EIGHTH_TURN_PARTS = vec2(0x1.92p-1, 2.4191339744830963e-4);

// The bits of 1 / (2 pi), after a word of zeros.
const TURNS_PER_RADIAN_f32 = array(
    0x00000000u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u,
    0x7d4d3770u, 0x36d8a566u, 0x4f10e410u, 0x7f9458eau,
);

const TURNS_PER_RADIAN_f64 = array(
    0x0000000000000000lu, 0x28be60db9391054alu, 0x7f09d5f47d4d3770lu, 0x36d8a5664f10e410lu,
    0x7f9458eaf7aef158lu, 0x6dc91b8e909374b8lu, 0x01924bba82746487lu, 0x3f877ac72c4a69cflu,
    0xba208d7d4baed121lu, 0x3a671c09ad17df90lu, 0x4e64758e60d4ce7dlu, 0x272117e2ef7e4a0elu,
    0xc7fe25fff7816603lu, 0xfbcbc462d6829b47lu, 0xdb4d9fb3c9f2c26dlu, 0xd3d18fd9a797fa8blu,
    0x5d49eeb1faf97c5elu, 0xcf41ce7de294a4balu, 0x9afed7ec47e35742lu, 0x1580cc11bf1edaealu,
);

// Four of those words. Indexing at run time would copy the table to memory at each call.
fn turn_words_f32(first: u32) -> vec4<u32> {
    const ALL = TURNS_PER_RADIAN_f32;
    var words = vec4(ALL[0], ALL[1], ALL[2], ALL[3]);
    for (var k = 0u; k < 4u; k++) { // unrolled
        words = select(words, vec4(words.yzw, ALL[k + 4u]), k < first);
    }
    return words;
}

fn turn_words_f64(first: u32) -> vec4<u64> {
    const ALL = TURNS_PER_RADIAN_f64;
    var words = vec4(ALL[0], ALL[1], ALL[2], ALL[3]);
    for (var k = 0u; k < 16u; k++) { // unrolled
        words = select(words, vec4(words.yzw, ALL[k + 4u]), k < first);
    }
    return words;
}

// The fraction of a turn in |x| radians, as a high and a low word. |x| must be at least a half.
fn turn_FLOAT(x: FLOAT) -> vec2<BITS> {
    let bits = magnitude_FLOAT(x);
    let mantissa = (bits & ((BITS(1u) << MANTISSA) - BITS(1u))) | (BITS(1u) << MANTISSA);
    // The bits before these give whole turns. Only a huge angle skips a whole word.
    let skip = u32(bits >> MANTISSA) + WIDTH - MANTISSA - u32(BIAS);
    var words = turn_words_FLOAT(0u);
    if skip >= WIDTH {
        words = turn_words_FLOAT(skip / WIDTH);
    }
    let shift = vec3(skip % WIDTH);
    let window = (words.xyz << shift) | (words.yzw >> vec3(1u) >> (WIDTH - 1u - shift));
    let carried = mul_high_BITS(mantissa, window.z);
    let low = mantissa * window.y + carried;
    return vec2(mantissa * window.x + mul_high_BITS(mantissa, window.y) + BITS(u32(low < carried)), low);
}

// The sine and the cosine of a finite `x`.
fn sin_cos_FLOAT(x: FLOAT) -> vec2<FLOAT> {
    let turn = turn_FLOAT(max(abs(x), 0.5));
    let is_small = abs(x) < 0.25 * PI;
    // What is left beside the nearest quarter turn, in quarter turns.
    let rest = vec2((turn.x << 2u) | (turn.y >> (WIDTH - 2u)), turn.y << 2u);
    let is_short = (rest.x >> (WIDTH - 1u)) != BITS(0u);
    let quarters = select(u32(turn.x >> (WIDTH - 2u)) + u32(is_short), 0u, is_small);
    let words = vec2<FLOAT>(select(rest, ~rest, is_short));
    let unit = two_to_FLOAT(-i32(WIDTH));
    let size = settled_FLOAT(words.x + words.y * unit) * (0.5 * PI * unit);
    let r = settled_FLOAT(select(select(size, -size, is_short), abs(x), is_small));

    let t = r * r;
    let sine = r + settled_FLOAT(r * t * sin_tail_FLOAT(t));
    let cosine = 1.0 + settled_FLOAT(t * (t * cos_tail_FLOAT(t) - 0.5));
    let sizes = select(vec2(sine, cosine), vec2(cosine, sine), (quarters & 1u) != 0u);
    let is_below = ((quarters & 2u) != 0u) != is_sign_negative_FLOAT(x);
    let is_left = ((quarters + 1u) & 2u) != 0u;
    return vec2(negated_if_FLOAT(is_below, sizes.x), negated_if_FLOAT(is_left, sizes.y));
}

fn sin_FLOAT(x: FLOAT) -> FLOAT {
    return nan_unless_FLOAT(is_finite_FLOAT(x), sin_cos_FLOAT(x).x);
}

fn cos_FLOAT(x: FLOAT) -> FLOAT {
    return nan_unless_FLOAT(is_finite_FLOAT(x), sin_cos_FLOAT(x).y);
}

fn tan_FLOAT(x: FLOAT) -> FLOAT {
    let both = sin_cos_FLOAT(x);
    return nan_unless_FLOAT(is_finite_FLOAT(x), both.x / both.y);
}

// Some eighths of a turn, plus or minus an angle of at most half of one.
fn atan2_FLOAT(y: FLOAT, x: FLOAT) -> FLOAT {
    let scale = two_to_FLOAT(-common_exponent_FLOAT(x, y));
    let finite = vec2(settled_FLOAT(abs(x) * scale), settled_FLOAT(abs(y) * scale));
    let infinite = vec2(is_infinite_FLOAT(x), is_infinite_FLOAT(y));
    let sides = select(finite, select(vec2(FLOAT(0.0)), vec2(1.0), infinite), any(infinite));
    let short = min(sides.x, sides.y);
    // At the origin, the floor makes the angle zero.
    let long = max(max(sides.x, sides.y), 1e-30);

    let is_diagonal = short > 0.41421356 * long;
    let turned = select(vec2(long, short), vec2(short + long, short - long), is_diagonal);
    let r = settled_FLOAT(turned.y / turned.x);
    let t = r * r;
    var angle = vec2(FLOAT(u32(is_diagonal)), r + settled_FLOAT(r * t * atan_tail_FLOAT(t)));
    angle = select(angle, vec2(2.0 - angle.x, -angle.y), sides.y > sides.x);
    angle = select(angle, vec2(4.0 - angle.x, -angle.y), is_sign_negative_FLOAT(x));
    let eighths = angle.x * EIGHTH_TURN_PARTS;
    let size = eighths.x + settled_FLOAT(eighths.y + angle.y);
    return nan_unless_FLOAT(ordered_FLOAT(x, y), with_sign_FLOAT(size, y));
}

// sqrt(1 - x^2), without its cancellation.
fn other_leg_FLOAT(x: FLOAT) -> FLOAT {
    return sqrt_FLOAT(settled_FLOAT(1.0 - x) * settled_FLOAT(1.0 + x));
}
