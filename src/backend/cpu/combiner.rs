//! Reduces and scans elements with any monoid, in order.
//!
//! A user's operator is interpreted like any function, on neighbouring pairs across all lanes, which
//! makes a balanced tree. Builtins go to their native loops.

use super::elements::{Element, Elements, element, part};
use super::machine::{Machine, Routine};
use super::native::Native;
use super::{LANES, Run, blocks};
use crate::Result;
use crate::backend::Monoid;
use crate::ir::Type;

/// A monoid that is ready to run.
pub(super) struct Operator<'a> {
    pub types: Vec<Type>,
    pub identity: Element,
    combine: Routine<'a>,
}

/// One thread's use of an operator.
pub(super) struct Combiner<'a> {
    pub operator: &'a Operator<'a>,
    machine: Option<Machine<'a>>,
}

impl Run<'_> {
    pub(super) fn operator<'a>(&'a self, monoid: &'a Monoid) -> Result<Operator<'a>> {
        let types = monoid.types();
        let identity =
            element(&types, &self.prepare(&monoid.identity)?.machine(1).run(0..1, &[], &[]), 0);
        Ok(Operator { types, identity, combine: self.prepare(&monoid.combine)? })
    }
}

impl<'a> Operator<'a> {
    pub fn combiner(&'a self) -> Combiner<'a> {
        Combiner { operator: self, machine: None }
    }

    pub fn native(&self) -> Option<&[Box<dyn Native>]> {
        self.combine.program.native.as_deref()
    }

    pub fn len(&self, elements: &[&[u8]]) -> usize {
        elements[0].len() / self.types[0].lane_size()
    }
}

impl<'a> Combiner<'a> {
    pub fn pair(&mut self, a: &[u64], b: &[u64]) -> Element {
        if let Some(native) = self.operator.native() {
            return native.iter().enumerate().map(|(k, native)| native.pair(a[k], b[k])).collect();
        }
        self.total_of(&[a.into(), b.into()])
    }

    pub fn total_of(&mut self, list: &[Element]) -> Element {
        match list {
            [only] => only.clone(),
            _ => self.total(&Elements::from_list(&self.operator.types, list).all()),
        }
    }

    pub fn total(&mut self, elements: &[&[u8]]) -> Element {
        let Operator { types, identity, .. } = self.operator;
        match (self.operator.len(elements), self.operator.native()) {
            (0, _) => identity.clone(),
            (1, _) => element(types, elements, 0),
            (..=LANES, Some(native)) => native
                .iter()
                .enumerate()
                .map(|(k, native)| native.total(identity[k], elements[k]))
                .collect(),
            (len, _) => {
                let mut halved = Elements::zeroed(types, len.div_ceil(2));
                halved.set((len - 1) / 2, &element(types, elements, len - 1));
                let [left, right] =
                    [0, 1].map(|first| Elements::alternate(types, elements, first, len / 2));
                self.zip(&left.all(), &right.all(), &mut halved, 0, 1);
                self.total(&halved.all())
            }
        }
    }

    /// Writes `seed`, and then each inclusive prefix after it. Returns the total, without `seed`.
    pub fn scan_after(&mut self, seed: &[u64], block: &[&[u8]], out: &mut Elements<'_>) -> Element {
        let Operator { types, identity, .. } = self.operator;
        out.set(0, seed);
        if let Some(native) = self.operator.native() {
            let components = native.iter().zip(out.components_mut()).enumerate();
            return components
                .map(|(k, (native, (ty, out)))| {
                    native.scan(identity[k], seed[k], block[k], &mut out[ty.lane_size()..])
                })
                .collect();
        }
        let prefixes = self.scan(block);
        self.zip(&Elements::repeat(types, seed, prefixes.len()).all(), &prefixes.all(), out, 1, 1);
        prefixes.get(prefixes.len() - 1)
    }

    /// The inclusive prefixes: those of the pairs, and then the ones in between.
    pub fn scan(&mut self, elements: &[&[u8]]) -> Elements<'a> {
        let (types, len) = (&self.operator.types[..], self.operator.len(elements));
        let mut out = Elements::zeroed(types, len);
        out.write(0, 1, &part(types, elements, 0..len.min(1)));
        if len > 1 {
            let evens = Elements::alternate(types, elements, 0, len.div_ceil(2));
            let odds = Elements::alternate(types, elements, 1, len / 2);
            let mut pairs = Elements::zeroed(types, len / 2);
            self.zip(&evens.slices(0..len / 2), &odds.all(), &mut pairs, 0, 1);
            let pairs = self.scan(&pairs.all());
            out.write(1, 2, &pairs.all());
            self.zip(
                &pairs.slices(0..evens.len() - 1),
                &evens.slices(1..evens.len()),
                &mut out,
                2,
                2,
            );
        }
        out
    }

    /// Combines `left` with `right` lane by lane, into every `step`th place of `out` from `first`.
    fn zip(
        &mut self,
        left: &[&[u8]],
        right: &[&[u8]],
        out: &mut Elements<'_>,
        first: usize,
        step: usize,
    ) {
        let Operator { types, combine, .. } = self.operator;
        let machine = self.machine.get_or_insert_with(|| combine.machine(LANES));
        for block in blocks(0..self.operator.len(left)) {
            let mut args = part(types, left, block.clone());
            args.extend(part(types, right, block.clone()));
            out.write(first + step * block.start, step, &machine.run(block, &[], &args));
        }
    }
}
