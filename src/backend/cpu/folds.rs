//! The flat primitives: `for_each`, `reduce` and `scan`.

use std::ops::Range;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use bytemuck::cast_slice;
use parking_lot::Mutex;

use super::combiner::{CONDENSED, Combiner};
use super::elements::{Element, Elements, part};
use super::machine::Machine;
use super::{CHUNK, LANES, Run, blocks, piece, spread};
use crate::Result;
use crate::backend::{Closure, Fold};

/// A scan keeps the prefixes of a chunk in the cache, beside its input and its output.
const SCAN_CHUNK: usize = CHUNK / 2;

impl Run<'_> {
    pub(super) fn for_each(&self, len: usize, body: &Closure) -> Result<()> {
        let (done, body) = (self.for_each_group(len, body)?, self.prepare(body)?);
        spread(
            (len - done).div_ceil(CHUNK),
            || body.machine(len - done),
            |body, chunk| {
                let items = piece(chunk, CHUNK, len - done);
                blocks(done + items.start..done + items.end)
                    .for_each(|block| _ = body.run(block, &[], &[]));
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

    /// Threads take chunks in order. Each scans its own by itself, into the cache, waits for the
    /// total before it, passes that on, and then outputs. So the input is evaluated only once.
    pub(super) fn scan(&self, len: usize, fold: &Fold, total: &Closure) -> Result<()> {
        let (input, output) = (self.prepare(&fold.input)?, self.prepare(&fold.output)?);
        let operator = self.operator(&fold.monoid)?;
        let (types, chunks, relay) =
            (&operator.types[..], len.div_ceil(SCAN_CHUNK), Relay::default());
        let ends = spread(
            chunks.min(rayon::current_num_threads()),
            || (input.machine(len), output.machine(len), operator.combiner()),
            |(input, output, combiner), _| {
                while let Some(turn) = relay.next(chunks) {
                    let items = piece(turn.chunk, SCAN_CHUNK, len);
                    let local = prefixes_of(input, combiner, items.clone());
                    let own = local.get(items.len());
                    let carry = turn.exchange(combiner, own.clone())?;
                    let carries =
                        (items.start > 0).then(|| Elements::repeat(types, &carry, LANES + 1));
                    for block in blocks(items.clone()) {
                        let local =
                            local.slices(block.start - items.start..block.end - items.start + 1);
                        let prefixes = match &carries {
                            Some(carries) => combiner.zip(&carries.all(), &local),
                            None => local,
                        };
                        let mut args = part(types, &prefixes, 0..block.len());
                        args.extend(part(types, &prefixes, 1..block.len() + 1));
                        output.run(block, &[], &args);
                    }
                    if items.end == len {
                        return Some(combiner.pair(&carry, &own));
                    }
                }
                None
            },
        );
        let end =
            Elements::repeat(types, ends.iter().flatten().next().unwrap_or(&operator.identity), 1);
        self.prepare(total)?.machine(1).run(0..1, &[], &end.all());
        Ok(())
    }
}

fn total_of(input: &mut Machine<'_>, combiner: &mut Combiner<'_>, items: Range<usize>) -> Element {
    let mut parts =
        Elements::new(&combiner.operator.types, items.len().div_ceil(LANES) * CONDENSED);
    let count = blocks(items).fold(0, |count, block| {
        let condensed = combiner.condense(&input.run(block, &[], &[]));
        parts.write(count, &condensed.all());
        count + condensed.len()
    });
    combiner.total(&parts.slices(0..count))
}

/// The identity, and then the inclusive prefixes of these items alone.
fn prefixes_of<'a>(
    input: &mut Machine<'_>,
    combiner: &mut Combiner<'a>,
    items: Range<usize>,
) -> Elements<'a> {
    let operator = combiner.operator;
    let native = operator.native().or(operator.restarting());
    let heads = operator.restarting().map(|loops| loops.len() - 1);
    let mut list = Elements::new(&operator.types, items.len() + 1);
    list.set(0, &operator.identity);
    for block in blocks(items.clone()) {
        let (start, values) = (block.start - items.start, input.run(block, &[], &[]));
        let Some(native) = native else {
            list.write(start + 1, &values);
            continue;
        };
        for (k, (ty, out)) in list.components_mut().enumerate() {
            let (identity, out) = (operator.identity[k], &mut out[start * ty.lane_size()..]);
            match heads.filter(|&heads| heads != k) {
                Some(heads) => native[k].restart(values[k], cast_slice(values[heads]), out),
                None => native[k].scan(identity, values[k], out),
            }
        }
    }
    if native.is_some() { list } else { combiner.scan(&list.all()) }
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
    fn exchange(self, combiner: &mut Combiner<'_>, own: Element) -> Option<Element> {
        let mut subtotals = self.from.map_or(Some(Vec::new()), |from| from.recv().ok())?;
        let carry = combiner.total_of(&subtotals);
        let merged = subtotals.split_off(subtotals.len() - self.chunk.trailing_ones() as usize);
        subtotals.push(merged.iter().rfold(own, |later, earlier| combiner.pair(earlier, &later)));
        // Nobody listens after the last chunk.
        _ = self.to.send(subtotals);
        Some(carry)
    }
}
