//! The work of the `sparse/` cases, and its right answers.

use bytemuck::cast_slice;

use crate::answer::Column::{self, Floats, Integers, Iterate};
use crate::cg;
use crate::matrix::{Csr, Entry, Triplets};

/// An operation on square matrices. A sparse answer is the positions, columns and values of CSR,
/// with each row's columns in order.
pub enum SparseWork {
    Assemble(Triplets),
    /// The product with a vector.
    Matvec {
        matrix: Csr,
        x: Vec<f32>,
    },
    /// The product with a dense matrix of [`DENSE_COLUMNS`]. It and the answer are row-major.
    Spmm {
        matrix: Csr,
        x: Vec<f32>,
    },
    Transpose(Csr),
    /// No entries cancel, since libraries differ on whether to keep those that do.
    Add(Csr, Csr),
    /// The product of the matrix with itself. No entries cancel here either.
    Square(Csr),
    /// Where [`cg::TURNS`] of Jacobi-preconditioned conjugate gradients lead from zero.
    Cg {
        matrix: Csr,
        b: Vec<f32>,
    },
}

pub const DENSE_COLUMNS: usize = 32;

impl SparseWork {
    /// The operation's name, and the inputs that it must read.
    pub fn describe(&self) -> (&'static str, Vec<&[u8]>) {
        let (name, matrix, others) = match self {
            Self::Assemble(Triplets { shape, rows, columns, values }) => {
                let (rows, columns) = (cast_slice(rows), cast_slice(columns));
                return ("assemble", vec![cast_slice(values), rows, columns, cast_slice(shape)]);
            }
            Self::Matvec { matrix, x } => ("matvec", matrix, vec![cast_slice(x)]),
            Self::Spmm { matrix, x } => ("spmm", matrix, vec![cast_slice(x)]),
            Self::Transpose(matrix) => ("transpose", matrix, vec![]),
            Self::Add(first, second) => ("add", first, bytes(second)),
            Self::Square(matrix) => ("square", matrix, vec![]),
            Self::Cg { matrix, b } => {
                ("cg", matrix, vec![cast_slice(b), bytemuck::bytes_of(&cg::TURNS)])
            }
        };
        (name, [bytes(matrix), others].concat())
    }

    pub fn expected(&self) -> Vec<Column> {
        match self {
            Self::Assemble(triplets) => compressed(triplets.shape, triplets.entries()),
            Self::Matvec { matrix, x } | Self::Spmm { matrix, x } => vec![Floats(matrix.times(x))],
            Self::Transpose(matrix) => {
                let mirrored = matrix.entries().map(|(row, column, value)| (column, row, value));
                compressed(matrix.shape, mirrored)
            }
            Self::Add(first, second) => {
                compressed(first.shape, first.entries().chain(second.entries()))
            }
            Self::Square(matrix) => {
                let products = matrix.entries().flat_map(|(row, middle, left)| {
                    matrix.row(middle).map(move |(column, right)| (row, column, left * right))
                });
                compressed(matrix.shape, products)
            }
            Self::Cg { matrix, b } => {
                vec![Iterate(cg::solve(matrix, &matrix.diagonal(), b, cg::TURNS))]
            }
        }
    }
}

fn bytes(matrix: &Csr) -> Vec<&[u8]> {
    vec![cast_slice(&matrix.values), cast_slice(&matrix.columns), cast_slice(&matrix.positions)]
}

fn compressed(shape: [usize; 2], entries: impl Iterator<Item = Entry>) -> Vec<Column> {
    let matrix = Csr::from_entries(shape, entries);
    vec![Integers(matrix.positions), Integers(matrix.columns), Floats(matrix.values)]
}
