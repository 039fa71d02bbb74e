//! The atomic operations on a column. Where WGSL has none, a loop tries until it wins an exchange.

use super::body::apply;
use super::scalar::{from_bits, one, to_bits};
use crate::ir::{Builtin, Type, Update};

/// How to reach value `i` of a column.
pub(super) struct Access<'a> {
    pub column: usize,
    pub ty: Type,
    /// The statement that defines what `place` needs.
    pub at: &'a str,
    pub place: &'a str,
    /// Whether the place is an `atomic<f32>`, and not an `atomic<u32>`.
    pub is_float: bool,
}

/// The function of WGSL that makes this update to the bits of a value, if there is one.
pub(in crate::backend::gpu) fn native_atomic(update: Update, ty: Type) -> Option<&'static str> {
    match (update, ty) {
        (Update::Exchange, _) => Some("atomicExchange"),
        (Update::Apply(Builtin::Add), Type::U32 | Type::I32) => Some("atomicAdd"),
        (Update::Apply(Builtin::And), _) => Some("atomicAnd"),
        (Update::Apply(Builtin::Or), _) => Some("atomicOr"),
        (Update::Apply(Builtin::Xor), _) => Some("atomicXor"),
        (Update::Apply(Builtin::Min), Type::U32) => Some("atomicMin"),
        (Update::Apply(Builtin::Max), Type::U32) => Some("atomicMax"),
        _ => None,
    }
}

/// The name of the function of `(i, value, expected)` that [`define`] writes.
pub(super) fn name(column: usize, update: Update) -> String {
    let verb = match update {
        Update::Apply(builtin) => format!("{builtin:?}"),
        _ => format!("{update:?}"),
    };
    format!("atomic_{}_{column}", verb.to_lowercase())
}

pub(super) fn define(out: &mut String, access: &Access<'_>, update: Update) {
    let &Access { column, ty, at, place, is_float } = access;
    let bits = |value: &str| to_bits(ty, value, one);
    emit!(out, "fn {}(i: u32, value: {ty}, expected: {ty}) -> {ty} {{", name(column, update));
    emit!(out, "    {at}");
    if is_float {
        return emit!(out, "    return atomicAdd(&{place}, value);\n}}");
    }
    if let Some(native) = native_atomic(update, ty) {
        let old = format!("{native}(&{place}, {})", bits("value"));
        return emit!(out, "    return {};\n}}", from_bits(ty, &old, one));
    }
    let new = match update {
        Update::Apply(builtin) => bits(&apply(builtin, ty, "old", "value")),
        _ => format!("select(seen, {}, seen == {})", bits("value"), bits("expected")),
    };
    let old = from_bits(ty, "seen", one);
    emit!(
        out,
        "    var seen = atomicLoad(&{place});
    loop {{
        let old = {old};
        let wanted = {new};
        if wanted == seen {{ break; }}
        let outcome = atomicCompareExchangeWeak(&{place}, seen, wanted);
        if outcome.exchanged {{ break; }}
        seen = outcome.old_value;
    }}
    return {old};
}}"
    );
}
