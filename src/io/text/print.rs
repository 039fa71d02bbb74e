//! Writing lines of numbers. Runs of lines are spelt out, and compressed, in parallel.

use std::path::Path;

use super::gzip;
use crate::Result;
use crate::io::part::Part;
use crate::io::value::stored_parts;
use crate::io::{Value, file, tasks};

/// The lines of one task: enough that compressing them on their own costs almost nothing.
const RUN: usize = 1 << 14;

/// The end of a text, where a line is being written. Each number is followed by a space.
pub struct Line(Vec<u8>);

impl Line {
    /// Adds a coordinate, counted from 1.
    #[inline]
    pub fn index(&mut self, coordinate: u32) {
        self.value(coordinate + 1);
    }

    #[inline]
    pub fn value(&mut self, value: impl Value) {
        for part in stored_parts(value) {
            part.print(&mut self.0);
            self.0.push(b' ');
        }
    }

    fn end(&mut self) {
        self.0.pop();
        self.0.push(b'\n');
    }
}

/// Writes `header` and then `count` lines, to each of which `print` adds one number or more.
///
/// If the name ends in `.gz`, each run becomes a member of a gzip file.
pub fn write(
    path: &Path,
    header: &str,
    count: usize,
    print: &(dyn Fn(usize, &mut Line) + Sync),
) -> Result<()> {
    let is_gzip = gzip::is_asked_for(path);
    let encode = |run: usize| {
        let mut line = Line(if run == 0 { header.into() } else { Vec::new() });
        for index in (run * RUN..count).take(RUN) {
            print(index, &mut line);
            line.end();
        }
        if is_gzip { gzip::member(&line.0) } else { Ok(line.0) }
    };
    let runs = count.div_ceil(RUN).max(1);
    file::write(path, &mut |file| tasks::write_in_order(file, runs, &encode))
}
