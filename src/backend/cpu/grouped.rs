//! A function whose items form groups, as the features of a ragged array's items do.
//!
//! It is cut in two. The first part has a lane for each group, and works out what the group
//! shares and where its runs start. The second has a lane for each item, and is given the rest.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use smallvec::smallvec;

use super::elements::{Elements, Slices};
use super::loops::{by_size, vectorised};
use super::machine::{Machine, Routine};
use super::memory::{Cells, finish_writes};
use super::{CHUNK, LANES, Run, blocks, piece, spread};
use crate::Result;
use crate::backend::{Builder, Closure, Column};
use crate::ir::{Builtin, Function, Lane, Op, Spread, Type, Value};

/// A body in two parts.
struct Parts {
    /// Gives a value for each argument that `per_item` uses, and then where each of its stores goes.
    per_group: Closure,
    /// Gives the value of each such store, and then the body's own results.
    per_item: Closure,
    /// The arguments that it uses. One with a column is a run of that, and any other is shared.
    args: Vec<(usize, Option<Column>)>,
    outputs: Vec<Column>,
}

/// The largest group that divides `alignment` and has as many accesses in bulk as the smallest, if
/// more than streams are. Otherwise it is one.
fn group_size(function: &Function, alignment: usize) -> usize {
    let in_bulk = |group| {
        function.spreads(group).into_iter().filter(|&spread| spread == Spread::Bulk).count()
    };
    let (most, streams) = (in_bulk(4), function.streams().into_iter().filter(|&is| is).count());
    let fits = |&group: &usize| alignment.is_multiple_of(group) && in_bulk(group as u64) == most;
    [32, 16, 8, 4].into_iter().filter(|_| most > streams).find(fits).unwrap_or(1)
}

fn cut(body: &Closure, group: usize) -> Parts {
    if group == 1 {
        let (per_group, per_item) = (Builder::effect(|_| {}), body.clone());
        return Parts { per_group, per_item, args: Vec::new(), outputs: Vec::new() };
    }
    let (function, spreads) = (&body.function, body.function.spreads(group as u64));
    let is_moved = |k: usize, column: &Column| {
        let is_stream = function.inst(function.insts[k].operands[0]).op == Op::Index;
        spreads[k] == Spread::Bulk && !is_stream && !column.ty.is_packed() && column.stride == 1
    };
    let rename = |operands: &[Value], names: &[Value]| {
        operands.iter().map(|v| names[v.index()]).collect::<Vec<_>>()
    };

    // Each argument and result, with the value of the first part that it needs.
    let (mut args, mut stores) = (Vec::new(), Vec::new());
    let per_item = Builder::build(|b| {
        let (mut names, mut varies, mut results) = (Vec::new(), Vec::<bool>::new(), Vec::new());
        for (k, inst) in function.insts.iter().enumerate() {
            varies.push(inst.op == Op::Index || inst.operands.iter().any(|v| varies[v.index()]));
            let moved =
                inst.op.column().map(|c| &body.columns[c]).filter(|column| is_moved(k, column));
            names.push(match (inst.ty, moved) {
                (Some(ty), _) if moved.is_some() || (spreads[k].is_shared() && varies[k]) => {
                    args.push((
                        moved.map_or(Value(k as u32), |_| inst.operands[0]),
                        moved.cloned(),
                    ));
                    b.arg(ty)
                }
                (None, Some(column)) => {
                    stores.push((inst.operands[0], column.clone()));
                    results.push(names[inst.operands[1].index()]);
                    Value(0)
                }
                _ => b.copy(body, inst, &rename(&inst.operands, &names)),
            });
        }
        [results, rename(&function.results, &names)].concat()
    });
    let args: Vec<_> =
        args.into_iter().enumerate().filter(|&(k, _)| per_item.function.uses(Op::Arg(k))).collect();

    let per_group = Builder::build(|b| {
        let index = b.index();
        let (first, mut names) = (b.apply_const(Builtin::Mul, index, group as u64), Vec::new());
        for (inst, spread) in function.insts.iter().zip(&spreads) {
            let is_copied = inst.op != Op::Index && (spread.is_shared() || *spread == Spread::Run);
            names.push(if is_copied {
                b.copy(body, inst, &rename(&inst.operands, &names))
            } else {
                first
            });
        }
        let needed =
            args.iter().map(|(_, (value, _))| value).chain(stores.iter().map(|(value, _)| value));
        needed.map(|value| names[value.index()]).collect()
    });
    let args = args.into_iter().map(|(k, (_, column))| (k, column)).collect();
    Parts {
        per_group,
        per_item,
        args,
        outputs: stores.into_iter().map(|(_, column)| column).collect(),
    }
}

/// A function that is ready to run in groups, or by items if that is no slower.
pub(super) struct Grouped<'a> {
    pub size: usize,
    pub per_group: Routine<'a>,
    pub per_item: Routine<'a>,
    pub args: Vec<(usize, Option<Column>)>,
    types: Vec<Type>,
    outputs: Vec<Column>,
}

pub(super) struct GroupedMachine<'a> {
    function: &'a Grouped<'a>,
    per_group: Machine<'a>,
    per_item: Machine<'a>,
    lanes: Elements<'a>,
}

/// Evaluates `$body` with the constant `$name` as the size of a group.
macro_rules! by_group {
    ($size:expr, $name:ident => $body:expr) => {
        by_group!($size, $name, $body, 32 16 8 4 1)
    };
    ($size:expr, $name:ident, $body:expr, $($each:literal)*) => {
        match $size {
            $($each => {
                const $name: usize = $each;
                $body
            })*
            _ => unreachable!("a group has one of these sizes"),
        }
    };
}
pub(super) use by_group;

impl Run<'_> {
    /// Runs `body` for the whole groups below `len`, if it is worth it. Returns how many items those are.
    pub(super) fn for_each_group(&self, len: usize, body: &Closure) -> Result<usize> {
        let is_aliased =
            |(column, written): (&Column, bool)| !written && self.primitive.overwrites(column);
        let is_suited = len >= CHUNK && !body.function.may_race && !body.accesses().any(is_aliased);
        if !is_suited || group_size(&body.function, CHUNK) == 1 {
            return Ok(0);
        }
        let body = self.in_groups(body, CHUNK)?;
        let len = len / body.size * body.size;
        spread(
            len.div_ceil(CHUNK),
            || body.machine(),
            |body, chunk| {
                blocks(piece(chunk, CHUNK, len)).for_each(|block| _ = body.run(block));
                finish_writes();
            },
        );
        Ok(len)
    }

    /// For blocks that start and end at multiples of `alignment`.
    pub(super) fn in_groups(&self, function: &Closure, alignment: usize) -> Result<Grouped<'_>> {
        let size = group_size(&function.function, alignment);
        let Parts { per_group, per_item, args, outputs } = cut(function, size);
        let types = args.iter().map(|&(k, _)| per_item.function.args[k]).collect();
        let (per_group, per_item) =
            (self.prepare_own(Cow::Owned(per_group))?, self.prepare_own(Cow::Owned(per_item))?);
        Ok(Grouped { size, per_group, per_item, args, types, outputs })
    }
}

impl<'a> Grouped<'a> {
    pub fn machine(&'a self) -> GroupedMachine<'a> {
        GroupedMachine {
            function: self,
            per_group: self.per_group.machine(LANES / self.size),
            per_item: self.per_item.machine(LANES),
            lanes: Elements::new(&self.types, LANES),
        }
    }
}

impl GroupedMachine<'_> {
    /// Runs the function for a block, and returns its results. [`finish_writes`] must follow any stores.
    pub fn run(&mut self, block: Range<usize>) -> Slices<'_> {
        let Grouped { size, args, outputs, per_item, .. } = self.function;
        let shared = self.per_group.run(block.start / size..block.end / size, &[], &[]);
        for (((ty, lanes), (_, column)), shared) in
            self.lanes.components_mut().zip(args).zip(&shared)
        {
            by_group!(size, GROUP => match column {
                Some(column) => by_size!(ty, T => {
                    Cells::new(column).read_runs::<T, GROUP>(cast_slice(shared), cast_slice_mut(lanes))
                }),
                None => by_size!(ty, T => repeat::<T, GROUP>(cast_slice(shared), cast_slice_mut(lanes))),
            });
        }
        let mut given: Slices<'_> = smallvec![&[][..]; per_item.closure.function.args.len()];
        args.iter().zip(self.lanes.all()).for_each(|(&(k, _), lanes)| given[k] = lanes);
        let mut results = self.per_item.run(block, &[], &given);
        let stored = results.drain(..outputs.len());
        for ((column, starts), values) in outputs.iter().zip(&shared[args.len()..]).zip(stored) {
            // SAFETY: the body does not race, so no other item stores to these places.
            by_group!(size, GROUP => by_size!(column.ty, T => unsafe {
                Cells::new(column).write_runs::<T, GROUP>(cast_slice(starts), cast_slice(values))
            }));
        }
        results
    }
}

fn repeat<T: Lane, const GROUP: usize>(shared: &[T], lanes: &mut [T]) {
    let groups = lanes.as_chunks_mut().0.iter_mut().zip(shared);
    vectorised(
        #[inline(always)]
        || groups.for_each(|(group, &value)| *group = [value; GROUP]),
    );
}
