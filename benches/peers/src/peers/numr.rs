//! numr's tensors and sparse matrices, on its wgpu runtime.

use anyhow::Result;
use numr::algorithm::iterative::{CgOptions, IterativeSolvers, PreconditionerType};
use numr::algorithm::sparse::SparseAlgorithms;
use numr::dtype::Element;
use numr::prelude::*;
use numr::runtime::wgpu::{WgpuClient, WgpuDevice, WgpuRuntime};
use numr::sparse::{CooData, CsrData};

use crate::answer::{Answer, words};
use crate::cg;
use crate::matrix::Csr;
use crate::sparse::{DENSE_COLUMNS, SparseWork};
use crate::trial::{self, Contender, Entered};
use crate::work::Work;

type Vector = Tensor<WgpuRuntime>;
type Matrix = CsrData<WgpuRuntime>;

pub struct Numr {
    client: WgpuClient,
}

impl Numr {
    /// numr knows adapters by number, so this tries them until one is `adapter` or none is left.
    pub fn open(adapter: &str) -> Result<Self> {
        let mut index = 0;
        loop {
            let client = WgpuClient::new(WgpuDevice::new(index))?;
            if client.device().adapter_name() == adapter {
                return Ok(Self { client });
            }
            index += 1;
        }
    }

    fn upload<T: Element>(&self, items: &[T]) -> Result<Vector> {
        Ok(Tensor::from_slice(items, &[items.len()], self.client.device())?)
    }

    /// Its sparse matrices take only 64-bit indices.
    fn indices(&self, indices: &[u32]) -> Result<Vector> {
        self.upload(&indices.iter().map(|&index| i64::from(index)).collect::<Vec<_>>())
    }

    fn matrix(&self, matrix: &Csr) -> Result<Matrix> {
        let (positions, columns) =
            (self.indices(&matrix.positions)?, self.indices(&matrix.columns)?);
        Ok(CsrData::new(positions, columns, self.upload(&matrix.values)?, matrix.shape)?)
    }

    fn trial<'a, T: 'a>(
        &'a self,
        call: impl Fn() -> numr::error::Result<T> + 'a,
        read: fn(&T) -> Result<Answer>,
    ) -> Entered<'a> {
        let wait = || {
            self.client.synchronize();
            Ok(())
        };
        trial::returning(move || Ok(call()?), wait, read)
    }

    fn enter_sparse<'a>(&'a self, work: &'a SparseWork) -> Entered<'a> {
        let client = &self.client;
        match work {
            SparseWork::Assemble(triplets) => {
                let triplets = CooData::new(
                    self.indices(&triplets.rows)?,
                    self.indices(&triplets.columns)?,
                    self.upload(&triplets.values)?,
                    triplets.shape,
                )?;
                self.trial(move || triplets.to_csr(), merged)
            }
            SparseWork::Matvec { matrix, x } => {
                let (matrix, x) = (self.matrix(matrix)?, self.upload(x)?);
                self.trial(move || matrix.spmv(&x), floats)
            }
            SparseWork::Spmm { matrix, x } => {
                let x = self.upload(x)?.reshape(&[matrix.shape[1], DENSE_COLUMNS])?;
                let matrix = self.matrix(matrix)?;
                self.trial(move || matrix.spmm(&x), floats)
            }
            SparseWork::Transpose(matrix) => {
                let matrix = self.matrix(matrix)?;
                self.trial(move || matrix.transpose().to_csr(), merged)
            }
            SparseWork::Add(first, second) => {
                let (first, second) = (self.matrix(first)?, self.matrix(second)?);
                self.trial(move || first.add(&second), merged)
            }
            SparseWork::Square(matrix) => {
                let matrix = self.matrix(matrix)?;
                self.trial(move || client.esc_spgemm_csr(&matrix, &matrix), merged)
            }
            SparseWork::Cg { matrix, b } => {
                let (matrix, b) = (self.matrix(matrix)?, self.upload(b)?);
                let options = CgOptions {
                    max_iter: cg::TURNS as usize,
                    rtol: 0.0,
                    atol: 0.0,
                    preconditioner: PreconditionerType::Jacobi,
                };
                let solve = move || client.cg(&matrix, &b, None, options.clone());
                self.trial(solve, |result| floats(&result.solution))
            }
        }
    }
}

impl Contender for Numr {
    fn enter<'a>(&'a self, work: &'a Work) -> Entered<'a> {
        let client = &self.client;
        match work {
            Work::Axpy { x, y } => {
                let (x, y) = (self.upload(x)?, self.upload(y)?);
                self.trial(move || client.add(&client.mul_scalar(&x, 2.5)?, &y), floats)
            }
            Work::Fused { x, y } => {
                let (x, y) = (self.upload(x)?, self.upload(y)?);
                let fused = move || {
                    let root = client.sqrt(&client.fused_mul_add(&x, &x, &y)?)?;
                    client.mul(&root, &client.exp(&y)?)
                };
                self.trial(fused, floats)
            }
            Work::Sum { x } => {
                let x = self.upload(x)?;
                self.trial(move || client.sum(&x, &[0], false), floats)
            }
            Work::Sparse(work) => self.enter_sparse(work),
            _ => Ok(None),
        }
    }
}

fn floats(vector: &Vector) -> Result<Answer> {
    Ok(vec![words(vector.try_to_vec::<f32>()?)])
}

/// numr leaves duplicates side by side. They are added up here, outside its time.
fn merged(matrix: &Matrix) -> Result<Answer> {
    let narrow = |indices: &Vector| -> Result<Vec<u32>> {
        Ok(indices.try_to_vec::<i64>()?.into_iter().map(|index| index as u32).collect())
    };
    let matrix = Csr {
        shape: numr::sparse::SparseStorage::shape(matrix),
        positions: narrow(matrix.row_ptrs())?,
        columns: narrow(matrix.col_indices())?,
        values: matrix.values().try_to_vec()?,
    };
    let matrix = Csr::from_sorted(matrix.shape, matrix.entries());
    Ok(vec![matrix.positions, matrix.columns, words(matrix.values)])
}
