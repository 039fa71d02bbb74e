//! The loops that run one instruction over a block of lanes.
//!
//! Each is plain Rust that the compiler vectorises, compiled once for the baseline instruction set
//! and once for the widest, and chosen when it runs. Lanes travel as bytes between loops.

use std::sync::LazyLock;

use bytemuck::{cast_slice, cast_slice_mut};

use crate::ir::{Lane, Meaning, Type};

/// Writes a result from up to two operands.
pub(super) type Loop = Box<dyn Fn(&mut [u8], &[u8], &[u8]) + Send + Sync>;

/// Runs `work` with the best vector instructions that this processor has. It must be inlined.
#[inline(always)]
pub(super) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    static ARCH: LazyLock<pulp::Arch> = LazyLock::new(pulp::Arch::new);
    ARCH.dispatch(work)
}

/// Evaluates `$body` with `$lane` as the unsigned integer that has the size of the type `$ty`.
macro_rules! by_size {
    ($ty:expr, $lane:ident => $body:expr) => {
        if $ty.is_wide() {
            type $lane = u64;
            $body
        } else {
            type $lane = u32;
            $body
        }
    };
}
pub(super) use by_size;

/// Compiles a builtin to a [`Loop`].
pub(super) struct Elementwise;

impl Meaning for Elementwise {
    type Output = Loop;

    fn any<A: Lane, R: Lane>(self, f: impl Fn(A, A) -> R + Copy + Send + Sync + 'static) -> Loop {
        #[inline(always)]
        fn each<A: Lane, R>(out: &mut [R], a: &[A], b: &[A], f: impl Fn(A, A) -> R) {
            for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
                *out = f(a, b);
            }
        }
        Box::new(move |out, a, b| {
            vectorised(
                #[inline(always)]
                || each(cast_slice_mut(out), cast_slice(a), cast_slice(b), f),
            )
        })
    }
}

pub(super) fn cast(from: Type, to: Type) -> Loop {
    macro_rules! by_type {
        ($ty:expr, $lane:ident => $body:expr) => {
            by_type!($ty, $lane, $body, Bool u32, U32 u32, I32 i32, F32 f32, U64 u64, I64 i64, F64 f64)
        };
        ($ty:expr, $lane:ident, $body:expr, $($variant:ident $rust:ty),*) => {
            match $ty {
                $(Type::$variant => {
                    type $lane = $rust;
                    $body
                })*
            }
        };
    }
    by_type!(from, From => by_type!(to, To => Elementwise.any(|a: From, _| a as To)))
}

pub(super) fn splat<T: Lane>(out: &mut [u8], bits: u64) {
    cast_slice_mut(out).fill(T::from_word(bits));
}

pub(super) fn count_from(out: &mut [u8], start: usize) {
    let out: &mut [u32] = cast_slice_mut(out);
    vectorised(
        #[inline(always)]
        || (start as u32..).zip(out).for_each(|(index, out)| *out = index),
    );
}

pub(super) fn select<T: Lane>(out: &mut [u8], conditions: &[u32], if_true: &[u8], if_false: &[u8]) {
    let sides = cast_slice::<u8, T>(if_true).iter().zip(cast_slice(if_false));
    let lanes = cast_slice_mut::<u8, T>(out).iter_mut().zip(conditions).zip(sides);
    vectorised(
        #[inline(always)]
        || lanes.for_each(|((out, &holds), (&a, &b))| *out = if holds != 0 { a } else { b }),
    );
}

/// Overwrites the lanes where `mask` holds.
pub(super) fn blend<T: Lane>(out: &mut [u8], mask: &[u32], values: &[u8]) {
    let lanes = cast_slice_mut::<u8, T>(out).iter_mut().zip(mask).zip(cast_slice(values));
    vectorised(
        #[inline(always)]
        || lanes.for_each(|((out, &holds), &value)| *out = if holds != 0 { value } else { *out }),
    );
}

/// Lanes that are switched off may hold any index, so one outside `source` reads its last value.
pub(super) fn gather<T: Lane>(
    out: &mut [u8],
    source: &[u8],
    stride: usize,
    indices: impl Iterator<Item = usize>,
) {
    let (out, source) = (cast_slice_mut::<u8, T>(out), cast_slice::<u8, T>(source));
    let Some(last) = source.len().checked_sub(1) else { return out.fill(T::zeroed()) };
    let lanes = out.iter_mut().zip(indices);
    if stride == 1 {
        lanes.for_each(|(out, index)| *out = source[index.min(last)]);
    } else {
        lanes.for_each(|(out, index)| *out = source[index.wrapping_mul(stride).min(last)]);
    }
}

pub(super) fn any_false(conditions: &[u32]) -> bool {
    vectorised(
        #[inline(always)]
        || conditions.iter().fold(1, |all, holds| all & holds) == 0,
    )
}

pub(super) fn any_true(conditions: &[u32]) -> bool {
    vectorised(
        #[inline(always)]
        || conditions.iter().fold(0, |any, holds| any | holds) != 0,
    )
}
