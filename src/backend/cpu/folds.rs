//! The flat primitives: `for_each`, `reduce` and `scan`.

use super::combiner::Operator;
use super::elements::{Element, Elements};
use super::machine::Routine;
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
        let totals = chunk_totals(&self.prepare(&fold.input)?, &operator, len);
        let total = Elements::repeat(&operator.types, &operator.combiner().total_of(&totals), 1);
        self.prepare(&fold.output)?.machine(1).run(0..1, &[], &total.all());
        Ok(())
    }

    pub(super) fn scan(&self, len: usize, fold: &Fold, total: &Closure) -> Result<()> {
        let (input, output) = (self.prepare(&fold.input)?, self.prepare(&fold.output)?);
        let operator = self.operator(&fold.monoid)?;
        let chunks = len.div_ceil(CHUNK);
        let mut totals = vec![operator.identity.clone()];
        totals.extend(chunk_totals(&input, &operator, chunks.saturating_sub(1) * CHUNK));
        let carries =
            operator.combiner().scan(&Elements::from_list(&operator.types, &totals).all());

        let state = || {
            let prefixes = Elements::zeroed(&operator.types, len.min(LANES) + 1);
            (input.machine(len), output.machine(len), operator.combiner(), prefixes)
        };
        let ends = spread(chunks, state, |(input, output, combiner, prefixes), chunk| {
            let (carry, mut so_far) = (carries.get(chunk), operator.identity.clone());
            for block in blocks(piece(chunk, CHUNK, len)) {
                let seed = combiner.pair(&carry, &so_far);
                let total =
                    combiner.scan_after(&seed, &input.run(block.clone(), &[], &[]), prefixes);
                so_far = combiner.pair(&so_far, &total);
                let mut args = prefixes.slices(0..block.len());
                args.extend(prefixes.slices(1..block.len() + 1));
                output.run(block, &[], &args);
            }
            combiner.pair(&carry, &so_far)
        });
        let end = Elements::repeat(&operator.types, ends.last().unwrap_or(&operator.identity), 1);
        self.prepare(total)?.machine(1).run(0..1, &[], &end.all());
        Ok(())
    }
}

fn chunk_totals(input: &Routine<'_>, operator: &Operator<'_>, len: usize) -> Vec<Element> {
    spread(
        len.div_ceil(CHUNK),
        || (input.machine(len), operator.combiner()),
        |(input, combiner), chunk| {
            let totals = blocks(piece(chunk, CHUNK, len))
                .map(|block| combiner.total(&input.run(block, &[], &[])));
            let totals: Vec<Element> = totals.collect();
            combiner.total_of(&totals)
        },
    )
}
