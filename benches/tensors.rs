//! Times each sparse operation, on matrices that all have about the same number of entries.
//!
//! ```text
//! SPRAG_BACKEND=cpu cargo bench --bench tensors -- [--entries 3000017] [--matrix NAME] [--profile] [NAME]...
//! ```
//!
//! It prints milliseconds, beside those of a plain copy of the columns and the values.

mod common;
#[path = "common/table.rs"]
mod table;

use sprag::{
    Array, Assembly, Device, Expr, Format, Jacobi, Max, MinPlus, Result, Solver, Sparse, Sum,
    Width, lit,
};

use self::common::{Outcome, hash, uniform};
use self::table::{Case, cases};

/// The row and the column of entry `k`, given the number of rows.
type Place = fn(Expr<u32>, u32) -> (Expr<u32>, Expr<u32>);

/// Each with its mean number of entries in a row.
const MATRICES: [(&str, usize, Place); 3] = [
    ("banded", 5, |k, rows| {
        let step = (k % 5 % 4 / 2).eq(0).select::<u32>(1, rows.isqrt()) * (k % 5).min(1);
        (k / 5, (k / 5 + (k % 5 % 2).eq(0).select(step, rows - step)) % rows)
    }),
    ("uniform", 27, |k, rows| (hash(k, 1) % rows, hash(k, 2) % rows)),
    ("power law", 10, |k, rows| {
        let rank = (uniform(k, 1).powi(4) * (rows - 1) as f32).cast::<u32>();
        (hash(rank, 3) % rows, hash(k, 2) % rows)
    }),
];

const FEATURES: usize = 16;

struct Input {
    /// Shuffled, with a few duplicates.
    triplets: (Array<u32>, Array<u32>, Array<f32>),
    a: Sparse<f32>,
    /// The same, a column to the right.
    b: Sparse<f32>,
    coo: Sparse<f32>,
    wide_indices: Sparse<f32>,
    /// Two entries in each row.
    thin: Sparse<f32>,
    cube: Sparse<f32>,
    frontier: Sparse<f32>,
    assembly: Assembly,
    solver: Solver<f32>,
    x: Array<f32>,
    wide: Array<f32>,
    ids: Array<u32>,
}

const CASES: &[Case<Input>] = cases! {
    "copy", |Input { a, .. }| a.coordinates()?[1].zip(&a.values()).map(|pair| pair).collect();
    "assemble", |Input { triplets: (i, j, v), x, .. }| Sparse::from_triplets([x.len().wait()?; 2], i, j, v);
    "refill", |Input { assembly, triplets, .. }| assembly.fill(&triplets.2);
    "from_parts", |Input { a, .. }| Sparse::from_parts(a.shape(), a.format(), &a.to_parts()?);
    "coo_to_csr", |Input { coo, .. }| coo.to_format(&Format::csr());
    "to_dcsr", |Input { a, .. }| a.to_format(&Format::dcsr());
    "to_csc", |Input { a, .. }| a.to_format(&Format::csc());
    "reshape", |Input { a, .. }| a.slice(1, ..1000)?.reshape(&[1000, a.shape()[0]]);
    "slice", |Input { a, .. }| a.slice(1, 100..);
    "select_rows", |Input { a, ids, .. }| a.select_rows(ids).wait();
    "concat", |Input { a, b, .. }| Sparse::concat([a, b], 0);
    "concat_columns", |Input { a, b, .. }| Sparse::concat([a, b], 1);
    "triangle", |Input { a, .. }| a.lower_triangle(0);
    "diagonal", |Input { a, .. }| a.diagonal(0);
    "get", |Input { a, triplets: (i, j, _), .. }| a.get(&[i, j]);
    "scale_rows", |Input { a, x, .. }| a.scale_rows(x);
    "add", |Input { a, b, .. }| a.add(b);
    "multiply", |Input { a, b, .. }| a.multiply(b);
    "row_sums", |Input { a, .. }| a.reduce_as_dense(&[1], Sum);
    "column_peaks", |Input { a, .. }| a.reduce_stored(&[0], Max);
    "matvec", |Input { a, x, .. }| a.matvec(x);
    "matvec_coo", |Input { coo, x, .. }| coo.matvec(x);
    "matvec_u64", |Input { wide_indices, x, .. }| wide_indices.matvec(x);
    "matvec_transposed", |Input { a, x, .. }| a.matvec_transposed(x);
    "min_plus", |Input { a, x, .. }| a.matvec_with(MinPlus, x);
    "matvec_sparse", |Input { a, frontier, .. }| a.matvec_sparse(frontier).wait();
    "matmul_dense", |Input { a, wide, .. }| a.matmul_dense(&wide.chunks(FEATURES));
    "sddmm", |Input { a, wide, .. }| a.sddmm(&wide.chunks(FEATURES), &wide.chunks(FEATURES));
    "matmul", |Input { a, thin, .. }| a.matmul(thin).wait();
    "times_vector", |Input { cube, x, .. }| cube.times_vector(2, x);
    "mttkrp", |Input { cube, wide, .. }| cube.mttkrp(0, &[(); 3].map(|()| wide.chunks(FEATURES)));
    "cg_iteration", |Input { solver, .. }| solver.step();
};

fn input(device: &Device, entries: usize, per_row: usize, place: Place) -> Result<Input> {
    let (rows, entries) = (entries.div_ceil(per_row), entries / per_row * per_row);
    let order = device.tabulate(entries, |k| hash(k, 7)).argsort()?;
    let (i, j) = order.map(|k| place(k, rows as u32)).collect()?.unzip();
    let values = device.tabulate(entries, |k| uniform(k, 4)).collect()?;
    let build = |columns: &[&Array<u32>], format: Format| {
        Sparse::from_coordinates(&vec![rows; columns.len()], columns, &values, &format)?
            .shrink_to_fit()
            .wait()
    };
    let a = build(&[&i, &j], Format::csr())?;
    let ids = device.tabulate(rows, |k| hash(k, 5) % rows as u32).collect()?;
    let x = device.tabulate(rows, |k| uniform(k, 6)).collect()?;
    let thin = Sparse::from_triplets([rows; 2], &device.arange(0, rows as u32, 1), &ids, &x)?;

    // It never converges, so that each step does the work of an iteration.
    let positive =
        a.add(&Sparse::from_diagonal(&device.fill(rows, 3.0))?)?.shrink_to_fit().wait()?;
    let jacobi = Jacobi::new(&positive)?;
    let solver = Solver::cg(&positive).preconditioner(&jacobi).tolerance(0.0).turns(1).build()?;
    solver.start(&x)?;
    Ok(Input {
        b: build(&[&i, &((&j + 1) % rows as u32)], Format::csr())?,
        coo: a.to_format(&Format::coo(2))?,
        wide_indices: a.to_format(&Format::csr().with_widths(Width::U64, Width::U64))?,
        thin: thin.add(&Sparse::identity(device, rows)?)?.shrink_to_fit().wait()?,
        cube: build(&[&i, &(&j % 4), &j.map(|j| j >> lit(2))], Format::csf(3))?,
        frontier: Sparse::from_coordinates(
            &[rows],
            &[&ids.take(1000)],
            &x.take(1000),
            &Format::coo(1),
        )?,
        assembly: Assembly::new(&[rows; 2], &[&i, &j], &Format::csr())?,
        wide: device.tabulate(rows * FEATURES, |k| uniform(k, 8)).collect()?,
        triplets: (i, j, values),
        a,
        solver,
        x,
        ids,
    })
}

fn main() -> Outcome<()> {
    let mut arguments = pico_args::Arguments::from_env();
    let entries = arguments.opt_value_from_str("--entries")?.unwrap_or(3_000_017);
    let chosen: String = arguments.opt_value_from_str("--matrix")?.unwrap_or_default();
    let device = Device::auto()?;
    eprintln!("{}, {entries} entries", device.name());

    let matrices = MATRICES.into_iter().filter(|(name, ..)| name.contains(&chosen));
    let input = |(name, per_row, place)| Ok((name, input(&device, entries, per_row, place)?));
    table::print(&device, arguments, &matrices.map(input).collect::<Result<Vec<_>>>()?, CASES)
}
