//! Every kind of scan, untyped, on the one primitive that goes forwards through one segment.

use super::flat::Flat;
use crate::Result;
use crate::backend::{Builder, Closure, Column, Extent, Fold, Monoid, Primitive, ignorer, storer};
use crate::error::SourceLine;
use crate::ir::{Builtin, Op, Place, Type, Value};

/// A scan that has not run yet.
#[derive(Clone)]
pub(crate) struct Scan {
    pub items: Flat,
    pub monoid: Monoid,
    /// Whether each item starts a segment.
    pub heads: Option<Flat>,
    pub is_reverse: bool,
}

impl Scan {
    pub fn new(items: Flat, monoid: Monoid) -> Self {
        Self { items, monoid, heads: None, is_reverse: false }
    }

    /// The types of an output function's arguments: an item's exclusive result, its inclusive
    /// result, the inclusive result of the item that the scan ends at, and the item itself.
    pub fn output_args(&self) -> Vec<Type> {
        self.monoid.types().repeat(4)
    }

    pub fn inclusive(self, at: SourceLine) -> Result<Flat> {
        self.keep(1, at)
    }

    pub fn exclusive(self, at: SourceLine) -> Result<Flat> {
        self.keep(0, at)
    }

    /// Stores one of an output function's arguments, over the items if nothing else holds them.
    fn keep(self, which: usize, at: SourceLine) -> Result<Flat> {
        let own = self.items.own_columns().map(<[Column]>::to_vec);
        let columns = own.map_or_else(|| self.items.allocate(&self.items.types()), Ok)?;
        let output = Builder::effect(|b| {
            let (index, results) = (b.index(), b.args(&self.output_args()));
            b.store_all(&columns, index, &results[which * columns.len()..]);
        });
        self.run(&output, None, at)?;
        Ok(self.items.sibling(&self.items.extent, &columns))
    }

    /// Stores what `function` makes of an output function's arguments.
    pub fn map(&self, function: &Closure, at: SourceLine) -> Result<Flat> {
        let columns = self.items.allocate(&function.function.result_types())?;
        let output = Builder::effect(|b| {
            let (index, results) = (b.index(), b.args(&self.output_args()));
            let values = b.inline(function, Place::Here, &results);
            b.store_all(&columns, index, &values);
        });
        self.run(&output, None, at)?;
        Ok(self.items.sibling(&self.items.extent, &columns))
    }

    /// Runs `output` for each item, and stores the last inclusive result in `total`.
    pub fn run(&self, output: &Closure, total: Option<&[Column]>, at: SourceLine) -> Result<()> {
        let width = self.monoid.types().len();
        let [needs_last, needs_item] = [2, 3].map(|which| {
            output
                .function
                .insts
                .iter()
                .any(|inst| matches!(inst.op, Op::Arg(k) if k / width == which))
        });
        let (mut input, monoid) = self.forwards(at)?;
        let types = monoid.types();
        let has_floats = types.iter().any(|ty| ty.is_float());
        if needs_last && !has_floats {
            // The two passes must see the very same items.
            input = input.settled(at)?;
        }
        let last = needs_last.then(|| input.reduce(monoid.clone(), None, at)).transpose()?;
        let emit_last = |b: &mut Builder| {
            let first = b.word(0);
            last.as_ref().map(|last| last.emit_at(b, first))
        };

        let output = Builder::effect(|b| {
            let (before, mut after) = (b.args(&types), b.args(&types));
            let mut exclusive = before[..width].to_vec();
            if self.heads.is_some() {
                let (is_head, identity) =
                    (b.lt(before[width], after[width]), self.monoid.emit_identity(b));
                exclusive = b.select_all(is_head, &identity, &exclusive);
            }
            let last = emit_last(b);
            if let Some(last) = last.as_ref().filter(|_| has_floats) {
                // The two passes round differently, and must not disagree.
                let is_last = self.items.is_last(b);
                after = b.select_all(is_last, last, &after);
            }
            let (index, inclusive) = (self.index(b), &after[..width]);
            let item = needs_item.then(|| self.items.emit_at(b, index));
            let [last, item] =
                [&last, &item].map(|used| used.as_ref().map_or(inclusive, |v| &v[..width]));
            b.inline(output, Place::Index(index), &[&exclusive, inclusive, last, item].concat());
        });
        let total = total.map_or_else(
            || ignorer(&types),
            |total| {
                Builder::effect(|b| {
                    let (index, own) = (b.index(), b.args(&types));
                    let last = emit_last(b).unwrap_or(own);
                    b.store_all(total, index, &last);
                })
            },
        );
        let fold = Fold { input: input.input(), monoid, output };
        self.items.device.run(Primitive::Scan(self.items.extent.clone(), fold, total), at)
    }

    /// The item that the primitive's own stands for.
    fn index(&self, b: &mut Builder) -> Value {
        if self.is_reverse { self.items.mirrored_index(b) } else { b.index() }
    }

    /// The items in the order of the scan, each with any flag that restarts it, and their monoid.
    fn forwards(&self, at: SourceLine) -> Result<(Flat, Monoid)> {
        let monoid = if self.is_reverse { self.monoid.flipped() } else { self.monoid.clone() };
        let input = Flat::tabulate(&self.items.device, self.items.extent.clone(), at, |b| {
            let index = self.index(b);
            let mut item = self.items.emit_at(b, index);
            item.extend(self.heads.as_ref().map(|heads| {
                // Going backwards, the scan restarts just before a head. Its first flag is moot.
                let head = if self.is_reverse { heads.next_index(b, index) } else { index };
                let is_head = heads.emit_at(b, head)[0];
                b.cast(is_head, Type::U32)
            }));
            item
        })?;
        Ok((input, if self.heads.is_some() { monoid.restarting(Type::U32) } else { monoid }))
    }
}

impl Flat {
    /// The index after `index`, unless that is the last.
    pub fn next_index(&self, b: &mut Builder, index: Value) -> Value {
        let (next, len) = (b.next(index), self.extent.emit(b));
        let last = b.previous(len);
        b.min(next, last)
    }

    /// Counts the items for which `flag` holds, and has `output` see the running count just before
    /// and just after each item. Returns the whole count.
    pub fn count_flags(
        &self,
        flag: impl FnOnce(&mut Builder) -> Value,
        output: impl FnOnce(&mut Builder, Value, Value),
        at: SourceLine,
    ) -> Result<Extent> {
        let count = self.device.backend().count()?;
        let input = Builder::build(|b| {
            let flag = flag(b);
            vec![b.cast(flag, Type::U32)]
        });
        let output = Builder::effect(|b| {
            let (before, after) = (b.arg(Type::U32), b.arg(Type::U32));
            output(b, before, after);
        });
        let fold = Fold { input, monoid: Monoid::from_zero(Builtin::Add, Type::U32), output };
        let total = storer(std::slice::from_ref(&count), 1);
        self.device.run(Primitive::Scan(self.extent.clone(), fold, total), at)?;
        Ok(Extent { capacity: self.extent.capacity, count: Some(count) })
    }
}
