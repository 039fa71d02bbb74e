//! The operations along rows, untyped. Sparse matrices stand on these too.

use crate::array::Flat;
use crate::backend::{
    Allocate, Builder, Decode, Extent, FaultKind, Fold, Monoid, Pending, Primitive, Segments, Site,
    storer,
};
use crate::error::SourceLine;
use crate::{Error, Result, Type};

impl Flat {
    fn rows(&self) -> &Segments {
        self.segments.as_ref().expect("only items in rows come here")
    }

    /// These items in the rows between `offsets`, which are checked and counted from zero.
    pub fn divide(&self, offsets: &Self, at: SourceLine) -> Result<Self> {
        self.require_same_device(offsets, at)?;
        let (Some(rows), None) = (offsets.extent.capacity.checked_sub(1), &offsets.extent.count)
        else {
            let problem =
                "expected one more offset than there are rows, in a number that the host knows";
            return Err(Error::InvalidArgument { problem: problem.into(), at });
        };
        let (own, start) = (offsets.allocate(&[Type::U32])?, self.device.backend().count()?);
        let check = Builder::effect(|b| {
            let (index, zero, len) = (b.index(), b.word(0), self.extent.emit(b));
            let next = offsets.next_index(b, index);
            let [first, offset, end] = [zero, index, next].map(|i| offsets.emit_at(b, i)[0]);
            let (is_last, is_first) = (b.eq(index, next), b.eq(index, zero));
            let limit = b.select(is_last, len, end);
            Site(FaultKind::Range, at).holds(b, index, offset, limit);
            let relative = b.sub(offset, first);
            b.store(&own[0], index, relative);
            b.when(is_first, |b| b.store(&start, zero, first));
        });
        offsets.for_each(check, at)?;
        let count = self.count_by(at, |b| {
            let last = b.number(rows);
            b.load(&own[0], last)
        })?;
        let extent = Extent { count: Some(count), ..self.extent.clone() };
        let items = Self::tabulate(&self.device, extent.clone(), at, |b| {
            let (index, zero) = (b.index(), b.word(0));
            let start = b.load(&start, zero);
            let index = b.add(start, index);
            self.emit_at(b, index)
        })?;
        Ok(Self {
            segments: Some(Segments::new(own[0].clone(), Extent::exactly(rows), extent)),
            ..items
        })
    }

    /// The same items, with a fault unless their rows are as long as `other`'s.
    pub fn with_rows_of(&self, other: &Self, at: SourceLine) -> Result<Self> {
        let (own, others) = (self.rows(), other.rows());
        if own.offsets == others.offsets {
            return Ok(self.clone());
        }
        Error::check_length(own.rows.capacity as usize, others.rows.capacity as usize, at)?;
        // The length is written beside the checks, and so carries their fault.
        let count = self.device.backend().count()?;
        let check = Builder::effect(|b| {
            let (row, zero, len) = (b.index(), b.word(0), self.extent.emit(b));
            let [expected, found] = [own, others].map(|Segments { offsets, .. }| {
                let (start, end) = (b.load(offsets, row), b.load(&offsets.view(1, 1), row));
                b.sub(end, start)
            });
            Site(FaultKind::Length, at).holds(b, row, found, expected);
            let is_first = b.eq(row, zero);
            b.when(is_first, |b| b.store(&count, zero, len));
        });
        self.sibling(&own.rows, &[]).for_each(check, at)?;
        let extent = Extent { count: Some(count), ..self.extent.clone() };
        let segments = Segments { items: extent.clone(), ..own.clone() };
        Ok(Self { extent, segments: Some(segments), ..self.clone() })
    }

    /// Brings the offsets to the host, and then the columns of the items.
    pub fn read_rows<T: Send + 'static>(
        &self,
        at: SourceLine,
        decode: impl Decode<T>,
    ) -> Result<Pending<T>> {
        let (Segments { offsets, rows, .. }, columns) = (self.rows(), self.columns(at)?);
        let ends = Extent::exactly(rows.capacity + 1);
        let items = columns.iter().map(|column| (column, &self.extent));
        let parts: Vec<_> = [(offsets, &ends)].into_iter().chain(items).collect();
        Ok(self.device.backend().read(&parts, at, decode))
    }

    /// Each item with the components of its row's value after its own.
    pub fn zip_rows(&self, values: &Self, at: SourceLine) -> Result<Self> {
        self.require_same_device(values, at)?;
        let values = values.with_len(self.rows().rows.capacity, at)?;
        let pairs = Builder::build(|b| {
            let row = b.row();
            [self.emit(b), values.emit_at(b, row)].concat()
        });
        self.with_items(pairs, at)
    }

    /// The total of each row.
    pub fn reduce_rows(&self, monoid: Monoid, at: SourceLine) -> Result<Self> {
        let segments = self.rows();
        let columns = self.device.backend().columns(&monoid.types(), segments.rows.capacity)?;
        let fold = Fold { input: self.input(), monoid, output: storer(&columns, 1) };
        self.device.run(Primitive::SegmentedReduce(segments.clone(), fold), at)?;
        Ok(Self::stored(&self.device, segments.rows.clone(), &columns))
    }
}
