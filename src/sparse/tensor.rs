//! The untyped core of a sparse tensor: the arrays of each level of its format, and its values.

use super::Format;
use crate::Result;
use crate::array::Flat;
use crate::backend::{Builder, Column, Monoid, Segments};
use crate::error::SourceLine;
use crate::ir::Builtin;

#[derive(Clone)]
pub(super) struct Tensor {
    pub shape: Vec<usize>,
    pub format: Format,
    /// One for each level of the format. Every coordinate is inside its dimension.
    pub levels: Vec<Stored>,
    /// One for each entry of the last level.
    pub values: Flat,
}

/// The arrays of one level.
#[derive(Clone)]
pub(super) enum Stored {
    Dense,
    /// Each entry of the level above is a row of these segments.
    Compressed {
        positions: Segments,
        coordinates: Column,
    },
}

impl Tensor {
    /// The rows of a CSR matrix, and the column of each entry.
    pub fn csr(&self) -> (&Segments, &Column) {
        let [Stored::Dense, Stored::Compressed { positions, coordinates }] = &self.levels[..]
        else {
            unreachable!("every tensor is assembled as CSR")
        };
        (positions, coordinates)
    }

    pub fn matvec(&self, x: &Flat, at: SourceLine) -> Result<Flat> {
        self.values.require_same_device(x, at)?;
        let ((rows, columns), x) = (self.csr(), x.with_len(self.shape[1] as u32, at)?);
        let products = Builder::build(|b| {
            let entry = b.index();
            let column = b.load(columns, entry);
            let factors = [self.values.emit(b)[0], x.emit_at(b, column)[0]];
            vec![b.apply(Builtin::Mul, &factors)]
        });
        let products =
            Flat { segments: Some(rows.clone()), ..self.values.with_items(products, at)? };
        products.reduce(Monoid::from_zero(Builtin::Add, x.types()[0]), None, at)
    }
}
