//! The segmented primitives. A chunk is an equal stretch of the merge path of items and row ends.

use std::ops::Range;

use bytemuck::cast_slice;

use super::combiner::Combiner;
use super::elements::{Element, Elements, Slices, part};
use super::{CHUNK, LANES, Run, spread, values};
use crate::Result;
use crate::backend::{Closure, Fold, Segments};
use crate::ir::{Op, Type};

struct Path<'a> {
    /// Where each row ends.
    ends: &'a [u32],
    steps: usize,
}

/// Up to a block of items, and up to as many rows that finish among them.
struct Block<'a> {
    items: Range<usize>,
    first_row: usize,
    ends: &'a [u32],
}

impl<'a> Path<'a> {
    fn new(run: &Run<'_>, segments: &'a Segments) -> Self {
        let rows = run.len(&segments.rows);
        let ends: &[u32] = &cast_slice(values(&segments.offsets, rows + 1))[1..];
        Self { ends, steps: rows + ends.last().map_or(0, |&end| end as usize) }
    }

    fn chunks(&self) -> usize {
        self.steps.div_ceil(CHUNK)
    }

    /// The rows finished, and the items taken, before a chunk.
    fn cut(&self, chunk: usize) -> (usize, usize) {
        let steps = self.steps.min(chunk * CHUNK);
        let (mut low, mut high) = (0, self.ends.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.ends[middle] as usize + middle < steps {
                low = middle + 1
            } else {
                high = middle
            }
        }
        (low, steps - low)
    }

    fn blocks(&self, chunk: usize) -> impl Iterator<Item = Block<'a>> {
        let ((mut row, mut item), (end_row, end_item)) = (self.cut(chunk), self.cut(chunk + 1));
        std::iter::from_fn(move || {
            let (ends, limit) =
                (&self.ends[row..end_row.min(row + LANES)], end_item.min(item + LANES));
            // A search that goes forwards reads the offsets in the order that the cache expects.
            let is_inside = |&end: &u32| end as usize <= limit;
            let skipped =
                16 * ends.iter().skip(15).step_by(16).take_while(|end| is_inside(end)).count();
            let ends =
                &ends[..skipped + ends[skipped..].iter().take_while(|end| is_inside(end)).count()];
            let stop = ends.get(LANES - 1).map_or(limit, |&end| end as usize);
            let block = Block { items: item..stop, first_row: row, ends };
            (row, item) = (row + ends.len(), stop);
            Some(block).filter(|block| !block.items.is_empty() || !block.ends.is_empty())
        })
    }
}

impl Block<'_> {
    /// The lanes of each row that finishes.
    fn rows(&self) -> impl Iterator<Item = Range<usize>> {
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&end| std::mem::replace(&mut start, end as usize - self.items.start)..start)
    }

    /// The lanes after those.
    fn rest(&self) -> Range<usize> {
        self.ends.last().map_or(0, |&end| end as usize - self.items.start)..self.items.len()
    }

    /// The row of each item, if `function` asks for it.
    fn row_ids<'b>(&self, function: &Closure, ids: &'b mut Vec<u32>) -> &'b [u32] {
        // A short row is one store that runs on past its end, where the next row overwrites it.
        const SHORT: usize = 8;
        if function.function.uses(Op::Row) {
            ids.resize(LANES + SHORT, 0);
            for (row, lanes) in (self.first_row as u32..).zip(self.rows().chain([self.rest()])) {
                ids[lanes.start..][..SHORT].fill(row);
                if lanes.len() > SHORT {
                    ids[lanes].fill(row);
                }
            }
        }
        ids
    }
}

/// What a chunk leaves for the others: its part of the first row that it finishes, unless it is the
/// first chunk, and its part of the row that it leaves open.
struct Leftovers {
    head: Option<(usize, Element)>,
    tail: Element,
}

impl Run<'_> {
    pub(super) fn segmented_for_each(&self, segments: &Segments, closure: &Closure) -> Result<()> {
        let (path, body) = (Path::new(self, segments), self.prepare(closure)?);
        spread(
            path.chunks(),
            || (body.machine(path.steps), Vec::new()),
            |(body, ids), chunk| {
                for block in path.blocks(chunk) {
                    body.run(block.items.clone(), block.row_ids(closure, ids), &[]);
                }
            },
        );
        Ok(())
    }

    pub(super) fn segmented_reduce(&self, segments: &Segments, fold: &Fold) -> Result<()> {
        let (input, output) = (self.prepare(&fold.input)?, self.prepare(&fold.output)?);
        let (path, restarting) = (Path::new(self, segments), fold.monoid.restarting(Type::Bool));
        let (operator, restarting) = (self.operator(&fold.monoid)?, self.operator(&restarting)?);
        let (types, dot) = (&operator.types[..], self.as_gathered_dot(fold));

        let state = || {
            let machines = (input.machine(path.steps), output.machine(path.steps));
            let totals = Elements::new(types, path.steps.min(LANES));
            (machines, [operator.combiner(), restarting.combiner()], totals, Vec::new())
        };
        let chunks = spread(
            path.chunks(),
            state,
            |((input, output), [combiner, restarting], totals, ids), chunk| {
                let mut left = Leftovers { head: None, tail: operator.identity.clone() };
                for block in path.blocks(chunk) {
                    let dot = dot.as_ref().filter(|dot| dot.suits(block.items.len(), block.ends));
                    let rest = if let Some(dot) = dot {
                        let (_, out) =
                            totals.components_mut().next().expect("a total has a scalar");
                        [dot.rows(block.items.clone(), block.ends, out)][..].into()
                    } else {
                        let values =
                            input.run(block.items.clone(), block.row_ids(&fold.input, ids), &[]);
                        if !block.ends.is_empty() {
                            row_totals(combiner, restarting, &block, &values, totals);
                        }
                        combiner.total(&part(types, &values, block.rest()))
                    };
                    if block.ends.is_empty() {
                        left.tail = combiner.pair(&left.tail, &rest);
                        continue;
                    }
                    let first =
                        combiner.pair(&std::mem::replace(&mut left.tail, rest), &totals.get(0));
                    totals.set(0, &first);
                    let is_head = chunk > 0 && left.head.is_none();
                    if is_head {
                        left.head = Some((block.first_row, first));
                    }
                    let done = usize::from(is_head)..block.ends.len();
                    output.run(
                        block.first_row + done.start..block.first_row + done.end,
                        &[],
                        &totals.slices(done),
                    );
                }
                left
            },
        );

        let flagged = |left: &Leftovers| {
            left.tail.iter().copied().chain([left.head.is_some().into()]).collect()
        };
        let tails: Vec<Element> = chunks.iter().map(flagged).collect();
        let carries =
            restarting.combiner().scan(&Elements::from_list(&restarting.types, &tails).all());
        let (mut combiner, mut output) = (operator.combiner(), output.machine(1));
        for (chunk, (row, head)) in
            chunks.iter().enumerate().filter_map(|(k, left)| Some((k, left.head.as_ref()?)))
        {
            let total = combiner.pair(&carries.get(chunk - 1)[..types.len()], head);
            output.run(*row..row + 1, &[], &Elements::repeat(types, &total, 1).all());
        }
        Ok(())
    }
}

/// Reduces what a block has of each row that finishes in it.
fn row_totals(
    combiner: &Combiner<'_>,
    restarting: &mut Combiner<'_>,
    block: &Block<'_>,
    values: &[&[u8]],
    totals: &mut Elements<'_>,
) {
    let identity = &combiner.operator.identity;
    if let Some(native) = combiner.operator.native() {
        for (k, (native, (_, out))) in native.iter().zip(totals.components_mut()).enumerate() {
            native.rows(identity[k], values[k], block.items.start as u32, block.ends, out);
        }
        return;
    }
    let mut starts = vec![0u32; block.items.len() + 1];
    block.rows().for_each(|lanes| starts[lanes.end] = 1);
    let flagged: Slices<'_> =
        values.iter().copied().chain([cast_slice(&starts[..block.items.len()])]).collect();
    let prefixes = restarting.scan(&flagged);
    totals.pick(&prefixes.all(), identity, || block.rows().map(|mut lanes| lanes.next_back()));
}
