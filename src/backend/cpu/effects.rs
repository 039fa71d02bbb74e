//! The steps that the interpreter takes lane by lane, and only in lanes that are switched on.

use bytemuck::{cast_slice, cast_slice_mut};

use super::elements::Elements;
use super::loops::{active, any_false, by_size, compress, is_compaction};
use super::machine::Machine;
use super::memory::Cells;
use super::program::Step;
use crate::backend::fault::Fault;
use crate::ir::{Callee, Inst, Lane, Stored, Type, Value};

impl Machine<'_> {
    pub(super) fn scatter<S: Stored>(
        &self,
        cells: Cells<'_>,
        mask: Option<&[u32]>,
        index: Value,
        value: Value,
        spare: &mut [u8],
    ) {
        let (indices, values) = (self.words_of(index), self.lanes_of(value));
        let Some(mask) = mask else { return cells.scatter_all::<S>(indices, cast_slice(values)) };
        if size_of::<S::Lane>() > 4 {
            let stores = indices.iter().zip(cast_slice(values)).zip(mask);
            return cells
                .scatter::<S>(stores.map(|((&at, &value), &on)| (at as usize, value, on != 0)));
        }
        let kept = compress(cast_slice(values), mask, cast_slice_mut(spare));
        let values = &spare[..4 * kept];
        if !self.function().may_race && is_compaction(indices, mask) {
            let first = indices[0] as usize;
            // SAFETY: these are the places that the block stores to, and no other item uses them.
            return unsafe { cells.write::<S>(&(first..first + kept), values) };
        }
        let mut places = Elements::new(&[Type::U32], indices.len());
        for (_, places) in places.components_mut() {
            compress(indices, mask, cast_slice_mut(places));
            cells.scatter_all::<S>(cast_slice(places), cast_slice(values));
        }
    }

    pub(super) fn check(&self, holds: Value, mask: Option<&[u32]>, details: [Value; 4]) {
        let holds = self.words_of(holds);
        if !any_false(holds) {
            return;
        }
        let faults = active(self.lanes, mask).filter(|&lane| holds[lane] == 0).map(|lane| {
            let [site, item, found, limit] = details.map(|v| self.words_of(v)[lane]);
            Fault { site, item, found, limit }
        });
        if let Some(fault) = faults.min_by_key(|fault| fault.item) {
            self.routine.fault.raise(fault);
        }
    }

    /// Runs the twin of a foreign function, and returns its results for one lane after another.
    pub(super) fn call(&self, callee: usize, inst: &Inst, step: &Step) -> Vec<u64> {
        let Callee::Foreign(foreign) = &self.function().callees[callee] else {
            unreachable!("traced callees have been inlined")
        };
        let (mut args, mut results) = (Vec::new(), Vec::new());
        for lane in active(self.lanes, step.mask.map(|mask| self.words_of(mask))) {
            args.clear();
            args.extend(inst.operands.iter().zip(&foreign.args).map(|(&arg, ty)| {
                by_size!(ty, T => cast_slice::<u8, T>(self.lanes_of(arg))[lane].to_word())
            }));
            results.resize(lane * foreign.results.len(), 0);
            (foreign.twin)(&args, &mut results);
        }
        results.resize(self.lanes * foreign.results.len(), 0);
        results
    }
}
