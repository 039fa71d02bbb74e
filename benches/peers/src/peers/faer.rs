//! faer's sparse matrices, on every core where it can use them.

use anyhow::Result;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::sparse::linalg::matmul::sparse_dense_matmul;
use faer::sparse::utils::{transpose, transpose_scratch};
use faer::sparse::{SparseRowMat, SparseRowMatRef, SymbolicSparseRowMatRef, Triplet};
use faer::{Accum, MatMut, MatRef, Par};

use super::host::{computing, filling};
use crate::answer::words;
use crate::matrix::Csr;
use crate::sparse::SparseWork;
use crate::trial::{self, Entered};
use crate::work::Work;

pub fn enter(work: &Work) -> Entered<'_> {
    let Work::Sparse(work) = work else { return Ok(None) };
    match work {
        SparseWork::Assemble(triplets) => {
            let [rows, columns] = triplets.shape;
            let triplet = |(row, column, value)| Triplet::new(row, column, value);
            let triplets: Vec<_> = triplets.entries().map(triplet).collect();
            building(move || Ok(SparseRowMat::try_new_from_triplets(rows, columns, &triplets)?))
        }
        SparseWork::Matvec { matrix, x } | SparseWork::Spmm { matrix, x } => {
            let ([rows, columns], matrix) = (matrix.shape, view(matrix));
            let width = x.len() / columns;
            let x = MatRef::from_row_major_slice(x, columns, width);
            filling(vec![0.0; rows * width], move |y| {
                let y = MatMut::from_row_major_slice_mut(y, rows, width);
                sparse_dense_matmul(y, Accum::Replace, matrix, x, 1.0, Par::rayon(0));
            })
        }
        SparseWork::Transpose(matrix) => {
            // Its routine takes compressed columns, which are the compressed rows of the transpose.
            let by_columns = view(matrix).transpose();
            let (rows, columns) = by_columns.shape();
            let scratch = MemBuffer::new(transpose_scratch::<u32>(rows, columns));
            let entries = matrix.values.len();
            computing(
                (vec![0; rows + 1], vec![0; entries], vec![0.0; entries], scratch),
                move |(positions, columns, values, scratch)| {
                    transpose(values, positions, columns, by_columns, MemStack::new(scratch));
                },
                |(positions, columns, values, _)| {
                    vec![positions.clone(), columns.clone(), words(values.clone())]
                },
            )
        }
        SparseWork::Add(first, second) => {
            let (first, second) = (view(first), view(second));
            building(move || Ok(first + second))
        }
        SparseWork::Square(matrix) => {
            let matrix = view(matrix);
            building(move || Ok(matrix * matrix))
        }
        SparseWork::Cg { .. } => Ok(None),
    }
}

fn view(Csr { shape, positions, columns, values }: &Csr) -> SparseRowMatRef<'_, u32, f32> {
    let pattern =
        SymbolicSparseRowMatRef::new_checked(shape[0], shape[1], positions, None, columns);
    SparseRowMatRef::new(pattern, values)
}

/// A trial whose call allocates a new matrix.
fn building<'a>(call: impl Fn() -> Result<SparseRowMat<u32, f32>> + 'a) -> Entered<'a> {
    trial::returning(
        call,
        || Ok(()),
        |matrix| {
            let values = words(matrix.val().to_vec());
            Ok(vec![matrix.row_ptr().to_vec(), matrix.col_idx().to_vec(), values])
        },
    )
}
