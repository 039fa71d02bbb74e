//! Reductions along some dimensions, over the stored entries or as if the tensor were dense.

use std::panic::Location;

use super::Sparse;
use super::entries::{Entries, volume};
use super::infer::Target;
use super::tensor::Tensor;
use crate::array::{Flat, Word, choose, zeros};
use crate::backend::Monoid;
use crate::error::SourceLine;
use crate::ragged::Rows;
use crate::trace::monoid;
use crate::{Array, Element, Error, Operator, Result, lit};

impl Tensor {
    /// The dimensions that are left without those `along`, and those, each in ascending order.
    pub fn without(&self, along: &[usize], at: SourceLine) -> Result<[Vec<usize>; 2]> {
        along.iter().try_for_each(|&dimension| self.size(dimension, at).map(drop))?;
        let (gone, kept): (Vec<_>, _) = (0..self.shape.len()).partition(|own| along.contains(own));
        if gone.len() < along.len() {
            return Error::invalid(
                format!("found the dimensions {along:?}, expected each once"),
                at,
            );
        }
        Ok([kept, gone])
    }

    /// The entries by the dimensions in `order`, and then, if it `is_ordered`, by those that are `gone`.
    fn lined_up(
        &self,
        order: &[usize],
        gone: &[usize],
        is_ordered: bool,
        at: SourceLine,
    ) -> Result<Entries> {
        let gone = if is_ordered { gone } else { &[] };
        self.entries(at)?.sorted(&[order, gone].concat(), at)
    }

    fn reduce_stored(&self, along: &[usize], monoid: &Monoid, at: SourceLine) -> Result<Self> {
        let [kept, gone] = self.without(along, at)?;
        let format = self.format.reduced_to(&kept);
        let order: Vec<usize> = format.order().into_iter().map(|own| kept[own]).collect();
        let entries = self.lined_up(&order, &gone, !monoid.is_plain(), at)?.with_dimensions(&kept);
        entries.reduced(&format.order(), monoid, at)?.pack(&Target::inferred(format), at)
    }

    /// The entries, in a row for each place on the dimensions that are not among those `along`.
    pub fn grouped(
        &self,
        along: &[usize],
        is_ordered: bool,
        at: SourceLine,
    ) -> Result<(Entries, Rows)> {
        let [kept, gone] = self.without(along, at)?;
        let entries = self.lined_up(&kept, &gone, is_ordered, at)?;
        let (groups, count) = entries.places(&kept, at)?;
        Ok((entries, groups.rows(&count, at)?))
    }

    pub fn reduce_as_dense(
        &self,
        along: &[usize],
        monoid: &Monoid,
        at: SourceLine,
    ) -> Result<Flat> {
        let [_, gone] = self.without(along, at)?;
        let (entries, rows) = self.grouped(along, !monoid.is_plain(), at)?;
        let zero = || zeros(&monoid.types());

        // For a builtin, one zero is as good as any number of them, and it may go anywhere.
        if monoid.is_plain() {
            let size = volume(gone.iter().map(|&own| self.shape[own]));
            let size = size.min(u32::MAX.into()) as u32;
            let finish = monoid.finish(at, |row, total| {
                choose(rows.len(row).lt(size), &monoid.join(&total, &zero()), &total)
            });
            return rows.reduce(&entries.values, monoid, finish?, at);
        }
        let (places, size) = entries.places(&gone, at)?;
        let places = places.listed(at)?;
        // Where the zeros start that come before `entry`, or that end its row.
        let gap = |row: Word, entry: Word| {
            let is_later = entry.gt(rows.start(row));
            let previous = places.get_if(Some(is_later), entry - lit(1), None).word();
            is_later.select::<u32>(previous + lit(1), lit(0))
        };
        let padded = rows.blank(1, at)?.generate(at, |p| {
            let before = monoid.power(&zero(), places.word(p.item) - gap(p.row, p.item));
            monoid.join(&before, &entries.values.get(p.item).rest())
        })?;
        let finish = monoid.finish(at, |row, total| {
            monoid.join(&total, &monoid.power(&zero(), size.len() - gap(row, rows.end(row))))
        });
        rows.reduce(&padded.collect(at)?.scalars, monoid, finish?, at)
    }
}

/// # Reductions
///
/// Each takes the dimensions to reduce `along`, and combines their items in row-major order. It is
/// one pass if the format stores the other dimensions first, and otherwise sorts by those.
impl<T: Element> Sparse<T> {
    /// Combines the stored entries. The result has an entry wherever there is any. With no
    /// dimensions left it always has one, which may be the identity. Its format is
    /// [that of an intersection](super::Format::of_intersection).
    ///
    /// ```
    /// use sprag::{Format, Max, Sparse};
    /// # let device = sprag::Device::auto()?;
    /// let a = Sparse::from_dense(&[2, 2], &device.array(&[-3, 0, -1, -2])?, &Format::csr())?;
    /// assert_eq!(a.reduce_stored(&[1], Max)?.values().read().wait()?, [-3, -1]);
    /// assert_eq!(a.reduce_as_dense(&[1], Max)?.read().wait()?, [0, -1]);
    /// # Ok::<(), sprag::Error>(())
    /// ```
    #[track_caller]
    pub fn reduce_stored(&self, along: &[usize], operator: impl Operator<T>) -> Result<Self> {
        self.compute(|tensor, at| tensor.reduce_stored(along, &monoid(&operator, at)?, at))
    }

    /// Combines all the items, with zeros where nothing is stored, into a row-major array of the other
    /// dimensions. The zeros take no memory.
    ///
    /// # Errors
    ///
    /// [`Limit`](Error::Limit) if 2^31 items or more go into a result, unless the operator is a plain
    /// sum, minimum or the like.
    #[track_caller]
    pub fn reduce_as_dense(&self, along: &[usize], operator: impl Operator<T>) -> Result<Array<T>> {
        let at = Location::caller();
        Ok(self.tensor.reduce_as_dense(along, &monoid(&operator, at)?, at)?.typed())
    }
}
