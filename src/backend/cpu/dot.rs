//! One loop for the row sums of `values[i] * table[indices[i]]`, which is a sparse matrix times a
//! vector. The interpreter takes twice as long, since it waits for each stream in turn.

use std::ops::{Add, Mul, Range};

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{Run, values};
use crate::backend::{Column, Fold};
use crate::ir::{Builtin, Lane, Op, Type, Value};

/// The most terms that are added one after another.
const SERIAL_RUN: usize = 32;

pub(super) struct GatheredDot<'a> {
    ty: Type,
    values: &'a [u8],
    indices: &'a [u32],
    table: &'a [u8],
}

impl Run<'_> {
    /// `fold` as such a loop, if it is one, on floats.
    pub(super) fn as_gathered_dot<'a>(&self, fold: &'a Fold) -> Option<GatheredDot<'a>> {
        let function = &fold.input.function;
        let load =
            |value: Value| match (function.inst(value).op, &function.inst(value).operands[..]) {
                (Op::Load(column), &[index]) => Some((&fold.input.columns[column], index)),
                _ => None,
            };
        let stream = |value| load(value).filter(|&(_, index)| function.inst(index).op == Op::Index);
        let whole = |column: &'a Column| {
            let is_plain = column.stride == 1 && !self.primitive.overwrites(column);
            is_plain.then(|| values(column, column.room() as usize))
        };

        let &[product] = &function.results[..] else { return None };
        let (inst, ty) = (function.inst(product), function.type_of(product));
        let (Op::Apply(Builtin::Mul), &[a, b]) = (inst.op, &inst.operands[..]) else { return None };
        let ((values, _), (table, index)) = (stream(a)?, load(b)?);
        let is_sum = fold.monoid.builtins()?[..] == [Builtin::Add];
        let (values, indices, table) = (whole(values)?, whole(stream(index)?.0)?, whole(table)?);
        (is_sum && matches!(ty, Type::F32 | Type::F64) && !function.uses(Op::Check))
            .then(|| GatheredDot { ty, values, indices: cast_slice(indices), table })
    }
}

impl GatheredDot<'_> {
    /// Writes the total of each row that ends among `items`, and returns the bits of that of the rest.
    pub fn rows(&self, items: Range<usize>, ends: &[u32], out: &mut [u8]) -> u64 {
        match self.ty {
            Type::F32 => self.each::<f32>(items, ends, cast_slice_mut(out)),
            _ => self.each::<f64>(items, ends, cast_slice_mut(out)),
        }
    }

    fn each<T: Float>(&self, items: Range<usize>, ends: &[u32], out: &mut [T]) -> u64 {
        let (values, table, mut start) =
            (cast_slice(self.values), cast_slice(self.table), items.start);
        let mut total = |end: usize| {
            let row = std::mem::replace(&mut start, end)..end;
            dot::<T>(&values[row.clone()], &self.indices[row], table)
        };
        out.iter_mut().zip(ends).for_each(|(out, &end)| *out = total(end as usize));
        total(items.end).to_word()
    }
}

trait Float: Lane + Pod + Add<Output = Self> + Mul<Output = Self> {}
impl Float for f32 {}
impl Float for f64 {}

#[inline(always)]
fn dot<T: Float>(values: &[T], indices: &[u32], table: &[T]) -> T {
    if values.len() > SERIAL_RUN {
        return halves(values, indices, table);
    }
    let term =
        |value: T, index: u32| value * table.get(index as usize).copied().unwrap_or(T::zeroed());
    // Two at a time, which leaves a short row little to do besides its terms.
    let ((pairs, last), (places, last_place)) = (values.as_chunks(), indices.as_chunks());
    let mut sum = last.iter().zip(last_place).next().map_or(T::zeroed(), |(&v, &i)| term(v, i));
    for (&[a, b], &[i, j]) in pairs.iter().zip(places) {
        sum = sum + (term(a, i) + term(b, j));
    }
    sum
}

#[inline(never)]
fn halves<T: Float>(values: &[T], indices: &[u32], table: &[T]) -> T {
    // Whole runs keep the loop's length predictable.
    let half = (values.len() / 2).next_multiple_of(SERIAL_RUN);
    dot(&values[..half], &indices[..half], table) + dot(&values[half..], &indices[half..], table)
}
