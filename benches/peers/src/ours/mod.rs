//! sprag, through its public API. No other module calls it.

mod nested;

use anyhow::Result;
use sprag::io::matrix_market;
use sprag::{Array, Device, Format, Jacobi, Param, Ragged, Slot, Solver, Sparse, Sum};
use tempfile::NamedTempFile;

use crate::answer::{Answer, double_words, words};
use crate::cg;
use crate::matrix::{Csr, Triplets};
use crate::options::Backend;
use crate::ragged::{NO_ROW, Operation, RaggedWork};
use crate::sparse::{DENSE_COLUMNS, SparseWork};
use crate::trial::{self, Contender, Entered};
use crate::work::{STEPS, Work};

pub struct Ours {
    device: Device,
}

impl Ours {
    pub fn open(backend: Backend) -> Result<Self> {
        let device = match backend {
            Backend::Gpu => Device::gpu()?,
            Backend::Cpu => Device::cpu(),
        };
        Ok(Self { device })
    }

    pub fn adapter(&self) -> &str {
        self.device.name()
    }

    fn trial<'a, T: 'a, E>(
        &'a self,
        call: impl Fn() -> Result<T, E> + 'a,
        read: impl Fn(&T) -> Result<Answer> + 'a,
    ) -> Entered<'a>
    where
        anyhow::Error: From<E>,
    {
        let wait = || Ok(self.device.finish().wait()?);
        trial::returning(move || Ok(call()?), wait, read)
    }

    fn enter_ragged<'a>(&'a self, work: &'a RaggedWork) -> Entered<'a> {
        let upload = |values| {
            Ragged::from_offsets(self.device.array(values)?.chunks(work.features), &work.offsets)
        };
        let (x, values) = (upload(&work.values)?, |rows: &Ragged<f32>| floats(&rows.flatten()));
        match &work.operation {
            Operation::BroadcastAdd { per_row } => {
                let per_row = self.device.array(per_row)?;
                self.trial(move || (&x + per_row.per_row()).collect(), values)
            }
            Operation::Swizzle { order } => {
                self.trial(move || x.select_rows(order)?.collect(), values)
            }
            Operation::CatItems { second } => {
                let second = upload(second)?;
                self.trial(move || Ragged::concat_items([&x, &second]), values)
            }
            Operation::CatFeatures { second } => {
                let second = upload(second)?;
                self.trial(move || Ragged::concat_features([&x, &second]), values)
            }
            Operation::Padpack => self.trial(
                move || x.padpack().wait(),
                |packing| {
                    let rows = packing.slot_rows.map(|row| row.unwrap_or(NO_ROW));
                    [&packing.slot_items, &rows, &packing.item_slots]
                        .map(|map| Ok(map.read().wait()?))
                        .into_iter()
                        .collect()
                },
            ),
            Operation::Softmax => self.trial(move || x.softmax_rows()?.collect(), values),
            Operation::SortRows => self.trial(move || x.sort_rows(), values),
            Operation::Pairs => self.trial(
                move || x.pairs().exact().wait()?.collect(),
                move |pairs| {
                    let (firsts, seconds) = pairs.unzip();
                    Ok([values(&firsts)?, values(&seconds)?].concat())
                },
            ),
        }
    }

    fn enter_sparse<'a>(&'a self, work: &'a SparseWork) -> Entered<'a> {
        let device = &self.device;
        match work {
            SparseWork::Assemble(triplets) => self.trial(self.assembler(triplets)?, csr),
            SparseWork::Matvec { matrix, x } => {
                let (matrix, x) = (self.matrix(matrix)?, device.array(x)?);
                self.trial(move || matrix.matvec(&x), floats)
            }
            SparseWork::Spmm { matrix, x } => {
                let (matrix, x) = (self.matrix(matrix)?, device.array(x)?);
                self.trial(move || matrix.matmul_dense(&x.chunks(DENSE_COLUMNS)), floats)
            }
            SparseWork::Transpose(matrix) => {
                let matrix = self.matrix(matrix)?;
                self.trial(move || matrix.transpose().to_format(&Format::csr()), csr)
            }
            SparseWork::Add(first, second) => {
                let (first, second) = (self.matrix(first)?, self.matrix(second)?);
                self.trial(move || first.add(&second), csr)
            }
            SparseWork::Square(matrix) => {
                let matrix = self.matrix(matrix)?;
                self.trial(move || matrix.matmul(&matrix).wait(), csr)
            }
            SparseWork::Cg { matrix, b } => {
                let (matrix, b) = (self.matrix(matrix)?, device.array(b)?);
                let solver = Solver::cg(&matrix)
                    .preconditioner(&Jacobi::new(&matrix)?)
                    .tolerance(0.0)
                    .turns(cg::TURNS)
                    .build()?;
                trial::reusing(
                    solver,
                    move |solver| Ok(solver.start(&b).and_then(|()| solver.step())?),
                    |_| Ok(device.finish().wait()?),
                    |solver| floats(&solver.solution()?),
                )
            }
        }
    }

    fn matrix(&self, matrix: &Csr) -> Result<Sparse<f32>> {
        let assemble = self.assembler(&Triplets::new(matrix.shape, matrix.entries()))?;
        Ok(assemble()?.shrink_to_fit().wait()?)
    }

    /// Uploads the triplets, and returns the call that assembles them.
    fn assembler(&self, triplets: &Triplets) -> Result<impl Fn() -> Result<Sparse<f32>> + use<>> {
        let shape = triplets.shape;
        let rows = self.device.array(&triplets.rows)?;
        let columns = self.device.array(&triplets.columns)?;
        let values = self.device.array(&triplets.values)?;
        Ok(move || Ok(Sparse::from_triplets(shape, &rows, &columns, &values)?))
    }
}

impl Contender for Ours {
    fn enter<'a>(&'a self, work: &'a Work) -> Entered<'a> {
        let device = &self.device;
        match work {
            Work::Axpy { x, y } => {
                let (x, y) = (device.array(x)?, device.array(y)?);
                let axpy = move || x.zip(&y).map(|(x, y)| x * 2.5 + y).collect();
                self.trial(axpy, floats)
            }
            Work::Fused { x, y } => {
                let (x, y) = (device.array(x)?, device.array(y)?);
                let fused = move || x.zip(&y).map(|(x, y)| (x * x + y).sqrt() * y.exp()).collect();
                self.trial(fused, floats)
            }
            Work::Sum { x } => {
                let x = device.array(x)?;
                self.trial(move || x.sum(), |sum| Ok(vec![words(vec![sum.read().wait()?])]))
            }
            Work::Scan { x } => {
                let x = device.array(x)?;
                self.trial(move || x.scan(Sum), integers)
            }
            Work::Filter { x, below } => {
                let (x, below) = (device.array(x)?, *below);
                self.trial(move || x.filter(|item| item.lt(below)), floats)
            }
            Work::Sort { keys } => {
                let keys = device.array(keys)?;
                self.trial(move || keys.sort(), integers)
            }
            Work::SortPairs { keys, values } => {
                let (keys, values) = (device.array(keys)?, device.array(values)?);
                self.trial(
                    move || keys.sort_pairs(&values),
                    |(keys, values)| Ok(vec![keys.read().wait()?, values.read().wait()?]),
                )
            }
            Work::SumRows { values, offsets } => {
                let rows = Ragged::from_offsets(&device.array(values)?, offsets)?;
                self.trial(move || rows.reduce_rows(Sum), floats)
            }
            Work::Ragged(work) => self.enter_ragged(work),
            Work::Sparse(work) => self.enter_sparse(work),
            Work::Events(work) => self.enter_events(work),
            Work::ReadRecords(work) => self.enter_records(work),
            Work::ReadMtx(work) => {
                let file = NamedTempFile::new()?;
                std::fs::write(&file, &work.text)?;
                self.trial(
                    move || matrix_market::read_triplets::<f64>(&file),
                    |read| Ok([&read.coordinates[..], &[double_words(&read.values)]].concat()),
                )
            }
            Work::Steps { x } => {
                let (x, factor) = (device.array(x)?, Param::new(3));
                let state = Slot::new(&x)?;
                let step = |from: &Array<u32>| state.write(&(from * &factor + 1));
                let plan = device
                    .record(|| step(&x).and((1..STEPS).try_for_each(|_| step(&state.array()))))?;
                self.trial(move || plan.run(), move |()| Ok(vec![state.read().wait()?]))
            }
        }
    }
}

fn floats(array: &Array<f32>) -> Result<Answer> {
    Ok(vec![words(array.read().wait()?)])
}

fn csr(matrix: &Sparse<f32>) -> Result<Answer> {
    let csr = matrix.read_csr().wait()?;
    Ok(vec![csr.positions, csr.columns, words(csr.values)])
}

fn integers(array: &Array<u32>) -> Result<Answer> {
    Ok(vec![array.read().wait()?])
}
