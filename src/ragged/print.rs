//! The text of a ragged array on the host: a line for each row, and then its type.

use std::fmt::{self, Formatter};
use std::ops::Range;

use super::HostRagged;
use crate::Element;

/// A list of more than twice this many is shown by this many from each end.
const EDGE: usize = 4;

/// A type such as `5 * var * 3 * f32`.
pub(super) fn type_text<T>(rows: u32, depth: usize, features: usize) -> String {
    let pieces = std::any::type_name::<T>()
        .split_inclusive(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
    let element: String = pieces.filter_map(|path| path.rsplit("::").next()).collect();
    format!("{rows} * {}{features} * {element}", "var * ".repeat(depth))
}

fn list(
    f: &mut Formatter<'_>,
    range: Range<usize>,
    separator: &str,
    show: impl Fn(&mut Formatter<'_>, usize) -> fmt::Result,
) -> fmt::Result {
    let is_elided = range.len() > 2 * EDGE && !f.alternate();
    let hidden =
        if is_elided { range.start + EDGE..range.end - EDGE } else { range.end..range.end };
    f.write_str("[")?;
    for index in (range.start..hidden.start).chain(hidden.end..range.end) {
        if index == hidden.end {
            write!(f, "{separator}...")?;
        }
        if index > range.start {
            f.write_str(separator)?;
        }
        show(f, index)?;
    }
    f.write_str("]")
}

impl<T: Element> HostRagged<T> {
    /// Writes the rows of a level, or below the last level, the items.
    fn write(&self, f: &mut Formatter<'_>, level: usize, range: Range<usize>) -> fmt::Result {
        let scalar = |f: &mut Formatter<'_>, index: usize| match f.precision() {
            Some(precision) => write!(f, "{:.precision$?}", self.scalars[index]),
            None => write!(f, "{:?}", self.scalars[index]),
        };
        match (self.levels.get(level), self.features) {
            (Some(offsets), _) => list(f, range, &format!(",\n {:level$}", ""), |f, row| {
                self.write(f, level + 1, offsets.range(row))
            }),
            (None, 1) => list(f, range, ", ", scalar),
            (None, features) => list(f, range, ", ", |f, item| {
                list(f, item * features..(item + 1) * features, ", ", scalar)
            }),
        }
    }
}

/// `{:#}` elides nothing, and `{:.2}` rounds the floats.
impl<T: Element> fmt::Display for HostRagged<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let rows = self.levels[0].rows();
        self.write(f, 0, 0..rows as usize)?;
        write!(f, "\n{}", type_text::<T>(rows, self.levels.len(), self.features))
    }
}

/// As for `Display`, with nothing elided.
impl<T: Element> fmt::Debug for HostRagged<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{self:#}")
    }
}
