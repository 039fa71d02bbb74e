//! Loops for sums of floats times floats that are gathered, which is a sparse matrix times a vector
//! or a dense matrix. The interpreter takes twice as long or more, since it waits for each load in turn.

use std::ops::{Add, Mul, Range};

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::grouped::{Grouped, by_group};
use super::loops::vectorised;
use super::machine::Machine;
use super::wide::Rows;
use super::{Run, values};
use crate::backend::{Column, Fold, Monoid};
use crate::ir::{Builtin, Lane, Op, Type, Value};

/// The most terms that are added one after another.
const SERIAL_RUN: usize = 32;

/// The row sums of `values[i] * table[indices[i]]`.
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
        let (values, indices, table) = (whole(values)?, whole(stream(index)?.0)?, whole(table)?);
        (is_float_sum(&fold.monoid) && !function.uses(Op::Check)).then(|| GatheredDot {
            ty,
            values,
            indices: cast_slice(indices),
            table,
        })
    }
}

impl GatheredDot<'_> {
    /// Whether few of these rows differ in length from the one before, for their number of `items`.
    /// Each that does is a branch that the processor gets wrong, which the interpreter has none of.
    pub fn suits(&self, items: usize, ends: &[u32]) -> bool {
        let from = |first: usize| ends.get(first..).unwrap_or_default();
        let triples = ends.iter().zip(from(1)).zip(from(2));
        let changes =
            triples.map(|((a, b), c)| u32::from(b.wrapping_sub(*a) != c.wrapping_sub(*b)));
        vectorised(
            #[inline(always)]
            || changes.sum::<u32>(),
        ) as usize
            <= items / 24
    }

    /// Writes the total of each row that ends among `items`, and returns the bits of that of the rest.
    pub fn rows(&self, items: Range<usize>, ends: &[u32], out: &mut [u8]) -> u64 {
        match self.ty {
            Type::F32 => self.each::<f32>(items, ends, cast_slice_mut(out)),
            _ => self.each::<f64>(items, ends, cast_slice_mut(out)),
        }
    }

    fn each<T: Float>(&self, items: Range<usize>, ends: &[u32], out: &mut [T]) -> u64 {
        let (values, table) = (cast_slice::<u8, T>(self.values), cast_slice(self.table));
        let (mut values, mut indices, mut start) =
            (&values[items.clone()], &self.indices[items.clone()], items.start);
        for (out, &end) in out.iter_mut().zip(ends) {
            let len = end as usize - std::mem::replace(&mut start, end as usize);
            *out = dot(&values[..len], &indices[..len], table);
            (values, indices) = (&values[len..], &indices[len..]);
        }
        dot(values, indices, table).to_word()
    }
}

/// Terms that are a factor, which a group of them shares, times a run of a table.
pub(super) struct ScaledRuns<'a> {
    ty: Type,
    size: usize,
    /// Which of what a group works out is its factor. The other is where its run starts.
    factor: usize,
    table: &'a [u8],
}

impl<'a> ScaledRuns<'a> {
    /// `terms` as those, if they are, and are summed.
    pub fn of(terms: &'a Grouped<'_>, monoid: &Monoid) -> Option<Self> {
        let (factor, table) = match &terms.args[..] {
            [(_, None), (_, Some(table))] => (0, table),
            [(_, Some(table)), (_, None)] => (1, table),
            _ => return None,
        };
        let function = &terms.per_item.closure.function;
        let product = function.inst(function.results[0]);
        let is_arg = |&value: &Value| matches!(function.inst(value).op, Op::Arg(_));
        let is_product =
            product.op == Op::Apply(Builtin::Mul) && product.operands.iter().all(is_arg);
        let table = values(table, table.room() as usize);
        (is_float_sum(monoid) && is_product && !function.uses(Op::Check)).then(|| Self {
            ty: monoid.types()[0],
            size: terms.size,
            factor,
            table,
        })
    }

    /// Adds the terms of `rows` to `out`, given a machine for what their groups share.
    pub fn absorb(&self, shared: &mut Machine<'_>, rows: Rows<'_>, out: &mut [u8]) {
        let terms = rows.terms();
        let shared = shared.run(terms.start / self.size..terms.end / self.size, &[], &[]);
        let (factors, starts) = (shared[self.factor], cast_slice(shared[1 - self.factor]));
        by_group!(self.size, N => match self.ty {
            Type::F32 => self.each::<f32, N>(cast_slice(factors), starts, rows, cast_slice_mut(out)),
            _ => self.each::<f64, N>(cast_slice(factors), starts, rows, cast_slice_mut(out)),
        });
    }

    fn each<T: Float, const N: usize>(
        &self,
        factors: &[T],
        starts: &[u32],
        rows: Rows<'_>,
        out: &mut [T],
    ) {
        let table: &[T] = cast_slice(self.table);
        vectorised(
            #[inline(always)]
            || {
                rows.absorb(
                    out,
                    #[inline(always)]
                    |totals: &mut [T; N], tile| {
                        let run =
                            table.get(starts[tile] as usize..).and_then(<[T]>::first_chunk::<N>);
                        if let (Some(run), factor) = (run, factors[tile]) {
                            *totals = std::array::from_fn(|k| totals[k] + factor * run[k]);
                        }
                    },
                )
            },
        );
    }
}

fn is_float_sum(monoid: &Monoid) -> bool {
    let is_sum = monoid.builtins().is_some_and(|builtins| builtins[..] == [Builtin::Add]);
    is_sum && matches!(monoid.types()[0], Type::F32 | Type::F64)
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
