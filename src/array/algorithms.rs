//! The algorithms on flat arrays, untyped, each a few lines on top of a primitive.

use super::flat::{Flat, Items};
use crate::Result;
use crate::backend::{
    Allocate, Builder, Closure, Column, Extent, Fold, Monoid, Primitive, Sort, storer,
};
use crate::error::SourceLine;
use crate::ir::{Builtin, Place, Type, Value};

impl Flat {
    /// The total, as an array of one item.
    pub fn reduce(&self, monoid: Monoid, at: SourceLine) -> Result<Self> {
        let columns = self.device.backend().columns(&monoid.types(), 1)?;
        let fold = Fold { input: self.input(), monoid, output: storer(&columns, 1) };
        self.device.run(Primitive::Reduce(self.extent.clone(), fold), at)?;
        Ok(Self::stored(&self.device, Extent::exactly(1), &columns))
    }

    /// What `function` makes of each item's exclusive and inclusive prefixes.
    pub fn scan(&self, monoid: Monoid, function: &Closure, at: SourceLine) -> Result<Self> {
        let columns = self.allocate(&function.function.result_types())?;
        let output = Builder::effect(|b| {
            let (index, prefixes) = (b.index(), b.args(&function.function.args));
            let values = b.inline(function, Place::Here, &prefixes);
            b.store_all(&columns, index, &values);
        });
        self.device.run(
            Primitive::Scan(self.extent.clone(), Fold { input: self.input(), monoid, output }),
            at,
        )?;
        Ok(Self::stored(&self.device, self.extent.clone(), &columns))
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
            let (is_last, first) = (self.is_last(b), b.constant(Type::U32, 0));
            b.when(is_last, |b| b.store(&count, first, after));
        });
        let monoid = Monoid::from_zero(Builtin::Add, Type::U32);
        self.device
            .run(Primitive::Scan(self.extent.clone(), Fold { input, monoid, output }), at)?;
        Ok(Extent { capacity: self.extent.capacity, count: Some(count) })
    }

    /// Whether the kernel's own item is this array's last.
    pub fn is_last(&self, b: &mut Builder) -> Value {
        let (index, len) = (b.index(), self.extent.emit(b));
        let last = b.apply_const(Builtin::Sub, len, 1);
        b.apply(Builtin::Eq, &[index, last])
    }

    /// The items for which `keep` returns true, in order.
    pub fn filter(&self, keep: &Closure, at: SourceLine) -> Result<Self> {
        let columns = self.allocate(&self.types())?;
        let output = |b: &mut Builder, before, after| {
            let (item, is_kept) = (self.emit(b), b.apply(Builtin::Lt, &[before, after]));
            b.when(is_kept, |b| b.store_all(&columns, before, &item));
        };
        let extent = self.count_flags(|b| b.inline(keep, Place::Here, &[])[0], output, at)?;
        Ok(Self::stored(&self.device, extent, &columns))
    }

    /// The items in the order of the `bits`-bit keys that `key` gives them, as for [`Sort`].
    pub fn sort_by_words(
        &self,
        bits: u32,
        key: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>,
        at: SourceLine,
    ) -> Result<Vec<Column>> {
        let types = self.types();
        let output = self.allocate(&types)?;
        let key = Builder::build(|b| {
            let element = b.args(&types);
            key(b, &element)
        });
        let sort = Sort { input: self.input(), key, bits, output: output.clone() };
        self.device.run(Primitive::Sort(self.extent.clone(), sort), at)?;
        Ok(output)
    }

    /// The items in the order of their first `keys` components, the first of those the most significant.
    pub fn sort(&self, keys: usize, at: SourceLine) -> Result<Self> {
        let bits = self.types()[..keys].iter().map(|ty| ty.bits()).sum();
        let key = |b: &mut Builder, element: &[Value]| ordered_words(b, &element[..keys]);
        Ok(Self::stored(&self.device, self.extent.clone(), &self.sort_by_words(bits, key, at)?))
    }

    /// The first `count` components of each item, and the rest.
    pub fn unzip(&self, count: usize) -> [Self; 2] {
        [0..count, count..self.types().len()].map(|components| {
            let items = match &self.items {
                Items::Stored(columns) => Items::Stored(columns[components].into()),
                Items::Lazy(_) => {
                    Items::Lazy(Builder::build(|b| self.emit(b)[components].to_vec()))
                }
            };
            Self { items, ..self.clone() }
        })
    }
}

/// Words, the least significant first, that order as one unsigned number as `values` do together.
fn ordered_words(b: &mut Builder, values: &[Value]) -> Vec<Value> {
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
