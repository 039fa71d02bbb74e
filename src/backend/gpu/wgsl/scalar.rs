//! WGSL expressions for single scalars: literals, casts, and conversions to and from raw words.

use crate::ir::Type;

/// `value` as an unsigned integer of its lane's size, or a vector of them. `wrap` makes a type a vector.
pub(super) fn to_bits(ty: Type, value: &str, wrap: fn(Type) -> String) -> String {
    match ty.lane() {
        Type::U32 | Type::U64 => value.into(),
        Type::Bool => format!("{}({value})", wrap(Type::U32)),
        lane => format!("bitcast<{}>({value})", wrap(lane.unsigned())),
    }
}

/// The inverse of [`to_bits`].
pub(super) fn from_bits(ty: Type, bits: &str, wrap: fn(Type) -> String) -> String {
    match ty.lane() {
        Type::U32 | Type::U64 => bits.into(),
        Type::Bool => format!("{}({bits})", wrap(ty)),
        _ => format!("bitcast<{}>({bits})", wrap(ty)),
    }
}

/// A packed type's `value` in the low bits of a `u32`, and zeros above.
pub(super) fn pack(ty: Type, value: &str) -> String {
    match ty {
        Type::F16 => format!("pack_half({value})"),
        _ => format!("(u32({value}) & {:#x}u)", mask(ty)),
    }
}

/// The value of a packed type in the low bits of the `u32` `word`, whatever is above them.
pub(super) fn unpack(ty: Type, word: &str) -> String {
    let spare = 32 - ty.bits();
    match ty {
        Type::F16 => format!("unpack_half({word})"),
        Type::Bool => format!("((({word}) & 1u) != 0u)"),
        Type::I8 | Type::I16 => format!("(i32(({word}) << {spare}u) >> {spare}u)"),
        _ => format!("(({word}) & {:#x}u)", mask(ty)),
    }
}

/// The low bits of a word that a packed type takes.
pub(super) fn mask(ty: Type) -> u32 {
    (1 << (8 * ty.size())) - 1
}

pub(super) fn one(ty: Type) -> String {
    ty.lane().name().into()
}

pub(super) fn four(ty: Type) -> String {
    format!("vec4<{}>", ty.lane())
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
    match ty.lane() {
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

pub(super) fn bitcast(from: Type, to: Type, value: &str) -> String {
    if to.is_packed() { unpack(to, &pack(from, value)) } else { format!("bitcast<{to}>({value})") }
}

/// Rust's `value as to`.
pub(super) fn cast(from: Type, to: Type, value: &str) -> String {
    match (from, to) {
        (Type::Bool, _) => return format!("{to}(u32({value}))"),
        _ if from.lane() == to => return value.into(),
        _ if to.is_packed() => return unpack(to, &pack(to, value)),
        // naga extends an integer by the sign of the result's type, and Rust by that of the operand's.
        (Type::U32, Type::I64) => return format!("i64(u64({value}))"),
        (Type::I32, Type::U64) => return format!("u64(i64({value}))"),
        _ => {}
    }
    if !from.is_float() || to.is_float() {
        return format!("{to}({value})");
    }
    // WGSL stops at the last float below an integer type's maximum, and leaves NaN open.
    let bits = to.bits() - u32::from(to.is_signed_integer());
    let most = literal(to, u64::MAX >> (64 - bits));
    let saturated = format!("select({to}({value}), {most}, {value} >= {from}(0x1p{bits}))");
    format!("select({saturated}, {to}(0), is_nan_{from}({value}))")
}
