//! The work of `io/mtx_read`, and its right answer.

use rayon::prelude::*;

use crate::answer::Column::{self, Integers};
use crate::answer::double_words;

/// A Matrix Market file, to be read into rows, columns and `f64` values in the file's order.
pub struct MtxWork {
    pub text: String,
    pub entries: Vec<(u32, u32, f64)>,
}

impl MtxWork {
    /// A real coordinate file. Each value has the fewest digits that give back all of its bits.
    pub fn new([rows, columns]: [usize; 2], entries: Vec<(u32, u32, f64)>) -> Self {
        let mut text = "%%MatrixMarket matrix coordinate real general\n".to_owned();
        text += &format!("{rows} {columns} {}\n", entries.len());
        let line = |&(row, column, value): &_| format!("{} {} {value:e}\n", row + 1, column + 1);
        text.par_extend(entries.par_iter().map(line));
        Self { text, entries }
    }

    pub fn expected(&self) -> Vec<Column> {
        let (rows, columns, values): (_, _, Vec<f64>) = self.entries.iter().copied().collect();
        vec![Integers(rows), Integers(columns), Integers(double_words(&values))]
    }
}
