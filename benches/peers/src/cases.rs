//! The list of cases: each is a name and a way to make its work at any size.

use crate::events::EventsWork;
use crate::generate::{self, fractions, keys, whole_numbers};
use crate::matrix::Csr;
use crate::mtx::MtxWork;
use crate::options::{Backend, Size};
use crate::ragged::{Operation, RaggedWork};
use crate::records::RecordsWork;
use crate::sparse::{DENSE_COLUMNS, SparseWork};
use crate::work::Work;

const FLAT: usize = 1 << 24;
const KEYS: usize = 1 << 22;
const LAPLACIAN_ENTRIES: usize = 5_000_000;
/// On average, in 100,000 rows.
const RAGGED_ITEMS: usize = 3_200_000;
const FEATURES: usize = 16;
/// They take 125 MB.
const FILE_ENTRIES: usize = 3_540_000;
const LATENCY: usize = 1000;

const CASES: &[Case] = &[
    case("flat/axpy", |size| Work::Axpy {
        x: fractions(size.items(FLAT), 1),
        y: fractions(size.items(FLAT), 2),
    }),
    case("flat/fused", |size| Work::Fused {
        x: fractions(size.items(FLAT), 1),
        y: fractions(size.items(FLAT), 2),
    }),
    case("flat/sum", |size| Work::Sum { x: whole_numbers(size.items(FLAT)) }),
    case("flat/scan", |size| Work::Scan { x: generate::counts(size.items(FLAT)) }),
    case("flat/filter", |size| Work::Filter { x: fractions(size.items(FLAT), 1), below: 0.5 }),
    case("flat/sort", |size| Work::Sort { keys: keys(size.items(KEYS)) }),
    case("flat/sort_pairs", |size| Work::SortPairs {
        keys: keys(size.items(KEYS)),
        values: (0..size.items(KEYS) as u32).collect(),
    }),
    case("segmented/sum_len4", |size| sum_rows(size, |items| generate::rows_of(items, |_| 4))),
    case("segmented/sum_len1000", |size| {
        sum_rows(size, |items| generate::rows_of(items, |_| 1000))
    }),
    case("segmented/sum_powerlaw", |size| sum_rows(size, power_law)),
    case("segmented/sum_giant", |size| sum_rows(size, generate::giant_then_short_rows)),
    case("segmented/sum_empty", |size| {
        sum_rows(size, |items| generate::mostly_empty_rows(items, items / 4))
    }),
    on_rows("ragged/broadcast_add", true, |offsets| {
        ragged(offsets, FEATURES, |rows, _| Operation::BroadcastAdd {
            per_row: fractions(rows * FEATURES, 2),
        })
    }),
    on_rows("ragged/swizzle", true, |offsets| {
        ragged(offsets, FEATURES, |rows, _| Operation::Swizzle {
            order: generate::permutation(rows),
        })
    }),
    on_rows("ragged/cat_items", true, |offsets| {
        ragged(offsets, FEATURES, |_, len| Operation::CatItems { second: fractions(len, 2) })
    }),
    on_rows("ragged/cat_features", true, |offsets| {
        ragged(offsets, FEATURES, |_, len| Operation::CatFeatures { second: fractions(len, 2) })
    }),
    on_rows("ragged/padpack", false, |offsets| ragged(offsets, 1, |_, _| Operation::Padpack)),
    case("ragged/softmax", |size| {
        ragged(power_law(size.items(FLAT)), 1, |_, _| Operation::Softmax)
    }),
    on_rows("ragged/sort_rows", false, |offsets| ragged(offsets, 1, |_, _| Operation::SortRows)),
    on_rows("ragged/pairs", true, |offsets| ragged(offsets, 1, |_, _| Operation::Pairs)),
    case("sparse/matvec_laplacian", |size| {
        matvec(generate::laplacian(size.items(LAPLACIAN_ENTRIES)))
    }),
    case("sparse/matvec_powerlaw", |size| {
        let entries = size.items(10_000_000);
        let positions = generate::power_law_rows(entries, entries / 10, entries / 50);
        matvec(generate::scattered_matrix(positions))
    }),
    case("sparse/assemble", |size| {
        let matrix = generate::laplacian(size.items(LAPLACIAN_ENTRIES));
        Work::Sparse(SparseWork::Assemble(generate::shuffled_with_duplicates(&matrix)))
    }),
    case("sparse/transpose", |size| unsymmetric(size, SparseWork::Transpose)),
    case("sparse/add", |size| {
        unsymmetric(size, |matrix| {
            let shifted = generate::shifted(&matrix);
            SparseWork::Add(matrix, shifted)
        })
    }),
    case("sparse/spgemm", |size| unsymmetric(size, SparseWork::Square)),
    case("sparse/spmm", |size| {
        unsymmetric(size, |matrix| {
            let x = whole_numbers(matrix.shape[1] * DENSE_COLUMNS);
            SparseWork::Spmm { matrix, x }
        })
    }),
    case("sparse/cg_step", |size| {
        let matrix = generate::scaled_laplacian(size.items(LAPLACIAN_ENTRIES));
        let b = whole_numbers(matrix.shape[0]);
        Work::Sparse(SparseWork::Cg { matrix, b })
    }),
    case("nested/adl", |size| Work::Events(EventsWork::new(size.items(1_000_000)))),
    on_host("io/mtx_read", |size| {
        let entries = size.items(FILE_ENTRIES);
        let pattern = generate::scattered_matrix(generate::rows_of(entries, |row| 3 + row % 2));
        let entries = pattern.entries().zip(generate::doubles(entries));
        let entries = entries.map(|((row, column, _), value)| (row, column, value));
        Work::ReadMtx(MtxWork::new(pattern.shape, entries.collect()))
    }),
    on_host("io/tfrecord_read", |size| {
        Work::ReadRecords(RecordsWork::new(100 * size.items(1_000_000)))
    }),
    case("latency/sum", |_| Work::Sum { x: whole_numbers(LATENCY) }),
    case("latency/sort", |_| Work::Sort { keys: keys(LATENCY) }),
    case("latency/plan", |_| Work::Steps { x: keys(LATENCY) }),
];

pub struct Case {
    pub name: &'static str,
    work: Make,
}

enum Make {
    BySize(fn(Size) -> Work),
    /// Work that no device takes part in, and so is run with the CPU backend only.
    OnHost(fn(Size) -> Work),
    /// From the offsets of rows of 0 to 64 items. There are a quarter as many on a GPU if that
    /// flag is set, so that the arrays fit one binding.
    ByRows(bool, fn(Vec<u32>) -> Work),
}

impl Case {
    /// `None` if the case is not for this backend.
    pub fn work(&self, size: Size, backend: Backend) -> Option<Work> {
        match self.work {
            Make::BySize(make) => Some(make(size)),
            Make::OnHost(make) => matches!(backend, Backend::Cpu).then(|| make(size)),
            Make::ByRows(is_large, make) => {
                let share = if is_large && matches!(backend, Backend::Gpu) { 4 } else { 1 };
                Some(make(generate::short_rows(size.items(RAGGED_ITEMS / share) / 32)))
            }
        }
    }

    /// Whether the time runs from the call until the answer is on the host.
    pub fn is_latency(&self) -> bool {
        self.name.starts_with("latency/")
    }

    /// The sizes to run at. A latency case has only one, whichever are wanted.
    pub fn sizes<'a>(&self, wanted: &'a [Size]) -> &'a [Size] {
        if self.is_latency() { &[Size::Standard] } else { wanted }
    }
}

pub fn matching(filter: &str) -> Vec<&'static Case> {
    let matches = |case: &&Case| case.name.contains(filter);
    CASES.iter().filter(matches).collect()
}

const fn case(name: &'static str, work: fn(Size) -> Work) -> Case {
    Case { name, work: Make::BySize(work) }
}

const fn on_host(name: &'static str, work: fn(Size) -> Work) -> Case {
    Case { name, work: Make::OnHost(work) }
}

const fn on_rows(name: &'static str, is_large: bool, work: fn(Vec<u32>) -> Work) -> Case {
    Case { name, work: Make::ByRows(is_large, work) }
}

/// Work on rows of items with this many features. `operation` is given the numbers of rows and values.
fn ragged(offsets: Vec<u32>, features: usize, operation: fn(usize, usize) -> Operation) -> Work {
    let (rows, len) = (offsets.len() - 1, offsets[offsets.len() - 1] as usize * features);
    Work::Ragged(RaggedWork {
        operation: operation(rows, len),
        values: fractions(len, 1),
        offsets,
        features,
    })
}

fn power_law(items: usize) -> Vec<u32> {
    generate::power_law_rows(items, items / 8, items / 16)
}

fn sum_rows(size: Size, offsets: fn(usize) -> Vec<u32>) -> Work {
    let items = size.items(FLAT);
    Work::SumRows { values: whole_numbers(items), offsets: offsets(items) }
}

fn matvec(matrix: Csr) -> Work {
    let x = whole_numbers(matrix.shape[1]);
    Work::Sparse(SparseWork::Matvec { matrix, x })
}

fn unsymmetric(size: Size, work: fn(Csr) -> SparseWork) -> Work {
    Work::Sparse(work(generate::unsymmetric_laplacian(size.items(LAPLACIAN_ENTRIES))))
}
