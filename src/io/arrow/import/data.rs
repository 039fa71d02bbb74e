//! Copying Arrow's buffers to the end of a host batch. What is behind a null is left out.
//!
//! Arrow has checked that offsets, views, keys and type codes are in range, and that text is UTF-8.

use std::ops::Range;
use std::slice;

use arrow_buffer::{ArrowNativeType, bit_util};
use arrow_data::{ArrayData, ByteView, MAX_INLINE_VIEW_LEN};
use arrow_schema::{DataType, UnionFields, UnionMode};

use super::Budget;
use super::runs::{Run, Runs};
use super::schema::refusal;
use crate::Result;
use crate::io::arrow::spelling::{Origin, has_validity};
use crate::nested::{HostBatch, Layout};

pub(super) struct Copier<'a> {
    /// For each enum that is yet to come, the code of each key.
    pub codes: slice::Iter<'a, &'a [u32]>,
    pub budget: &'a mut Budget,
}

impl Copier<'_> {
    pub fn fields(&mut self, own: &mut [HostBatch], data: &[ArrayData], runs: &Runs) -> Result<()> {
        own.iter_mut().zip(data).try_for_each(|(field, data)| self.node(field, data, runs))
    }

    /// Adds a slot to `host` for each of `runs`.
    pub fn node(&mut self, host: &mut HostBatch, data: &ArrayData, runs: &Runs) -> Result<()> {
        let mut split = None;
        if let Some(nulls) = data.nulls() {
            self.budget.spend(runs.slots(), size_of::<Run>())?;
            split = Some(runs.without(nulls));
        }
        let (valid, has_null) = split.as_ref().map_or((runs, false), |(runs, any)| (runs, *any));
        if !matches!(host.layout, Layout::Nullable(..)) {
            if has_null {
                let name = host.schema.origin::<Origin>().map_or("", |own| own.field.name());
                return Err(refusal(name, "is not nullable, but has a null"));
            }
            return self.required(host, data, runs);
        }

        let before = host.len;
        host.grow(runs.slots())?;
        let Layout::Nullable(mask, inner) = &mut host.layout else {
            unreachable!("it is optional")
        };
        if mask.is_some() || valid.has_hidden() {
            self.budget.spend(host.len - mask.as_ref().map_or(0, Vec::len), 1)?;
            let mask = mask.get_or_insert_with(|| vec![1; before]);
            valid.iter().for_each(|run| match run {
                Run::Shown(range) => mask.resize(mask.len() + range.len(), 1),
                Run::Hidden(count) => mask.resize(mask.len() + count, 0),
            });
        }
        let unwrapped = if has_validity(&inner.schema) { data } else { &data.child_data()[0] };
        self.required(inner, unwrapped, valid)
    }

    /// The same for a node that is not optional, where no slot that is shown is null.
    fn required(&mut self, host: &mut HostBatch, data: &ArrayData, runs: &Runs) -> Result<()> {
        use DataType::*;
        host.grow(runs.slots())?;
        if matches!(host.layout, Layout::List(..) | Layout::Array(..)) {
            self.budget.spend(runs.iter().len(), size_of::<Run>())?;
        }
        let child = data.child_data().first();
        match (&mut host.layout, data.data_type()) {
            (Layout::Values(flags), Boolean) => {
                self.budget.spend(runs.slots(), 1)?;
                let bits = data.buffers()[0].as_slice();
                let is_set = |place| bit_util::get_bit(bits, data.offset() + place);
                runs.places().for_each(|place| flags.push(place.is_some_and(is_set).into()));
                Ok(())
            }
            (Layout::Values(codes), Dictionary(key, _)) => match **key {
                Int8 | UInt8 => self.keys::<u8>(codes, data, runs),
                Int16 | UInt16 => self.keys::<u16>(codes, data, runs),
                Int32 | UInt32 => self.keys::<u32>(codes, data, runs),
                _ => self.keys::<u64>(codes, data, runs),
            },
            (Layout::Values(bytes), _) => {
                self.values(bytes, &data.buffers()[0], host.schema.scalar_type().size(), runs)
            }
            (Layout::List(offsets, item), Utf8View | BinaryView) => {
                self.views(offsets, item, data, runs)
            }
            (Layout::List(offsets, item), data_type) => {
                self.budget.spend(runs.slots(), size_of::<u32>())?;
                let items = match data_type {
                    ListView(_) => self.list_views::<i32>(offsets, data, runs)?,
                    LargeListView(_) => self.list_views::<i64>(offsets, data, runs)?,
                    LargeList(_) | LargeUtf8 | LargeBinary => lists::<i64>(offsets, data, runs),
                    _ => lists::<i32>(offsets, data, runs),
                };
                match child {
                    Some(child) => self.node(item, child, &items),
                    None => self.bytes(item, &data.buffers()[1], &items),
                }
            }
            (Layout::Array(each, item), _) => match (child, runs.times(*each as usize)) {
                (Some(child), items) => self.node(item, child, &items),
                (None, items) => self.bytes(item, &data.buffers()[0], &items),
            },
            (Layout::Struct(fields), _) => self.fields(fields, data.child_data(), runs),
            (Layout::Union(tags, variants), Union(fields, mode)) => {
                self.union(tags, variants, (fields, *mode), data, runs)
            }
            _ => unreachable!("the schema was made from this type"),
        }
    }

    fn values(&mut self, own: &mut Vec<u8>, theirs: &[u8], size: usize, runs: &Runs) -> Result<()> {
        self.budget.spend(runs.slots(), size)?;
        own.reserve(runs.slots() * size);
        runs.iter().for_each(|run| match run {
            Run::Shown(range) => own.extend(&theirs[range.start * size..range.end * size]),
            Run::Hidden(count) => own.resize(own.len() + count * size, 0),
        });
        Ok(())
    }

    /// Adds items to a node of `u8`, for which Arrow has a buffer but no array.
    fn bytes(&mut self, item: &mut HostBatch, theirs: &[u8], runs: &Runs) -> Result<()> {
        item.grow(runs.slots())?;
        self.values(bytes_of(item), theirs, 1, runs)
    }

    /// A key that is shown is never negative, so `K` need only have its width.
    fn keys<K: ArrowNativeType>(
        &mut self,
        own: &mut Vec<u8>,
        data: &ArrayData,
        runs: &Runs,
    ) -> Result<()> {
        self.budget.spend(runs.slots(), size_of::<u32>())?;
        own.reserve(runs.slots() * size_of::<u32>());
        let (keys, codes) = (data.buffer::<K>(0), self.codes.next());
        let code = |key: usize| codes.map_or(key as u32, |codes| codes[key]);
        runs.places().for_each(|place| {
            own.extend(place.map_or(0, |place| code(keys[place].as_usize())).to_ne_bytes());
        });
        Ok(())
    }

    fn views(
        &mut self,
        offsets: &mut Vec<u32>,
        item: &mut HostBatch,
        data: &ArrayData,
        runs: &Runs,
    ) -> Result<()> {
        let views = data.buffer::<u128>(0);
        let string = |place: usize| match ByteView::from(views[place]) {
            ByteView { length: length @ ..=MAX_INLINE_VIEW_LEN, .. } => {
                &bytemuck::bytes_of(&views[place])[size_of::<u32>()..][..length as usize]
            }
            ByteView { length, buffer_index, offset, .. } => {
                &data.buffers()[1 + buffer_index as usize][offset as usize..][..length as usize]
            }
        };
        let strings = || runs.places().map(|place| place.map_or(&[][..], string));
        self.budget.spend(runs.slots(), size_of::<u32>())?;
        let total = strings().map(<[u8]>::len).fold(0, usize::saturating_add);
        item.grow(total)?;
        self.budget.spend(total, 1)?;
        let bytes = bytes_of(item);
        bytes.reserve(total);
        strings().for_each(|string| {
            bytes.extend(string);
            offsets.push(bytes.len() as u32);
        });
        Ok(())
    }

    /// As [`lists`], for lists that may be in any order and overlap.
    fn list_views<O: ArrowNativeType>(
        &mut self,
        offsets: &mut Vec<u32>,
        data: &ArrayData,
        runs: &Runs,
    ) -> Result<Runs> {
        self.budget.spend(runs.slots(), size_of::<Run>())?;
        let (starts, sizes) = (data.buffer::<O>(0), data.buffer::<O>(1));
        let (base, mut items) = (end_of(offsets), Runs::default());
        runs.places().for_each(|place| {
            if let Some(place) = place {
                let start = starts[place].as_usize();
                items.show(start..start + sizes[place].as_usize());
            }
            offsets.push(base.wrapping_add(items.slots() as u32));
        });
        Ok(items)
    }

    fn union(
        &mut self,
        tags: &mut Vec<u8>,
        variants: &mut [HostBatch],
        (fields, mode): (&UnionFields, UnionMode),
        data: &ArrayData,
        runs: &Runs,
    ) -> Result<()> {
        self.budget.spend(runs.slots(), size_of::<Run>() + variants.len())?;
        let mut tag_of = [0; 128];
        fields.iter().zip(0..).for_each(|((code, _), tag)| tag_of[code as usize] = tag);
        let codes = data.buffer::<i8>(0);
        let tag = |place: usize| tag_of[codes[place] as usize];
        tags.extend(runs.places().map(|place| place.map_or(0, tag)));

        let offsets = (mode == UnionMode::Dense).then(|| data.buffer::<i32>(1));
        for ((variant, child), own) in variants.iter_mut().zip(data.child_data()).zip(0..) {
            let mut chosen = Runs::default();
            runs.places().for_each(|place| match place.filter(|&place| tag(place) == own) {
                Some(place) => {
                    let place = offsets.map_or(place, |offsets| offsets[place] as usize);
                    chosen.show(place..place + 1);
                }
                None => chosen.hide(1),
            });
            self.node(variant, child, &chosen)?;
        }
        Ok(())
    }
}

/// Adds the end of each list to `offsets`, and gives the runs of their items.
///
/// An end wraps only if there are too many items, which is refused when those are added.
fn lists<O: ArrowNativeType>(offsets: &mut Vec<u32>, data: &ArrayData, runs: &Runs) -> Runs {
    let (theirs, mut items) = (data.buffer::<O>(0), Runs::default());
    offsets.reserve(runs.slots());
    for run in runs.iter() {
        let base = end_of(offsets);
        match run {
            Run::Hidden(count) => offsets.resize(offsets.len() + count, base),
            Run::Shown(Range { start, end }) => {
                let first = theirs[start].as_usize();
                let moved = |end: &O| base.wrapping_add((end.as_usize() - first) as u32);
                offsets.extend(theirs[start + 1..=end].iter().map(moved));
                items.show(first..theirs[end].as_usize());
            }
        }
    }
    items
}

fn end_of(offsets: &[u32]) -> u32 {
    *offsets.last().expect("offsets start with a zero")
}

fn bytes_of(item: &mut HostBatch) -> &mut Vec<u8> {
    let Layout::Values(bytes) = &mut item.layout else { unreachable!("its items are bytes") };
    bytes
}
