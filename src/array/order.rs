//! The one order that sorting, searching and finding runs all use.
//!
//! Elements compare scalar by scalar. NaNs come last and equal each other, and so do the two zeros.

use crate::Traced;
use crate::backend::Builder;
use crate::ir::{Builtin, Type, Value};
use crate::trace::{Part, with};

/// Which end of a run of equal items [`searchsorted`](crate::Array::searchsorted) finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The first item that is not below the value.
    Left,
    /// The first item that is above the value.
    Right,
}

/// A key that sorts the other way round, for [`sort_by_key`](crate::Array::sort_by_key). NaNs
/// still come last.
pub fn descending<K: Traced>(mut key: K) -> K {
    key.visit(&mut |part| {
        if let Part::Scalar(handle) = part {
            *handle =
                with(&[*handle], |trace, value| Ok(reversed(&mut trace.builder, value))).take();
        }
    });
    key
}

/// Values that order the other way round. Doing this twice gives the same bits back.
pub(crate) fn reversed(b: &mut Builder, values: &[Value]) -> Vec<Value> {
    let reverse = |&value: &Value| match b.type_of(value) {
        ty if ty.is_float() => {
            let bits = b.bitcast(value, ty.unsigned());
            let flipped = b.apply_const(Builtin::Xor, bits, 1 << (ty.bits() - 1));
            b.bitcast(flipped, ty)
        }
        _ => b.not(value),
    };
    values.iter().map(reverse).collect()
}

/// Whether one element comes before another.
pub(super) fn precedes(b: &mut Builder, first: &[Value], second: &[Value]) -> Value {
    let words = ordered_words(b, first).into_iter().zip(ordered_words(b, second));
    let higher = |lower: Option<Value>, (x, y)| {
        let (is_below, is_equal) = (b.lt(x, y), b.eq(x, y));
        Some(lower.map_or(is_below, |lower| b.select(is_equal, lower, is_below)))
    };
    words.fold(None, higher).expect("an element has a scalar")
}

/// Whether either of two elements comes before the other.
pub(crate) fn differ(b: &mut Builder, first: &[Value], second: &[Value]) -> Value {
    let words = ordered_words(b, first).into_iter().zip(ordered_words(b, second));
    let same: Vec<Value> = words.map(|(x, y)| b.eq(x, y)).collect();
    let all = same.into_iter().reduce(|all, same| b.and(all, same));
    b.not(all.expect("an element has a scalar"))
}

/// Words, the least significant first, that order as one unsigned number as `values` do together.
pub(crate) fn ordered_words(b: &mut Builder, values: &[Value]) -> Vec<Value> {
    let (mut words, mut filled) = (Vec::<Value>::new(), 0);
    for &value in values.iter().rev() {
        let (ty, ordered) = (b.type_of(value), ordered(b, value));
        let high = ty.is_wide().then(|| b.apply_const(Builtin::Shr, ordered, 32));
        for piece in [ordered].into_iter().chain(high) {
            let (piece, bits, used) = (b.cast(piece, Type::U32), ty.bits().min(32), filled % 32);
            filled += bits;
            let Some(last) = words.last_mut().filter(|_| used > 0) else {
                words.push(piece);
                continue;
            };
            let low = b.apply_const(Builtin::Shl, piece, used.into());
            *last = b.apply(Builtin::Or, &[*last, low]);
            if used + bits > 32 {
                words.push(b.apply_const(Builtin::Shr, piece, (32 - used).into()));
            }
        }
    }
    words
}

/// The unsigned number that orders as `value` does. NaNs come last, and the two zeros are equal.
fn ordered(b: &mut Builder, value: Value) -> Value {
    let ty = b.type_of(value);
    let (unsigned, sign) = (ty.unsigned(), 1 << (ty.bits() - 1));
    let bits = b.bitcast(value, unsigned);
    if ty.is_float() {
        let (middle, magnitude) =
            (b.constant(unsigned, sign), b.apply_const(Builtin::And, bits, sign - 1));
        let (below, above) = (
            b.apply(Builtin::Sub, &[middle, magnitude]),
            b.apply(Builtin::Add, &[middle, magnitude]),
        );
        let is_positive = b.apply(Builtin::Lt, &[bits, middle]);
        let number = b.select(is_positive, above, below);
        let (is_nan, last) =
            (b.apply(Builtin::IsNan, &[value]), b.constant(unsigned, sign | (sign - 1)));
        b.select(is_nan, last, number)
    } else if ty.is_signed_integer() {
        b.apply_const(Builtin::Xor, bits, sign)
    } else {
        bits
    }
}
