//! Sorting within rows, and what stands on it.
//!
//! In a short row, each item counts those that come before it. Only the items of long rows go
//! through a radix sort, all together, with their row as the highest digits of their key.

use super::Ragged;
use super::lists::Lists;
use super::rows::Rows;
use crate::array::{Flat, differ, ordered_words, store};
use crate::backend::{Builder, Closure, Column};
use crate::error::SourceLine;
use crate::ir::{Place, Value};
use crate::trace::{Handle, with};
use crate::{Element, Expr, IntoExpr, Result, Traced, Var, lit};

/// The longest row that is sorted by counting, which takes as many steps for each item.
const SHORT: u32 = 128;

impl Rows {
    /// The rows of more than `len` items, and their indices.
    pub fn longer_than(&self, len: u32, at: SourceLine) -> Result<(Self, Flat)> {
        if let Some(offsets) = &self.host {
            let long = offsets.lengths().enumerate().filter(|&(_, own)| own > len as usize);
            return self.select(&long.map(|(row, _)| row).collect::<Vec<_>>().into(), at);
        }
        let is_long = self.each_row().generate(at, |row| self.len(row).gt(lit(len)).handles())?;
        let indices = is_long.indices(at)?.filter(&is_long, at)?;
        let indices = indices.view(0, 1, (self.items.capacity / len) as usize, at)?;
        Ok((self.gather(&indices, 1, at)?, indices))
    }
}

impl Lists {
    /// The scalars of an array with one feature, with each row in the order of their first
    /// `leading` components.
    pub fn sorted(&self, leading: usize, is_descending: bool, at: SourceLine) -> Result<Flat> {
        let (items, key) = (self.settled(at)?, self.scalars.leading(leading, is_descending));
        let bits: u32 = key.function.result_types().iter().map(|ty| ty.bits()).sum();
        let mut sorted = items.clone();
        for word in 0..bits.div_ceil(32) as usize {
            sorted = sorted.sort_short_rows(&key, word, at)?;
        }
        if self.rows.longest > SHORT {
            items.sort_long_rows(&key, bits, &sorted.scalars.columns(at)?, at)?;
        }
        Ok(sorted.scalars)
    }

    /// A copy with each short row in the order of one word of its keys.
    fn sort_short_rows(&self, key: &Closure, word: usize, at: SourceLine) -> Result<Self> {
        let words = Builder::build(|b| {
            let element = self.scalars.emit(b);
            let key = b.inline(key, Place::Here, &element);
            vec![ordered_words(b, &key)[word]]
        });
        let words = match words.function.as_stream() {
            Some(column) if words.columns[column].stride == 1 => words.columns[column].clone(),
            _ => self.flat().with_items(words, at)?.copy(at)?.remove(0),
        };
        let columns = self.scalars.allocate(&self.scalars.types())?;
        self.for_each(at, |p| {
            let bounds = (self.rows.start(p.row), self.rows.end(p.row));
            let (start, end) = p.len.le(lit(SHORT)).select::<(u32, u32)>(bounds, (p.item, p.item));
            store(&columns, start + words.rank(p.item, start, end), self.own(p).rest());
        })?;
        Ok(self.with_scalars(self.scalars.sibling(&self.scalars.extent, &columns)))
    }

    /// Stores the long rows in `output`, in order.
    fn sort_long_rows(
        &self,
        key: &Closure,
        bits: u32,
        output: &[Column],
        at: SourceLine,
    ) -> Result<()> {
        let (rows, indices) = self.rows.longer_than(SHORT, at)?;
        let long = self.take_rows(&indices, &rows, at)?;
        let tagged =
            long.generate(at, |p| [p.row.handles(), long.own(p).rest()].concat())?.collect(at)?;
        let tag_bits = rows.rows.capacity.next_power_of_two().ilog2();
        let words = |b: &mut Builder, item: &[Value]| {
            let key = b.inline(key, Place::Here, &item[1..]);
            ordered_words(b, &[&item[..1], &key].concat())
        };
        let sorted = tagged.scalars.sort_by_words(bits + tag_bits, words, at)?;
        let sorted = long.scalars.sibling(&rows.items, &sorted[1..]);
        long.for_each(at, |p| {
            store(
                output,
                self.rows.start(indices.word(p.row)) + p.place,
                sorted.get(p.index).rest(),
            )
        })
    }

    /// Each row and feature in the order of the first `leading` components of its scalars.
    pub fn sort_features(
        &self,
        leading: usize,
        is_descending: bool,
        at: SourceLine,
    ) -> Result<Self> {
        self.with_series(self.series(at)?.sorted(leading, is_descending, at)?, at)
    }

    /// The scalars in order, each followed by the place in its row that it came from.
    pub fn argsort(&self, is_descending: bool, at: SourceLine) -> Result<Self> {
        let placed = self.generate(at, |p| [self.own(p).rest(), p.place.handles()].concat())?;
        placed.sort_features(self.scalars.types().len(), is_descending, at)
    }

    /// Whole items in the order of `keys`, which have one feature.
    pub fn sort_by(&self, keys: &Self, at: SourceLine) -> Result<Self> {
        keys.require_features(1, at)?;
        let (own, leading) = (self.aligned(keys, at)?, keys.scalars.types().len());
        let keys = own.reshaped(&own.rows, 1, at)?.with_scalars(keys.scalars.clone());
        if own.features == 1 && own.scalars.is_light() {
            let [_, sorted] = keys.zip(&own, at)?.sort_features(leading, false, at)?.unzip(leading);
            return Ok(sorted);
        }
        let [_, places] = keys.argsort(false, at)?.unzip(leading);
        own.gather_items(&places, at)?.collect(at)
    }

    /// Whole items in the order of their features, of which the first counts most.
    fn sort_items(&self, at: SourceLine) -> Result<Self> {
        if self.features == 1 {
            return self.sort_features(self.scalars.types().len(), false, at);
        }
        let own = self.collect(at)?;
        let mut order = own.reshaped(&own.rows, 1, at)?.generate(at, |p| p.place.handles())?;
        for feature in (0..own.features as usize).rev() {
            order = order.sort_by(
                &own.select_features(&(feature..=feature).into(), at)?.gather_items(&order, at)?,
                at,
            )?;
        }
        own.gather_items(&order, at)
    }

    fn dedup(&self, at: SourceLine) -> Result<Self> {
        let own = self.settled(at)?;
        let is_new = own.reshaped(&own.rows, 1, at)?.generate(at, |p| {
            let (is_new, previous) = (Var::new(p.place.eq(lit(0))), p.item - p.place.min(lit(1)));
            own.for_features(|feature| {
                let [this, that] =
                    [p.item, previous].map(|item| own.get(p.row, item, feature).rest());
                is_new.set(is_new.get() | differs(this, that));
            });
            is_new.get().handles()
        });
        own.filter(&is_new?, at)
    }
}

/// Whether either of two elements sorts before the other.
fn differs(first: Vec<Handle>, second: Vec<Handle>) -> Expr<bool> {
    bool::join(&mut with(&[first, second].concat(), |trace, values| {
        let (first, second) = values.split_at(values.len() / 2);
        Ok(vec![differ(&mut trace.builder, first, second)])
    }))
}

/// # Sorting
///
/// Sorts are stable, and order elements as [`Array::sort`](crate::Array::sort) does. Rows of up to
/// 128 items are sorted where they lie, and only the items of longer ones take a radix sort.
impl<T: Element> Ragged<T> {
    /// Each row in ascending order. Each feature is sorted by itself.
    ///
    /// ```
    /// # let device = sprag::Device::auto()?;
    /// let rows = sprag::Ragged::from_rows(&device, &[vec![6, 1, 4], vec![], vec![9, 3]])?;
    /// assert_eq!(rows.sort_rows()?.read().wait()?, [vec![1, 4, 6], vec![], vec![3, 9]]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn sort_rows(&self) -> Result<Self> {
        self.compute(|lists, at| lists.sort_features(T::types().len(), false, at))
    }

    /// Each row in descending order. Each feature is sorted by itself.
    #[track_caller]
    pub fn sort_rows_descending(&self) -> Result<Self> {
        self.compute(|lists, at| lists.sort_features(T::types().len(), true, at))
    }

    /// The whole items of each row in the order of `keys`, which have the same rows and one feature.
    #[track_caller]
    pub fn sort_rows_by<K: Element>(&self, keys: &Ragged<K>) -> Result<Self> {
        let keys = keys.lists()?;
        self.compute(|lists, at| lists.sort_by(&keys, at))
    }

    /// Each row of an array with one feature in the order of `key`. A tuple is several keys, of
    /// which any can be [`descending`](crate::descending).
    #[track_caller]
    pub fn sort_rows_by_key<K: Element, R: IntoExpr<K>>(
        &self,
        key: impl FnOnce(T::Expr) -> R,
    ) -> Result<Self> {
        self.sort_rows_by(&self.map(key))
    }

    /// The places that would [sort](Self::sort_rows) each row, for [`gather_items`](Self::gather_items).
    #[track_caller]
    pub fn argsort_rows(&self) -> Result<Ragged<u32>> {
        Ok(self.compute::<(T, u32)>(|lists, at| lists.argsort(false, at))?.unzip().1)
    }

    /// The same for [descending order](Self::sort_rows_descending).
    #[track_caller]
    pub fn argsort_rows_descending(&self) -> Result<Ragged<u32>> {
        Ok(self.compute::<(T, u32)>(|lists, at| lists.argsort(true, at))?.unzip().1)
    }

    /// The first `k` of each row in descending order, or all if it has fewer, and their places.
    /// That is a sort of the rows.
    #[track_caller]
    pub fn top_k_rows(&self, k: usize) -> Result<(Self, Ragged<u32>)> {
        Ok(self
            .compute::<(T, u32)>(|lists, at| lists.argsort(true, at))?
            .select_items(..k)?
            .collect()?
            .unzip())
    }

    /// The first of each run of equal items in a row. Items are equal if all their features are.
    #[track_caller]
    pub fn dedup_rows(&self) -> Result<Self> {
        self.compute(Lists::dedup)
    }

    /// The distinct whole items of each row, in ascending order. That is a sort for each feature.
    #[track_caller]
    pub fn unique_rows(&self) -> Result<Self> {
        self.compute(|lists, at| lists.sort_items(at)?.dedup(at))
    }
}
