//! Small invented files, and what each must read as or why it must be refused.

mod text;
mod values;
mod writing;

use super::parse::parse;
use crate::io::Value;
use crate::io::file::Flaw;

const REAL: &str = "coordinate real general";
const INTEGER: &str = "coordinate integer general";
const COMPLEX: &str = "coordinate complex general";
const CLEAN: &str = "%%MatrixMarket matrix coordinate real general\n2 3 2\n2 3 1.5\n1 1 -4\n";
const CLEAN_ENTRIES: [(u32, u32, f64); 2] = [(1, 2, 1.5), (0, 0, -4.0)];

fn file(kind: &str, rest: &str) -> String {
    format!("%%MatrixMarket matrix {kind}\n{rest}")
}

#[track_caller]
fn entries<T: Value>(bytes: impl AsRef<[u8]>) -> Vec<(u32, u32, T)> {
    let matrix = parse::<T>(bytes.as_ref()).unwrap();
    let [rows, columns] = &matrix.coordinates[..] else { panic!("not a matrix") };
    assert_eq!([rows.len(), columns.len()], [matrix.values.len(); 2]);
    (0..rows.len()).map(|i| (rows[i], columns[i], matrix.values[i])).collect()
}

#[track_caller]
fn dense(text: String) -> Vec<Vec<i32>> {
    let shape = parse::<i32>(text.as_bytes()).unwrap().shape;
    let mut matrix = vec![vec![None; shape[1]]; shape[0]];
    for (row, column, value) in entries(text) {
        assert_eq!(matrix[row as usize][column as usize].replace(value), None);
    }
    let all_given = |row: Vec<_>| row.into_iter().map(Option::unwrap).collect();
    matrix.into_iter().map(all_given).collect()
}

#[track_caller]
fn error<T: Value>(bytes: impl AsRef<[u8]>) -> Flaw {
    parse::<T>(bytes.as_ref()).unwrap_err()
}

#[track_caller]
fn assert_refused<T: Value>(bytes: impl AsRef<[u8]>, line: u64, cause: &str) {
    let error = error::<T>(bytes);
    assert!(error.problem.to_string().contains(cause), "{}", error.problem);
    assert_eq!(error.line, Some(line), "{}", error.problem);
}

fn one_value(kind: &str, token: &str) -> String {
    file(kind, &format!("2 2 1\n2 1 {token}\n"))
}

#[track_caller]
fn value<T: Value>(kind: &str, token: &str) -> T {
    entries(one_value(kind, token))[0].2
}
