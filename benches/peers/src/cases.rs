//! The list of cases: each is a name and a way to make its work at any size.

use crate::generate::{self, fractions, keys, whole_numbers};
use crate::matrix::Csr;
use crate::options::Size;
use crate::work::Work;

const FLAT: usize = 1 << 24;
const KEYS: usize = 1 << 22;
const LAPLACIAN_ENTRIES: usize = 5_000_000;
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
    case("segmented/sum_powerlaw", |size| {
        sum_rows(size, |items| generate::power_law_rows(items, items / 8, items / 16))
    }),
    case("segmented/sum_giant", |size| sum_rows(size, generate::giant_then_short_rows)),
    case("segmented/sum_empty", |size| {
        sum_rows(size, |items| generate::mostly_empty_rows(items, items / 4))
    }),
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
        Work::Assemble(generate::shuffled_with_duplicates(&matrix))
    }),
    case("latency/sum", |_| Work::Sum { x: whole_numbers(LATENCY) }),
    case("latency/sort", |_| Work::Sort { keys: keys(LATENCY) }),
    case("latency/plan", |_| Work::Steps { x: keys(LATENCY) }),
];

pub struct Case {
    pub name: &'static str,
    pub work: fn(Size) -> Work,
}

impl Case {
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
    Case { name, work }
}

fn sum_rows(size: Size, offsets: fn(usize) -> Vec<u32>) -> Work {
    let items = size.items(FLAT);
    Work::SumRows { values: whole_numbers(items), offsets: offsets(items) }
}

fn matvec(matrix: Csr) -> Work {
    let x = whole_numbers(matrix.shape[1]);
    Work::Matvec { matrix, x }
}
