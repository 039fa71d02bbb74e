//! A `for_each` whose items form groups, as the features of a ragged array's items do.
//!
//! Its body is cut in two. The first part has a lane for each group, and works out what the group
//! shares and where its runs start. The second has a lane for each item, and is given the rest.

use bytemuck::{cast_slice, cast_slice_mut};

use super::elements::Elements;
use super::loops::by_size;
use super::memory::{Cells, finish_writes};
use super::{CHUNK, LANES, Run, blocks, piece, spread};
use crate::Result;
use crate::backend::{Builder, Closure, Column};
use crate::ir::{Builtin, Function, Lane, Op, Spread, Type, Value};

/// A body in two parts.
struct Parts {
    /// Gives a value for each argument that `per_item` uses, and then where each of its results goes.
    per_group: Closure,
    per_item: Closure,
    /// The arguments that it uses. One with a column is a run of that, and any other is shared.
    args: Vec<(usize, Option<Column>)>,
    outputs: Vec<Column>,
}

/// The largest group in which as many accesses are in bulk as in the smallest, if more than streams are.
fn group_size(function: &Function) -> Option<usize> {
    let in_bulk = |group| {
        function.spreads(group).into_iter().filter(|&spread| spread == Spread::Bulk).count()
    };
    let (most, streams) = (in_bulk(4), function.streams().into_iter().filter(|&is| is).count());
    [16, 8, 4].into_iter().find(|&group| most > streams && in_bulk(group as u64) == most)
}

fn cut(body: &Closure, group: usize) -> Parts {
    let (function, spreads) = (&body.function, body.function.spreads(group as u64));
    let is_moved = |k: usize, column: &Column| {
        let is_stream = function.inst(function.insts[k].operands[0]).op == Op::Index;
        spreads[k] == Spread::Bulk && !is_stream && column.ty.size() == 4 && column.stride == 1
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
        results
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

impl Run<'_> {
    /// Runs `body` for the whole groups below `len`, if it is worth it. Returns how many items those are.
    pub(super) fn for_each_group(&self, len: usize, body: &Closure) -> Result<usize> {
        let is_aliased =
            |(column, written): (&Column, bool)| !written && self.primitive.overwrites(column);
        let is_suited = len >= CHUNK && !body.function.may_race && !body.accesses().any(is_aliased);
        match is_suited.then(|| group_size(&body.function)).flatten() {
            Some(16) => self.in_groups::<16>(len, body),
            Some(8) => self.in_groups::<8>(len, body),
            Some(_) => self.in_groups::<4>(len, body),
            None => Ok(0),
        }
    }

    fn in_groups<const GROUP: usize>(&self, len: usize, body: &Closure) -> Result<usize> {
        let (Parts { per_group, per_item, args, outputs }, len) =
            (&cut(body, GROUP), len / GROUP * GROUP);
        let (types, per_group, per_item) =
            (&per_item.function.args, self.prepare(per_group)?, self.prepare(per_item)?);
        let used: Vec<Type> = args.iter().map(|&(k, _)| types[k]).collect();
        let state = || {
            (per_group.machine(LANES / GROUP), per_item.machine(LANES), Elements::new(&used, LANES))
        };
        spread(len.div_ceil(CHUNK), state, |(per_group, per_item, lanes), chunk| {
            for block in blocks(piece(chunk, CHUNK, len)) {
                let shared = per_group.run(block.start / GROUP..block.end / GROUP, &[], &[]);
                for (((ty, lanes), (_, column)), shared) in
                    lanes.components_mut().zip(args).zip(&shared)
                {
                    match column {
                        Some(column) => Cells::new(column)
                            .read_runs::<GROUP>(cast_slice(shared), cast_slice_mut(lanes)),
                        None => {
                            by_size!(ty, T => repeat::<T, GROUP>(cast_slice(shared), cast_slice_mut(lanes)))
                        }
                    }
                }
                let mut given = vec![&[][..]; types.len()];
                args.iter().zip(lanes.all()).for_each(|(&(k, _), lanes)| given[k] = lanes);
                let results = per_item.run(block, &[], &given);
                for ((column, starts), values) in
                    outputs.iter().zip(&shared[args.len()..]).zip(results)
                {
                    // SAFETY: the body does not race, so no other item stores to these places.
                    unsafe {
                        Cells::new(column)
                            .write_runs::<GROUP>(cast_slice(starts), cast_slice(values))
                    };
                }
            }
            finish_writes();
        });
        Ok(len)
    }
}

fn repeat<T: Lane, const GROUP: usize>(shared: &[T], lanes: &mut [T]) {
    lanes
        .as_chunks_mut()
        .0
        .iter_mut()
        .zip(shared)
        .for_each(|(group, &value)| *group = [value; GROUP]);
}
