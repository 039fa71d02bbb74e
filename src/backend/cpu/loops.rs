//! The loops that run one instruction over a block of lanes.
//!
//! Each is plain Rust that the compiler vectorises, compiled once for the baseline instruction set
//! and once for the widest, and chosen when it runs. Lanes travel as bytes between loops.

use std::sync::LazyLock;

use bytemuck::{cast_slice, cast_slice_mut};
use half::f16;

use crate::ir::{Lane, Meaning, Stored, Type};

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

/// Evaluates `$body` with `$stored` as a type that moves values of `$ty` between columns and lanes.
macro_rules! by_storage {
    ($ty:expr, $stored:ident => $body:expr) => {
        by_storage!($ty, $stored, $body, Bool | U8: u8, I8: i8, U16: u16, I16: i16, F16: half::f16,
            U32 | I32 | F32: u32, U64 | I64 | F64: u64)
    };
    ($ty:expr, $stored:ident, $body:expr, $($($variant:ident)|+: $rust:ty),*) => {
        match $ty {
            $($($crate::ir::Type::$variant)|+ => {
                type $stored = $rust;
                $body
            })*
        }
    };
}
pub(crate) use by_storage;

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

    fn mostly(
        self,
        fast: impl Fn(f32) -> f32 + Copy + Send + Sync + 'static,
        exact: fn(f32) -> f32,
    ) -> Loop {
        let first = self.any(
            #[inline(always)]
            move |a, _| fast(a),
        );
        Box::new(move |out, a, b| {
            first(out, a, b);
            let out: &mut [f32] = cast_slice_mut(out);
            if out.iter().fold(false, |any, own| any | own.is_nan()) {
                out.iter_mut()
                    .zip(cast_slice(a))
                    .filter(|(own, _)| own.is_nan())
                    .for_each(|(own, &a)| *own = exact(a));
            }
        })
    }
}

pub(super) fn cast(from: Type, to: Type) -> Loop {
    macro_rules! by_type {
        ($ty:expr, $lane:ident => $body:expr) => {
            by_type!($ty, $lane, $body, I32 i32, F32 f32, U64 u64, I64 i64, F64 f64)
        };
        ($ty:expr, $lane:ident, $body:expr, $($variant:ident $rust:ty),*) => {
            match $ty.lane() {
                $(Type::$variant => {
                    type $lane = $rust;
                    $body
                })*
                _ => {
                    type $lane = u32;
                    $body
                }
            }
        };
    }
    if to.is_packed() {
        return by_storage!(to, S => Box::new(confine::<S>));
    }
    by_type!(from, From => by_type!(to, To => Elementwise.any(|a: From, _| a as To)))
}

pub(super) fn bitcast(from: Type, to: Type) -> Loop {
    match (from, to) {
        (Type::F16, _) => Elementwise.any(|a, _| f16::narrow(a).to_bits().widen()),
        (_, Type::F16) => Elementwise.any(|a, _| f16::from_bits(u16::narrow(a)).widen()),
        _ => Box::new(|out, a, _| out.copy_from_slice(a)),
    }
}

pub(super) fn widen<S: Stored>(out: &mut [u8], stored: &[u8]) {
    vectorised(
        #[inline(always)]
        || S::widen_all(cast_slice(stored), cast_slice_mut(out)),
    );
}

pub(super) fn narrow<S: Stored>(out: &mut [u8], lanes: &[u8]) {
    vectorised(
        #[inline(always)]
        || S::narrow_all(cast_slice(lanes), cast_slice_mut(out)),
    );
}

/// Wraps or rounds lanes to what a column could store.
fn confine<S: Stored>(out: &mut [u8], lanes: &[u8], _: &[u8]) {
    let mut stored = [S::zeroed(); 256];
    for (out, lanes) in out.chunks_mut(4 * 256).zip(lanes.chunks(4 * 256)) {
        let stored = cast_slice_mut(&mut stored[..lanes.len() / 4]);
        narrow::<S>(stored, lanes);
        widen::<S>(out, stored);
    }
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
    #[inline(always)]
    fn each<T: Lane>(out: &mut [T], conditions: &[u32], if_true: &[T], if_false: &[T]) {
        for ((out, &holds), (&a, &b)) in
            out.iter_mut().zip(conditions).zip(if_true.iter().zip(if_false))
        {
            *out = choose(holds, a, b);
        }
    }
    vectorised(
        #[inline(always)]
        || each::<T>(cast_slice_mut(out), conditions, cast_slice(if_true), cast_slice(if_false)),
    );
}

/// Overwrites the lanes where `mask` holds.
pub(super) fn blend<T: Lane>(out: &mut [u8], mask: &[u32], values: &[u8]) {
    #[inline(always)]
    fn each<T: Lane>(out: &mut [T], mask: &[u32], values: &[T]) {
        for ((out, &holds), &value) in out.iter_mut().zip(mask).zip(values) {
            *out = choose(holds, value, *out);
        }
    }
    vectorised(
        #[inline(always)]
        || each::<T>(cast_slice_mut(out), mask, cast_slice(values)),
    );
}

/// By bits, since a compiler turns an `if` between two loads into a branch.
#[inline(always)]
fn choose<T: Lane>(holds: u32, if_true: T, if_false: T) -> T {
    T::blend(T::from_word(u64::from(holds).wrapping_neg()), if_true, if_false)
}

/// Whether the lanes that are switched on store to adjacent places from the first index.
pub(super) fn is_compaction(indices: &[u32], mask: &[u32]) -> bool {
    let Some(later) = indices.get(1..) else { return false };
    vectorised(
        #[inline(always)]
        || {
            let steps = indices.iter().zip(mask).zip(later);
            steps.fold(0, |gaps, ((index, on), next)| gaps | (index.wrapping_add(*on) ^ next)) == 0
        },
    )
}

/// Moves the values where `mask` holds to the front of `out`, and returns how many there are.
pub(super) fn compress(values: &[u32], mask: &[u32], out: &mut [u32]) -> usize {
    let (done, kept) = super::avx2::compress(values, mask, out);
    values[done..].iter().zip(&mask[done..]).fold(kept, |kept, (&value, &on)| {
        out[kept] = value;
        kept + (on & 1) as usize
    })
}

/// Reads each lane's own local from an array. Lanes that are switched off may hold any index.
pub(super) fn get_local<T: Lane>(out: &mut [u8], locals: &[u8], pitch: usize, indices: &[u32]) {
    let locals = cast_slice::<u8, T>(locals);
    for (lane, (out, &index)) in cast_slice_mut(out).iter_mut().zip(indices).enumerate() {
        *out = locals.get(index as usize * pitch + lane).copied().unwrap_or(T::zeroed());
    }
}

pub(super) fn set_local<T: Lane>(
    locals: &mut [u8],
    pitch: usize,
    indices: &[u32],
    values: &[u8],
    mask: Option<&[u32]>,
) {
    let (locals, values) = (cast_slice_mut::<u8, T>(locals), cast_slice(values));
    for lane in active(indices.len(), mask) {
        if let Some(local) = locals.get_mut(indices[lane] as usize * pitch + lane) {
            *local = values[lane];
        }
    }
}

/// The lanes that are switched on.
pub(super) fn active(lanes: usize, mask: Option<&[u32]>) -> impl Iterator<Item = usize> {
    (0..lanes).filter(move |&lane| mask.is_none_or(|mask| mask[lane] != 0))
}

/// Writes `f` of each lane of `out` and of `other`, which are masks or indices.
pub(super) fn update(out: &mut [u32], other: &[u32], f: impl Fn(u32, u32) -> u32) {
    vectorised(
        #[inline(always)]
        || out.iter_mut().zip(other).for_each(|(out, &other)| *out = f(*out, other)),
    );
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
