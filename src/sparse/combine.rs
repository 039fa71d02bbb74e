//! Two tensors of one shape, entry by entry.

use std::ops::Sub;
use std::panic::Location;
use std::sync::Arc;

use super::entries::Entries;
use super::infer::Target;
use super::interleave::{Interleaving, ranks};
use super::tensor::Tensor;
use super::{Arithmetic, Format, Sparse};
use crate::backend::Closure;
use crate::error::SourceLine;
use crate::trace::function;
use crate::{Element, IntoExpr, Maybe, Operator, Result, Traced, lit};

impl Tensor {
    /// Requires `other` to go with this tensor, and tells whether the two have the very same entries.
    fn is_aligned_with(&self, other: &Self, target: &Target, at: SourceLine) -> Result<bool> {
        self.values.require_same_device(&other.values, at)?;
        other.require_shape(&self.shape, at)?;
        target.format.require_rank(self.shape.len(), at)?;
        Ok(self.shares_entries_with(other))
    }

    pub fn shares_entries_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pattern, &other.pattern)
            && self.pattern.is_canonical
            && self.format == other.format
    }

    /// `function` takes an option of each tensor's value.
    pub fn union(
        &self,
        other: &Self,
        format: Option<&Format>,
        function: &Closure,
        at: SourceLine,
    ) -> Result<Self> {
        let target = &Target::or(format, || {
            Format::of_union(&[&self.format, &other.format], Some(self.shape.len()))
        });
        if self.is_aligned_with(other, target, at)? {
            let values = self.values.generate(at, |k| {
                let [own, other] = [self, other].map(|tensor| tensor.values.get(k).rest());
                function.call_on(&[&lit(true).handles(), &own, &lit(true).handles(), &other])
            })?;
            return self.with_values(&values, at)?.to_format(target, at);
        }
        let order = target.format.order();
        let sides = [self.in_order(&order, at)?, other.in_order(&order, at)?];
        Interleaving::new(sides, at)?.entries(&target.format, function)?.pack(target, at)
    }

    /// `function` takes each tensor's value.
    pub fn intersection(
        &self,
        other: &Self,
        format: Option<&Format>,
        function: &Closure,
        at: SourceLine,
    ) -> Result<Self> {
        let target = &Target::or(format, || {
            Format::of_intersection(&[&self.format, &other.format], Some(self.shape.len()))
        });
        if self.is_aligned_with(other, target, at)? {
            let both = self.values.zip(&other.values, at)?;
            let values = both.generate(at, |k| function.call_on(&[&both.get(k).rest()]))?;
            return self.with_values(&values, at)?.to_format(target, at);
        }
        let is_swapped = other.values.extent.capacity < self.values.extent.capacity;
        let [fewer, more] = if is_swapped { [other, self] } else { [self, other] };
        let (entries, more) = (fewer.entries(at)?, more.canonical(at)?);
        let [places, is_missing] = ranks(&entries, &more, at)?;
        let is_shared = is_missing.generate(at, |k| is_missing.word(k).eq(lit(0)).handles())?;
        let [items, places] = (entries.items(at)?.zip(&places, at)?.filter(&is_shared, at)?)
            .unzip(entries.shape.len() + entries.values.types().len());

        let shared = entries.with_items(&items);
        let values = places.generate(at, |entry| {
            let mut pair = [shared.values.get(entry), more.values.get(places.word(entry))];
            pair.rotate_left(is_swapped.into());
            function.call_on(&[&pair.map(|value| value.rest()).concat()])
        })?;
        Entries { values, ..shared }.pack(target, at)
    }
}

/// # Two tensors
///
/// Their shapes must be equal. No result is pruned. Nothing is sorted if both are canonical and store
/// their dimensions in the result's order. If they share their indices and have its format, so does it.
impl<T: Element> Sparse<T> {
    /// `function` of the two values at each place where either is stored. The format is
    /// [inferred](Format::of_union).
    ///
    /// ```
    /// use sprag::{Format, Sparse};
    /// # let device = sprag::Device::auto()?;
    /// let vector = |items: &[i32]| Sparse::from_dense(&[3], &device.array(items)?, &Format::coo(1));
    /// let (old, new) = (vector(&[1, 2, 0])?, vector(&[0, 7, 8])?);
    /// let updated = old.union(&new, |old, new| new.or(old).unwrap_or(0))?;
    /// assert_eq!(updated.values().read().wait()?, [1, 7, 8]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn union<B: Element, U: Element, R: IntoExpr<U>>(
        &self,
        other: &Sparse<B>,
        function: impl FnOnce(Maybe<T>, Maybe<B>) -> R,
    ) -> Result<Sparse<U>> {
        self.union_in(None, other, function)
    }

    /// Like [`union`](Self::union), in any `format` that is given.
    #[track_caller]
    pub fn union_in<'a, B: Element, U: Element, R: IntoExpr<U>>(
        &self,
        format: impl Into<Option<&'a Format>>,
        other: &Sparse<B>,
        combine: impl FnOnce(Maybe<T>, Maybe<B>) -> R,
    ) -> Result<Sparse<U>> {
        let at = Location::caller();
        let combine = function::<(Option<T>, Option<B>), U, R>(at, |(a, b)| combine(a, b))?;
        Ok(self.tensor.union(&other.tensor, format.into(), &combine, at)?.typed())
    }

    /// `function` of the two values at each place where both are stored. The format is
    /// [inferred](Format::of_intersection).
    #[track_caller]
    pub fn intersection<B: Element, U: Element, R: IntoExpr<U>>(
        &self,
        other: &Sparse<B>,
        function: impl FnOnce(T::Expr, B::Expr) -> R,
    ) -> Result<Sparse<U>> {
        self.intersection_in(None, other, function)
    }

    /// Like [`intersection`](Self::intersection), in any `format` that is given.
    #[track_caller]
    pub fn intersection_in<'a, B: Element, U: Element, R: IntoExpr<U>>(
        &self,
        format: impl Into<Option<&'a Format>>,
        other: &Sparse<B>,
        combine: impl FnOnce(T::Expr, B::Expr) -> R,
    ) -> Result<Sparse<U>> {
        let at = Location::caller();
        let combine = function::<(T, B), U, R>(at, |(a, b)| combine(a, b))?;
        Ok(self.tensor.intersection(&other.tensor, format.into(), &combine, at)?.typed())
    }
}

impl<T: Arithmetic> Sparse<T> {
    /// The sum: a [`union`](Self::union).
    #[track_caller]
    pub fn add(&self, other: &Self) -> Result<Self> {
        self.union(other, |a, b| T::addition().combine(a.unwrap_or_zero(), b.unwrap_or_zero()))
    }

    /// The difference: a [`union`](Self::union).
    #[track_caller]
    pub fn sub(&self, other: &Self) -> Result<Self>
    where
        T::Expr: Sub<Output = T::Expr>,
    {
        self.union(other, |a, b| a.unwrap_or_zero() - b.unwrap_or_zero())
    }

    /// The product of each pair of items: an [`intersection`](Self::intersection).
    #[track_caller]
    pub fn multiply(&self, other: &Self) -> Result<Self> {
        self.intersection(other, |a, b| T::multiplication().combine(a, b))
    }
}
