//! The untyped core of every array: a length, and items that are either stored or a function.
//!
//! A lazy step inlines the functions of its inputs into one of its own. A function that outgrows a
//! kernel is run at once, so a chain of any length costs linear time and builds no deep structure.

use std::ops::Range;
use std::sync::Arc;

use crate::backend::{
    Allocate, Buffer, Builder, Closure, Column, Decode, Extent, Pending, Primitive, Segments,
    loader,
};
use crate::error::SourceLine;
use crate::ir::{Builtin, Inst, Op, Place, Type, Value};
use crate::{Device, Error, Result};

/// The most instructions that stay lazy, beyond four times those of the longest step among them.
const LAZY_LIMIT: usize = 256;

#[derive(Clone)]
pub(crate) struct Flat {
    pub device: Device,
    pub extent: Extent,
    pub items: Items,
    /// The rows that the items are in, if they are those of a ragged array.
    pub segments: Option<Segments>,
}

#[derive(Clone)]
pub(crate) enum Items {
    Stored(Arc<[Column]>),
    Lazy(Closure),
}

impl Flat {
    pub fn stored(device: &Device, extent: Extent, columns: &[Column]) -> Self {
        Self {
            device: device.clone(),
            extent,
            items: Items::Stored(columns.into()),
            segments: None,
        }
    }

    /// The lazy array of what `item` builds for each index.
    pub fn tabulate(
        device: &Device,
        extent: Extent,
        at: SourceLine,
        item: impl FnOnce(&mut Builder) -> Vec<Value>,
    ) -> Result<Self> {
        Self::stored(device, extent, &[]).with_items(Builder::build(item), at)
    }

    /// Some stored items on the same device.
    pub fn sibling(&self, extent: &Extent, columns: &[Column]) -> Self {
        Self::stored(&self.device, extent.clone(), columns)
    }

    /// An array of the same length and rows, whose items are the results of `function`.
    pub fn with_items(&self, function: Closure, at: SourceLine) -> Result<Self> {
        let is_large = function.function.insts.len() > LAZY_LIMIT + 4 * function.longest_step;
        let lazy = Self { items: Items::Lazy(function), ..self.clone() };
        if is_large { lazy.collect(at) } else { Ok(lazy) }
    }

    pub fn types(&self) -> Vec<Type> {
        match &self.items {
            Items::Stored(columns) => columns.iter().map(|column| column.ty).collect(),
            Items::Lazy(closure) => closure.function.result_types(),
        }
    }

    /// The item at `index`, in a kernel.
    pub fn emit_at(&self, b: &mut Builder, index: Value) -> Vec<Value> {
        self.emit_if(b, None, index, None)
    }

    /// The item at `index` where any `condition` holds. Elsewhere it means nothing, and cannot
    /// fault. Its `row` is needed if it has one that is not the kernel's own.
    pub fn emit_if(
        &self,
        b: &mut Builder,
        condition: Option<Value>,
        index: Value,
        row: Option<Value>,
    ) -> Vec<Value> {
        let emit = |b: &mut Builder, index| match &self.items {
            Items::Stored(columns) => b.load_all(columns, index),
            Items::Lazy(closure) => b.inline(
                closure,
                row.map_or(Place::Index(index), |row| Place::InRow(index, row)),
                &[],
            ),
        };
        if condition.is_none() {
            return emit(b, index);
        }
        let needs_an_item = |inst: &Inst| {
            matches!(inst.op, Op::Check | Op::Array(_) | Op::Call(_) | Op::Loop | Op::Row)
        };
        if matches!(&self.items, Items::Lazy(closure) if closure.function.any(&needs_an_item)) {
            return b.guarded(condition, &self.types(), |b| emit(b, index));
        }
        let index = b.index_or_zero(condition, index);
        emit(b, index)
    }

    /// The kernel's own item.
    pub fn emit(&self, b: &mut Builder) -> Vec<Value> {
        let index = b.index();
        self.emit_at(b, index)
    }

    /// The items as a primitive's input function.
    pub fn input(&self) -> Closure {
        match &self.items {
            Items::Stored(columns) => loader(columns),
            Items::Lazy(closure) => closure.clone(),
        }
    }

    pub fn is_lazy(&self) -> bool {
        matches!(self.items, Items::Lazy(_))
    }

    /// Whether only a segmented primitive can evaluate the items.
    pub fn needs_rows(&self) -> bool {
        matches!(&self.items, Items::Lazy(closure) if closure.function.uses(Op::Row))
    }

    /// Uninitialised columns for as many items, of these types.
    pub fn allocate(&self, types: &[Type]) -> Result<Vec<Column>> {
        self.device.backend().columns(types, self.extent.capacity)
    }

    /// Evaluates the items into `columns`.
    pub fn write_to(&self, columns: &[Column], at: SourceLine) -> Result<()> {
        let body = Builder::effect(|b| {
            let (index, values) = (b.index(), self.emit(b));
            b.store_all(columns, index, &values);
        });
        self.for_each(body, at)
    }

    /// Runs `body` for each item.
    pub fn for_each(&self, body: Closure, at: SourceLine) -> Result<()> {
        let primitive = match self.segments.clone().filter(|_| body.function.uses(Op::Row)) {
            Some(segments) => Primitive::SegmentedForEach(segments, body),
            None => Primitive::ForEach(self.extent.clone(), body),
        };
        self.device.run(primitive, at)
    }

    /// The items in contiguous columns, which are computed unless they exist.
    pub fn columns(&self, at: SourceLine) -> Result<Arc<[Column]>> {
        match &self.items {
            Items::Stored(columns) if columns.iter().all(|column| column.stride == 1) => {
                Ok(columns.clone())
            }
            _ => Ok(self.copy(at)?.into()),
        }
    }

    /// The items in new columns.
    pub fn copy(&self, at: SourceLine) -> Result<Vec<Column>> {
        let columns = self.allocate(&self.types())?;
        self.write_to(&columns, at)?;
        Ok(columns)
    }

    /// Like [`collect`](Self::collect), in columns that no write to a slot will change.
    pub fn keep(&self, at: SourceLine) -> Result<Self> {
        let collected = self.collect(at)?;
        if collected.columns(at)?.iter().any(|column| column.buffer.is_slot()) {
            return Ok(Self { items: Items::Stored(self.copy(at)?.into()), ..collected });
        }
        Ok(collected)
    }

    pub fn collect(&self, at: SourceLine) -> Result<Self> {
        Ok(Self { items: Items::Stored(self.columns(at)?), ..self.clone() })
    }

    /// This array, computed unless each item is cheap and comes out the same in any kernel.
    /// Compilers may round a float formula differently from one kernel to the next.
    pub fn settled(&self, at: SourceLine) -> Result<Self> {
        match &self.items {
            Items::Lazy(closure) if !is_settled(closure) => self.collect(at),
            _ => Ok(self.clone()),
        }
    }

    /// The same items with the components of `other`'s after their own.
    pub fn zip(&self, other: &Self, at: SourceLine) -> Result<Self> {
        self.require_same_device(other, at)?;
        let extent = self.common_extent(&other.extent, at)?;
        let [left, right] = Self::fit_together([self, other], at)?;
        let items = match (&left.items, &right.items) {
            (Items::Stored(left), Items::Stored(right)) => {
                Items::Stored([&left[..], right].concat().into())
            }
            _ => Items::Lazy(Builder::build(|b| [left.emit(b), right.emit(b)].concat())),
        };
        let zipped = Self { extent, items, ..left };
        match &zipped.items {
            Items::Lazy(function) => zipped.with_items(function.clone(), at),
            Items::Stored(_) => Ok(zipped),
        }
    }

    /// Two arrays for one kernel to read. If they have more buffers than it can bind, any that is
    /// fewer buffers once computed is computed, which is cheaper than copying buffers together.
    fn fit_together(arrays: [&Self; 2], at: SourceLine) -> Result<[Self; 2]> {
        let budget = arrays[0].device.backend().buffer_budget();
        let is_crowded = distinct_buffers(&arrays) >= budget;
        let fit = |array: &Self| {
            // Computing items that nobody may ask for must not raise their faults.
            let can_fault =
                matches!(&array.items, Items::Lazy(closure) if closure.function.uses(Op::Check));
            if is_crowded && !can_fault && distinct_buffers(&[array]) > array.types().len() {
                array.collect(at)
            } else {
                Ok(array.clone())
            }
        };
        Ok([fit(arrays[0])?, fit(arrays[1])?])
    }

    /// The first `count` components of each item, and the rest.
    pub fn unzip(&self, count: usize) -> [Self; 2] {
        [0..count, count..self.types().len()].map(|components| self.components(components))
    }

    /// Some of the components of each item.
    pub fn components(&self, components: Range<usize>) -> Self {
        let items = match &self.items {
            Items::Stored(columns) => Items::Stored(columns[components].into()),
            Items::Lazy(_) => Items::Lazy(Builder::build(|b| self.emit(b)[components].to_vec())),
        };
        Self { items, ..self.clone() }
    }

    pub fn require_same_device(&self, other: &Self, at: SourceLine) -> Result<()> {
        if self.device == other.device { Ok(()) } else { Err(Error::WrongDevice { at }) }
    }

    pub fn read<T: Send + 'static>(
        &self,
        at: SourceLine,
        decode: impl Decode<T>,
    ) -> Result<Pending<T>> {
        let columns = self.columns(at)?;
        let parts: Vec<_> = columns.iter().map(|column| (column, &self.extent)).collect();
        Ok(self.device.backend().read(&parts, at, decode))
    }

    /// Reads any fault in computing the items, and none of them.
    pub fn check(&self, at: SourceLine) -> Result<Pending<()>> {
        let flat = self.collect(at)?;
        let none = Self { extent: Extent { capacity: 0, ..flat.extent.clone() }, ..flat };
        none.read(at, |_: &[&[u8]]| ())
    }
}

/// Whether a function is cheap, and has only operations that no compiler can round differently.
pub(super) fn is_settled(closure: &Closure) -> bool {
    let function = &closure.function;
    let may_vary = |inst: &Inst| match inst.op {
        Op::Apply(Builtin::Neg | Builtin::Abs | Builtin::Min | Builtin::Max) => false,
        Op::Apply(_) => inst.ty.is_some_and(Type::is_float),
        op => matches!(op, Op::Loop | Op::Call(_)),
    };
    function.insts.len() <= LAZY_LIMIT / 4 && !function.any(&may_vary)
}

fn distinct_buffers(arrays: &[&Flat]) -> usize {
    let columns = arrays.iter().flat_map(|array| match &array.items {
        Items::Stored(columns) => &columns[..],
        Items::Lazy(closure) => &closure.columns,
    });
    let buffers: Vec<&Buffer> = columns.map(|column| &column.buffer).collect();
    (0..buffers.len()).filter(|&k| !buffers[..k].contains(&buffers[k])).count()
}
