//! The loops that make one atomic update for each lane of a block.

use bytemuck::{cast_slice, cast_slice_mut};

use super::loops::{active, by_size};
use super::memory::Cells;
use crate::ir::{Lane, Meaning, Type, Update};

/// The operands of an atomic step.
pub(super) struct Operands<'a> {
    pub cells: Cells<'a>,
    pub mask: Option<&'a [u32]>,
    pub indices: &'a [u32],
    pub values: &'a [u8],
    pub expected: &'a [u8],
}

/// Makes the updates, and writes what each found.
pub(super) type Updater = Box<dyn Fn(&mut [u8], Operands<'_>) + Send + Sync>;

pub(super) fn updater(update: Update, ty: Type) -> Option<Updater> {
    match update {
        Update::Exchange => Some(by_size!(ty, T => each::<T>(|_, value, _| value))),
        Update::CompareExchange => Some(by_size!(ty, T => each::<T>(|old, value, expected| {
            if old == expected { value } else { old }
        }))),
        Update::Apply(builtin) => builtin.meaning(ty, Atomically)?,
    }
}

/// `change` makes the new value from the old one, the operand and the expected value.
fn each<T: Lane>(change: impl Fn(T, T, T) -> T + Send + Sync + 'static) -> Updater {
    Box::new(move |old, Operands { cells, mask, indices, values, expected }| {
        let (old, values, expected) =
            (cast_slice_mut(old), cast_slice(values), cast_slice(expected));
        for lane in active(indices.len(), mask) {
            let change = |old| change(old, values[lane], expected[lane]);
            old[lane] = cells.update::<T>(indices[lane] as usize, change);
        }
    })
}

/// Compiles a builtin to an [`Updater`], if it is commutative.
struct Atomically;

impl Meaning for Atomically {
    type Output = Option<Updater>;

    fn any<A: Lane, R: Lane>(
        self,
        _: impl Fn(A, A) -> R + Copy + Send + Sync + 'static,
    ) -> Self::Output {
        None
    }

    fn commutative<A: Lane>(
        self,
        f: impl Fn(A, A) -> A + Copy + Send + Sync + 'static,
    ) -> Self::Output {
        Some(each(move |old, value, _| f(old, value)))
    }
}
