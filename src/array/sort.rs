//! Sorting, and what stands on it or on sorted items: the greatest few, and searching.

use std::panic::Location;

use super::flat::is_settled;
use super::order::{ordered_words, precedes, reversed};
use super::{Array, Flat, Side};
use crate::backend::{Builder, Closure, Column, Primitive, Sort};
use crate::error::SourceLine;
use crate::ir::{Builtin, Op, Place, Value};
use crate::trace::function;
use crate::{Element, IntoExpr, Result};

/// The most bytes that move with a key in every pass. Past it, an index does, and they follow once.
const CARRIED_BYTES: usize = 16;
/// The greatest few are looked for among the items that reach those of a sample of one in this many.
const SAMPLE_STEP: usize = 64;

impl Flat {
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
        // A pass counts keys in one kernel and moves them in another, and the two must agree.
        let sort = Sort { input: self.settled(at)?.input(), key, bits, output: output.clone() };
        self.device.run(Primitive::Sort(self.extent.clone(), sort), at)?;
        Ok(output)
    }

    /// The items in the order of `key`, a function of an element that is [settled](is_settled).
    pub fn sort_by(&self, key: &Closure, at: SourceLine) -> Result<Self> {
        let bits = key.function.result_types().iter().map(|ty| ty.bits()).sum();
        let words = |b: &mut Builder, element: &[Value]| {
            let key = b.inline(key, Place::Here, element);
            ordered_words(b, &key)
        };
        Ok(self.sibling(&self.extent, &self.sort_by_words(bits, words, at)?))
    }

    /// The function of an item that is its first `count` components, or their reverse.
    pub fn leading(&self, count: usize, is_descending: bool) -> Closure {
        Builder::build(|b| {
            let key = &b.args(&self.types())[..count];
            if is_descending { reversed(b, key) } else { key.to_vec() }
        })
    }

    pub fn indices(&self, at: SourceLine) -> Result<Self> {
        self.with_items(Builder::build(|b| vec![b.index()]), at)
    }

    /// Whether an item is small enough to move in every pass.
    pub fn is_light(&self) -> bool {
        self.types().iter().map(|ty| ty.size()).sum::<usize>() <= CARRIED_BYTES
    }

    /// These keys in order, and `values` in the same order.
    pub fn sort_pairs(&self, values: &Self, at: SourceLine) -> Result<[Self; 2]> {
        let (count, pairs) = (self.types().len(), self.zip(values, at)?);
        if values.is_light() {
            return Ok(pairs.sort_by(&pairs.leading(count, false), at)?.unzip(count));
        }
        let [keys, values] = pairs.unzip(count);
        let [keys, order] = keys.sort_pairs(&keys.indices(at)?, at)?;
        let gathered = Builder::build(|b| {
            let index = order.emit(b)[0];
            values.emit_at(b, index)
        });
        Ok([keys, order.with_items(gathered, at)?.collect(at)?])
    }

    fn sort_by_key(&self, key: &Closure, at: SourceLine) -> Result<Self> {
        if self.is_light()
            && key.columns.is_empty()
            && is_settled(key)
            && !key.function.uses(Op::Check)
        {
            return self.sort_by(key, at);
        }
        let keys = Builder::build(|b| {
            let item = self.emit(b);
            b.inline(key, Place::Here, &item)
        });
        let [_, items] = self.with_items(keys, at)?.collect(at)?.sort_pairs(self, at)?;
        Ok(items)
    }

    /// The first `k` items in descending order, and their indices.
    fn top_k(&self, k: usize, at: SourceLine) -> Result<[Self; 2]> {
        let (count, items) = (self.types().len(), self.settled(at)?);
        let mut pairs = items.zip(&items.indices(at)?, at)?;
        if k > 0 && k.saturating_mul(4 * SAMPLE_STEP) < self.extent.capacity as usize {
            // At least `k` items reach the sample's `k`th, if it has one.
            let [best, _] = items.view(0, SAMPLE_STEP, usize::MAX, at)?.top_k(k, at)?;
            let reaches = |b: &mut Builder| {
                let (kth, found) = (b.number(k as u32 - 1), best.extent.emit(b));
                let [item, bar] = [items.emit(b), best.emit_at(b, kth)].map(|v| reversed(b, &v));
                let (has_bar, is_short) = (b.lt(kth, found), precedes(b, &bar, &item));
                let is_out = b.and(has_bar, is_short);
                b.not(is_out)
            };
            pairs = pairs.compact(reaches, None, at)?;
        }
        let sorted = pairs.sort_by(&pairs.leading(count, true), at)?;
        // A copy lets go of the buffers of all the rest.
        let top = Self { extent: self.view(0, 1, k, at)?.extent, ..sorted };
        Ok(top.sibling(&top.extent, &top.copy(at)?).unzip(count))
    }

    /// Where `value` belongs among these sorted items, by a loop of as many turns for any value.
    pub(super) fn emit_search(&self, b: &mut Builder, value: &[Value], side: Side) -> Value {
        let (item, zero, len) = (b.index(), b.word(0), self.extent.emit(b));
        let (start, left) = (b.var(zero), b.var(len));
        // The comparisons in the loop find these already worked out.
        ordered_words(b, value);
        b.repeat(item, |b| {
            let (first, count) = (b.get(start), b.get(left));
            let is_done = b.eq(count, zero);
            b.break_if(is_done);
            let half = b.apply_const(Builtin::Shr, count, 1);
            let (middle, rest) = (b.add(first, half), b.sub(count, half));
            let (probe, beyond) = (self.emit_at(b, middle), b.add(first, rest));
            let next = match side {
                Side::Left => {
                    let is_below = precedes(b, &probe, value);
                    b.select(is_below, beyond, first)
                }
                Side::Right => {
                    let is_above = precedes(b, value, &probe);
                    b.select(is_above, first, beyond)
                }
            };
            b.set(start, next);
            b.set(left, half);
        });
        b.get(start)
    }
}

/// # Sorting and searching
///
/// Sorts are stable radix sorts, with one spare copy of the data. Elements compare scalar by scalar.
/// NaNs come last in either direction, and -0.0 equals 0.0 but keeps its bits.
impl<T: Element> Array<T> {
    /// The items in ascending order.
    #[track_caller]
    pub fn sort(&self) -> Result<Self> {
        self.sort_whole(false)
    }

    /// The items in descending order.
    #[track_caller]
    pub fn sort_descending(&self) -> Result<Self> {
        self.sort_whole(true)
    }

    #[track_caller]
    fn sort_whole(&self, is_descending: bool) -> Result<Self> {
        let key = self.flat()?.leading(T::types().len(), is_descending);
        Ok(self.flat()?.sort_by(&key, Location::caller())?.typed())
    }

    /// The items in the order of their keys. A tuple is several keys, of which any can be
    /// [`descending`](crate::descending). A narrower key is a faster sort.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let scores = device.array(&[(2u8, 0.5f32), (1, 0.25), (2, 0.75)])?;
    /// let ranked = scores.sort_by_key(|(team, score)| (team, sprag::descending(score)))?;
    /// assert_eq!(ranked.read().wait()?, [(1, 0.25), (2, 0.75), (2, 0.5)]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn sort_by_key<K: Element, R: IntoExpr<K>>(
        &self,
        key: impl FnOnce(T::Expr) -> R,
    ) -> Result<Self> {
        let at = Location::caller();
        let key = function::<T, K, R>(at, key);
        Ok(self.flat()?.sort_by_key(&key?, at)?.typed())
    }

    /// These items in ascending order, and `values` moved along with them.
    #[track_caller]
    pub fn sort_pairs<V: Element>(&self, values: &Array<V>) -> Result<(Self, Array<V>)> {
        let [keys, values] = self.flat()?.sort_pairs(values.flat()?, Location::caller())?;
        Ok((keys.typed(), values.typed()))
    }

    /// The indices that would [sort](Self::sort) the items.
    #[track_caller]
    pub fn argsort(&self) -> Result<Array<u32>> {
        Ok(self.sort_pairs(&self.enumerate().unzip().0)?.1)
    }

    /// The first `k` items in descending order, or all if there are fewer, and their indices.
    ///
    /// Unless `k` is large or most items are equal, it sorts only a few of them.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let (top, indices) = device.array(&[4u32, 9, 2, 9, 7])?.top_k(3)?;
    /// assert_eq!(top.zip(&indices).read().wait()?, [(9, 1), (9, 3), (7, 4)]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn top_k(&self, k: usize) -> Result<(Self, Array<u32>)> {
        let [items, indices] = self.flat()?.top_k(k, Location::caller())?;
        Ok((items.typed(), indices.typed()))
    }

    /// For each of `values`, where it would go among these items, which must be in ascending order.
    /// This is lazy, and a binary search for each.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let (sorted, values) = (device.array(&[1u32, 3, 3, 8])?, device.array(&[3, 9])?);
    /// assert_eq!(sorted.searchsorted(&values, sprag::Side::Left).read().wait()?, [1, 4]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn searchsorted(&self, values: &Self, side: Side) -> Array<u32> {
        let at = Location::caller();
        values.derive(|values| {
            let sorted = self.flat()?;
            let places = Builder::build(|b| {
                let value = values.emit(b);
                vec![sorted.emit_search(b, &value, side)]
            });
            values.with_items(places, at)
        })
    }
}
