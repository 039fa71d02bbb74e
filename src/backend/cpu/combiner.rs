//! Reduces and scans elements with any monoid, in order.
//!
//! A user's operator is interpreted like any function, on neighbouring pairs across all lanes, which
//! makes a balanced tree. Builtins go to their native loops.

use super::elements::{Element, Elements, Slices, element, part};
use super::machine::{Machine, Routine};
use super::native::Native;
use super::{LANES, Run, blocks};
use crate::Result;
use crate::backend::Monoid;
use crate::ir::Type;

/// The most elements that a block is condensed to.
pub(super) const CONDENSED: usize = 128;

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

    /// The loops for one that restarts at the heads that its last component counts.
    pub fn restarting(&self) -> Option<&[Box<dyn Native>]> {
        self.combine.program.restarting.as_deref()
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
            _ => {
                let halved = self.halve(elements);
                self.total(&halved.all())
            }
        }
    }

    /// Fewer elements with the same total: a few, since a run on few lanes costs nearly as much.
    pub fn condense(&mut self, elements: &[&[u8]]) -> Elements<'a> {
        if self.operator.native().is_some() {
            return Elements::repeat(&self.operator.types, &self.total(elements), 1);
        }
        let halved = self.halve(elements);
        if halved.len() <= CONDENSED { halved } else { self.condense(&halved.all()) }
    }

    /// The total of each pair of neighbours, and then any element that is left over.
    fn halve(&mut self, elements: &[&[u8]]) -> Elements<'a> {
        let (types, len) = (&self.operator.types[..], self.operator.len(elements));
        let mut halved = Elements::new(types, len.div_ceil(2));
        for block in blocks(0..len / 2) {
            let pairs = part(types, elements, 2 * block.start..2 * block.end);
            let [left, right] = Elements::split(types, &pairs, block.len());
            halved.write(block.start, &self.zip(&left.all(), &right.all()));
        }
        halved.write(len / 2, &part(types, elements, len / 2 * 2..len));
        halved
    }

    /// The inclusive prefixes: those of the pairs, and then the ones in between.
    pub fn scan(&mut self, elements: &[&[u8]]) -> Elements<'a> {
        let (types, len) = (&self.operator.types[..], self.operator.len(elements));
        let mut out = Elements::new(types, len);
        out.write(0, &part(types, elements, 0..len.min(1)));
        if len > 1 {
            let halved = self.halve(elements);
            let pairs = self.scan(&halved.all());
            for block in blocks(0..(len - 1) / 2) {
                let later = part(types, elements, 2 * block.start + 1..2 * block.end + 1);
                let ([_, evens], before) =
                    (Elements::split(types, &later, block.len()), pairs.slices(block.clone()));
                out.interleave(2 * block.start + 1, &before, &self.zip(&before, &evens.all()));
            }
            out.write(len - 1, &pairs.slices(pairs.len() - 1..pairs.len()));
        }
        out
    }

    /// Combines `left` with `right` lane by lane. They may have one more lane than a block.
    pub fn zip<'r>(&'r mut self, left: &[&'r [u8]], right: &[&'r [u8]]) -> Slices<'r> {
        let machine = self.machine.get_or_insert_with(|| self.operator.combine.machine(LANES + 1));
        machine.run(
            0..self.operator.len(right),
            &[],
            &left.iter().chain(right).copied().collect::<Slices<'_>>(),
        )
    }
}
