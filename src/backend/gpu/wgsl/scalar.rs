//! WGSL expressions for single scalars: literals, casts, and conversions to and from raw words.

use crate::ir::Type;

/// `value` as the unsigned integer, or vector of them, that stores it. `wrap` makes a type a vector.
pub(super) fn to_bits(ty: Type, value: &str, wrap: fn(Type) -> String) -> String {
    match ty {
        Type::U32 | Type::U64 => value.into(),
        Type::Bool => format!("{}({value})", wrap(Type::U32)),
        _ => format!("bitcast<{}>({value})", wrap(ty.unsigned())),
    }
}

/// The inverse of [`to_bits`].
pub(super) fn from_bits(ty: Type, bits: &str, wrap: fn(Type) -> String) -> String {
    match ty {
        Type::U32 | Type::U64 => bits.into(),
        Type::Bool => format!("{}({bits})", wrap(ty)),
        _ => format!("bitcast<{}>({bits})", wrap(ty)),
    }
}

pub(super) fn one(ty: Type) -> String {
    ty.name().into()
}

pub(super) fn four(ty: Type) -> String {
    format!("vec4<{ty}>")
}

/// `value` as one or two `u32`s, the low one first.
pub(super) fn to_words(ty: Type, value: &str) -> Vec<String> {
    let bits = to_bits(ty, value, one);
    if ty.is_wide() {
        vec![format!("u32({bits})"), format!("u32({bits} >> 32u)")]
    } else {
        vec![bits]
    }
}

/// The inverse of [`to_words`].
pub(super) fn from_words(ty: Type, word: impl Fn(usize) -> String) -> String {
    let bits = if ty.is_wide() {
        format!("u64({}) | (u64({}) << 32u)", word(0), word(1))
    } else {
        word(0)
    };
    from_bits(ty, &bits, one)
}

pub(super) fn literal(ty: Type, bits: u64) -> String {
    let word = |k: usize| (bits >> (32 * k)) as u32;
    match ty {
        Type::Bool => ty.show(bits),
        Type::U32 => format!("{bits}u"),
        Type::U64 => format!("{bits}lu"),
        Type::I32 => format!("i32({})", ty.show(bits)),
        Type::F32 if bits == 0 || f32::from_bits(word(0)).is_normal() => {
            format!("{}f", ty.show(bits))
        }
        Type::F64 if bits == 0 || f64::from_bits(bits).is_normal() => {
            format!("{}lf", ty.show(bits))
        }
        // WGSL has no way to write the rest.
        _ => from_words(ty, |k| format!("{:#x}u | params.zero", word(k))),
    }
}

/// Rust's `value as to`.
pub(super) fn cast(from: Type, to: Type, value: &str) -> String {
    if from == Type::Bool {
        return format!("{to}(u32({value}))");
    }
    // naga extends an integer by the sign of the result's type, and Rust by that of the operand's.
    match (from, to) {
        (Type::U32, Type::I64) => return format!("i64(u64({value}))"),
        (Type::I32, Type::U64) => return format!("u64(i64({value}))"),
        _ => {}
    }
    if !from.is_float() || to.is_float() {
        return format!("{to}({value})");
    }
    // WGSL stops at the last float below an integer type's maximum, and leaves NaN open.
    let bits = 8 * to.size() as u32 - u32::from(to.is_signed_integer());
    let most = literal(to, u64::MAX >> (64 - bits));
    let saturated = format!("select({to}({value}), {most}, {value} >= {from}(0x1p{bits}))");
    format!("select({saturated}, {to}(0), is_nan_{from}({value}))")
}
