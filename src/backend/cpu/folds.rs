//! The flat primitives: `for_each`, `reduce` and `scan`.

use std::ops::Range;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use parking_lot::Mutex;

use super::combiner::Combiner;
use super::elements::{Element, Elements};
use super::machine::Machine;
use super::{CHUNK, LANES, Run, blocks, piece, spread};
use crate::Result;
use crate::backend::{Closure, Fold};

impl Run<'_> {
    pub(super) fn for_each(&self, len: usize, body: &Closure) -> Result<()> {
        let body = self.prepare(body)?;
        spread(
            len.div_ceil(CHUNK),
            || body.machine(len),
            |body, chunk| {
                blocks(piece(chunk, CHUNK, len)).for_each(|block| _ = body.run(block, &[], &[]));
            },
        );
        Ok(())
    }

    pub(super) fn reduce(&self, len: usize, fold: &Fold) -> Result<()> {
        let operator = self.operator(&fold.monoid)?;
        let input = self.prepare(&fold.input)?;
        let totals = spread(
            len.div_ceil(CHUNK),
            || (input.machine(len), operator.combiner()),
            |(input, combiner), chunk| total_of(input, combiner, piece(chunk, CHUNK, len)),
        );
        let total = Elements::repeat(&operator.types, &operator.combiner().total_of(&totals), 1);
        self.prepare(&fold.output)?.machine(1).run(0..1, &[], &total.all());
        Ok(())
    }

    /// Threads take chunks in order. Each reduces its own, which brings that into the cache, waits
    /// for the totals before it, passes them on, and then scans. So memory is read only once.
    pub(super) fn scan(&self, len: usize, fold: &Fold, total: &Closure) -> Result<()> {
        let (input, output) = (self.prepare(&fold.input)?, self.prepare(&fold.output)?);
        let operator = self.operator(&fold.monoid)?;
        let (chunks, relay) = (len.div_ceil(CHUNK), Relay::default());
        let ends = spread(
            chunks.min(rayon::current_num_threads()),
            || (input.machine(len), output.machine(len), operator.combiner()),
            |(input, output, combiner), _| {
                let mut prefixes = Elements::zeroed(&operator.types, len.min(LANES) + 1);
                while let Some(turn) = relay.next(chunks) {
                    let (items, is_last) = (piece(turn.chunk, CHUNK, len), turn.chunk + 1 == chunks);
                    let own = (!is_last).then(|| total_of(input, combiner, items.clone()));
                    let (carry, mut so_far) = (turn.exchange(combiner, own)?, operator.identity.clone());
                    for block in blocks(items) {
                        let seed = combiner.pair(&carry, &so_far);
                        let values = input.run(block.clone(), &[], &[]);
                        let total = combiner.scan_after(&seed, &values, &mut prefixes);
                        so_far = combiner.pair(&so_far, &total);
                        let mut args = prefixes.slices(0..block.len());
                        args.extend(prefixes.slices(1..block.len() + 1));
                        output.run(block, &[], &args);
                    }
                    if is_last {
                        return Some(combiner.pair(&carry, &so_far));
                    }
                }
                None
            },
        );
        let end = ends.iter().flatten().next().unwrap_or(&operator.identity);
        let end = Elements::repeat(&operator.types, end, 1);
        self.prepare(total)?.machine(1).run(0..1, &[], &end.all());
        Ok(())
    }
}

fn total_of(input: &mut Machine<'_>, combiner: &mut Combiner<'_>, items: Range<usize>) -> Element {
    let totals = blocks(items).map(|block| combiner.total(&input.run(block, &[], &[])));
    let totals: Vec<Element> = totals.collect();
    combiner.total_of(&totals)
}

/// Hands out the chunks of a scan, each with a line from the one before it and one to the next.
#[derive(Default)]
struct Relay(Mutex<(usize, Option<Receiver<Subtotals>>)>);

/// The totals of all the chunks so far, one for each bit of their number, so that they form a tree.
type Subtotals = Vec<Element>;

struct Turn {
    chunk: usize,
    from: Option<Receiver<Subtotals>>,
    to: SyncSender<Subtotals>,
}

impl Relay {
    fn next(&self, chunks: usize) -> Option<Turn> {
        let (chunk, line) = &mut *self.0.lock();
        (*chunk < chunks).then(|| {
            let (to, next) = sync_channel(1);
            Turn { chunk: std::mem::replace(chunk, *chunk + 1), from: line.replace(next), to }
        })
    }
}

impl Turn {
    /// Passes on the chunk's `own` total, and returns that of all before it, unless one has panicked.
    fn exchange(self, combiner: &mut Combiner<'_>, own: Option<Element>) -> Option<Element> {
        let mut subtotals = self.from.map_or(Some(Vec::new()), |from| from.recv().ok())?;
        let carry = combiner.total_of(&subtotals);
        if let Some(own) = own {
            let merged = subtotals.split_off(subtotals.len() - self.chunk.trailing_ones() as usize);
            subtotals.push(merged.iter().rfold(own, |later, earlier| combiner.pair(earlier, &later)));
            // Nobody listens after a panic.
            _ = self.to.send(subtotals);
        }
        Some(carry)
    }
}
