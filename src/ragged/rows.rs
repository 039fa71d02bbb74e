//! The operations along rows, untyped. Sparse matrices stand on these too.

use crate::Result;
use crate::array::Flat;
use crate::backend::{Allocate, Builder, Fold, Monoid, Primitive, Segments, storer};
use crate::error::SourceLine;

impl Flat {
    fn rows(&self) -> &Segments {
        self.segments.as_ref().expect("only items in rows come here")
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
