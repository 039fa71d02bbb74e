//! Which slots of an Arrow array a node takes, so that neighbours are copied together.

use std::ops::Range;

use arrow_buffer::NullBuffer;

#[derive(Clone)]
pub(super) enum Run {
    /// These slots of the array.
    Shown(Range<usize>),
    /// This many blanks.
    Hidden(usize),
}

/// Runs that are not empty, in the order of the node's slots. Those shown may overlap.
#[derive(Default)]
pub(super) struct Runs {
    runs: Vec<Run>,
    slots: usize,
    has_hidden: bool,
}

impl Runs {
    pub fn all(len: usize) -> Self {
        let mut runs = Self::default();
        runs.show(0..len);
        runs
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Run> {
        self.runs.iter().cloned()
    }

    /// For each of the node's slots, its place in the array unless it is hidden.
    pub fn places(&self) -> impl Iterator<Item = Option<usize>> {
        self.iter().flat_map(|run| {
            let (shown, hidden) = match run {
                Run::Shown(range) => (range, 0),
                Run::Hidden(count) => (0..0, count),
            };
            shown.map(Some).chain(std::iter::repeat_n(None, hidden))
        })
    }

    /// The number of the node's slots, or `usize::MAX` if that is less.
    pub fn slots(&self) -> usize {
        self.slots
    }

    pub fn has_hidden(&self) -> bool {
        self.has_hidden
    }

    pub fn show(&mut self, range: Range<usize>) {
        self.slots = self.slots.saturating_add(range.len());
        match self.runs.last_mut() {
            _ if range.is_empty() => {}
            Some(Run::Shown(last)) if last.end == range.start => last.end = range.end,
            _ => self.runs.push(Run::Shown(range)),
        }
    }

    pub fn hide(&mut self, count: usize) {
        self.slots = self.slots.saturating_add(count);
        self.has_hidden |= count > 0;
        match self.runs.last_mut() {
            _ if count == 0 => {}
            Some(Run::Hidden(last)) => *last = last.saturating_add(count),
            _ => self.runs.push(Run::Hidden(count)),
        }
    }

    /// The runs of the items, where each slot has `each`.
    pub fn times(&self, each: usize) -> Self {
        let mut items = Self::default();
        for run in self.iter() {
            match run {
                Run::Shown(range) => items.show(range.start * each..range.end * each),
                Run::Hidden(count) => items.hide(count.saturating_mul(each)),
            }
        }
        items
    }

    /// The same slots with those that are null hidden, and whether any that was shown is.
    pub fn without(&self, nulls: &NullBuffer) -> (Self, bool) {
        let (mut valid, mut has_null) = (Self::default(), false);
        for run in self.iter() {
            match run {
                Run::Hidden(count) => valid.hide(count),
                Run::Shown(range) => {
                    let (own, mut done) = (nulls.slice(range.start, range.len()), 0);
                    for (start, end) in own.valid_slices() {
                        valid.hide(start - done);
                        valid.show(range.start + start..range.start + end);
                        done = end;
                    }
                    valid.hide(range.len() - done);
                    has_null |= own.null_count() > 0;
                }
            }
        }
        (valid, has_null)
    }
}
